# For each namespace that has Fission's function pods, if it denies traffic by default and their archives are in our storage.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: builder-manager-functions
spec:
  podSelector:
    matchExpressions:
    - {key: executorType, operator: In, values: [poolmgr, newdeploy]}
  policyTypes: [Egress]
  egress:
  # DNS. OpenShift's listens on 5353.
  - ports:
    - {port: 53, protocol: UDP}
    - {port: 53, protocol: TCP}
    - {port: 5353, protocol: UDP}
    - {port: 5353, protocol: TCP}
  - to:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: builder-manager-system} # the operator's namespace
      podSelector:
        matchLabels: {app.kubernetes.io/name: builder-manager, app.kubernetes.io/component: storage}
    ports:
    - {port: 8000}
