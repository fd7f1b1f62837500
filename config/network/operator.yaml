# For the operator's namespace, if it denies traffic by default. docs/network.md lists the flows.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: builder-manager
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: builder-manager, control-plane: controller-manager}
  policyTypes: [Ingress, Egress]
  ingress:
  # The Git webhook, the plugin's transfers and metrics. Each checks its caller, and no selector can name the API server.
  - ports:
    - {port: 8082}
    - {port: 8083}
    - {port: 8443}
  egress:
  # DNS. OpenShift's listens on 5353.
  - ports:
    - {port: 53, protocol: UDP}
    - {port: 53, protocol: TCP}
    - {port: 5353, protocol: UDP}
    - {port: 5353, protocol: TCP}
  # The API server, and Git servers and registries. Add the ports of yours, of a proxy and of a trace collector.
  - ports:
    - {port: 22}
    - {port: 443}
    - {port: 6443}
  # The agents in builder pods.
  - to:
    - namespaceSelector: {}
      podSelector:
        matchExpressions:
        - {key: buildermgr.dev/environment-uid, operator: Exists}
    ports:
    - {port: 8001}
  # Our storage, and Fission's.
  - to:
    - podSelector:
        matchLabels: {app.kubernetes.io/name: builder-manager, app.kubernetes.io/component: storage}
    - namespaceSelector: {}
      podSelector:
        matchLabels: {svc: storagesvc, application: fission-storage}
    ports:
    - {port: 8000}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: builder-manager-storage
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: builder-manager, app.kubernetes.io/component: storage}
  policyTypes: [Ingress, Egress]
  ingress:
  # The manager, and Fission's function pods.
  - from:
    - podSelector:
        matchLabels: {app.kubernetes.io/name: builder-manager, control-plane: controller-manager}
    - namespaceSelector: {}
      podSelector:
        matchExpressions:
        - {key: executorType, operator: In, values: [poolmgr, newdeploy]}
    ports:
    - {port: 8000}
  # Storage connects to nothing unless it keeps the archives in a bucket.
  egress:
  # DNS. OpenShift's listens on 5353.
  - ports:
    - {port: 53, protocol: UDP}
    - {port: 53, protocol: TCP}
    - {port: 5353, protocol: UDP}
    - {port: 5353, protocol: TCP}
  - ports:
    - {port: 443}
