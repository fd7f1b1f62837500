# Nothing listens behind it unless BUILDERMGR_GIT_WEBHOOK_ENABLED is true.
apiVersion: v1
kind: Service
metadata:
  name: git-webhook
  namespace: system
  labels:
    app.kubernetes.io/name: builder-manager
    app.kubernetes.io/component: git-webhook
spec:
  selector:
    app.kubernetes.io/name: builder-manager
    control-plane: controller-manager
  ports:
  - {name: http, port: 80, targetPort: git-webhook}
