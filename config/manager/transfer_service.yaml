# The kubectl plugin reaches it through the API server's proxy.
apiVersion: v1
kind: Service
metadata:
  name: transfer
  namespace: system
  labels:
    app.kubernetes.io/name: builder-manager
    app.kubernetes.io/component: transfer
spec:
  selector:
    app.kubernetes.io/name: builder-manager
    control-plane: controller-manager
  ports:
  - {port: 80, targetPort: transfer}
