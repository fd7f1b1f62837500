apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller-manager
  namespace: system
spec:
  template:
    spec:
      containers:
      - name: manager
        env:
        - name: WATCH_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.annotations['olm.targetNamespaces']
        # The manager reads its pod, to see whether OLM v0 has added the Subscription's variables yet.
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
