# Makes a namespace deny all traffic that no other policy allows. Leave it out where you have such a policy already.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-all
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
