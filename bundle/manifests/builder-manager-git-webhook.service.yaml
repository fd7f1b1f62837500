apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: git-webhook
    app.kubernetes.io/name: builder-manager
  name: builder-manager-git-webhook
spec:
  ports:
  - name: http
    port: 80
    targetPort: git-webhook
  selector:
    app.kubernetes.io/name: builder-manager
    control-plane: controller-manager
