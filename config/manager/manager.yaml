apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller-manager
  namespace: system
  labels:
    app.kubernetes.io/name: builder-manager
    control-plane: controller-manager
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: builder-manager
      control-plane: controller-manager
  template:
    metadata:
      annotations:
        kubectl.kubernetes.io/default-container: manager
        # Under Istio: the manager dials agents by their pods' addresses, and neither Prometheus nor the API server is in the mesh.
        traffic.sidecar.istio.io/excludeOutboundPorts: "8001"
        traffic.sidecar.istio.io/excludeInboundPorts: "8083,8443"
        proxy.istio.io/config: '{"holdApplicationUntilProxyStarts": true}'
      labels:
        app.kubernetes.io/name: builder-manager
        control-plane: controller-manager
        # Fission's NetworkPolicies admit the first to its storage, and the second to builders.
        owner: buildermgr
        svc: buildermgr
    spec:
      serviceAccountName: controller-manager
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: manager
        image: controller
        command: [/manager]
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        # Builder pods copy the agent from this image, and the storage pod runs it.
        - name: RELATED_IMAGE_OPERATOR
          value: controller
        # Its heap is mostly a cache, which Go's default would let grow to twice its size.
        - name: GOGC
          value: "40"
        # Near its limit, Go collects garbage sooner instead of being killed.
        - name: GOMEMLIMIT
          valueFrom:
            resourceFieldRef:
              resource: limits.memory
              divisor: "1"
        ports:
        - {name: metrics, containerPort: 8443}
        - {name: health, containerPort: 8081}
        - {name: git-webhook, containerPort: 8082}
        - {name: transfer, containerPort: 8083}
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          initialDelaySeconds: 45
          periodSeconds: 20
          timeoutSeconds: 10
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 2
          timeoutSeconds: 5
        resources:
          requests: {cpu: 50m, memory: 64Mi}
          limits: {memory: 512Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - {name: spool, mountPath: /tmp}
        - {name: builder-podspec-patch, mountPath: /etc/fission, readOnly: true}
        - {name: ca-bundle, mountPath: /etc/builder-manager/ca, readOnly: true}
      volumes:
      - name: spool
        emptyDir: {}
      - name: builder-podspec-patch
        configMap: {name: builder-podspec-patch, optional: true}
      - name: ca-bundle
        configMap: {name: builder-manager-ca-bundle, optional: true}
