# For Fission's namespace, if it denies traffic by default and the chart's own policies are off.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: builder-manager-to-storagesvc
spec:
  podSelector:
    matchLabels: {svc: storagesvc, application: fission-storage}
  policyTypes: [Ingress]
  ingress:
  - from:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: builder-manager-system} # the operator's namespace
      podSelector:
        matchLabels: {app.kubernetes.io/name: builder-manager, control-plane: controller-manager}
    ports:
    - {port: 8000}
