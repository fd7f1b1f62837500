apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: transfer
    app.kubernetes.io/name: builder-manager
  name: builder-manager-transfer
spec:
  ports:
  - port: 80
    targetPort: transfer
  selector:
    app.kubernetes.io/name: builder-manager
    control-plane: controller-manager
