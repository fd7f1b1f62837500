apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: builder-manager
    control-plane: controller-manager
  name: builder-manager-metrics
spec:
  ports:
  - name: https
    port: 8443
    targetPort: metrics
  selector:
    app.kubernetes.io/name: builder-manager
    control-plane: controller-manager
