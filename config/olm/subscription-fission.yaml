# For a cluster where Fission is installed.
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: builder-manager
  namespace: builder-manager-system
spec:
  name: builder-manager-fission
  channel: stable
  source: builder-manager
  sourceNamespace: builder-manager-system
  installPlanApproval: Automatic
