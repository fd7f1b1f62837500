# For each namespace that has builder pods, if it denies traffic by default. docs/network.md lists the flows.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: builder-manager-builders
spec:
  podSelector:
    matchExpressions:
    - {key: buildermgr.dev/environment-uid, operator: Exists}
  policyTypes: [Ingress, Egress]
  ingress:
  - from:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: builder-manager-system} # the operator's namespace
      podSelector:
        matchLabels: {app.kubernetes.io/name: builder-manager, control-plane: controller-manager}
    ports:
    - {port: 8001}
  egress:
  # DNS. OpenShift's listens on 5353.
  - ports:
    - {port: 53, protocol: UDP}
    - {port: 53, protocol: TCP}
    - {port: 5353, protocol: UDP}
    - {port: 5353, protocol: TCP}
  # Sources and dependencies at public addresses. Add a rule for a mirror or a proxy at a private one.
  - to:
    - ipBlock:
        cidr: 0.0.0.0/0
        except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
    ports:
    - {port: 80}
    - {port: 443}
