apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: builder-manager
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: builder-manager
      control-plane: controller-manager
  endpoints:
  - port: https
    scheme: https
    authorization:
      credentials: {name: builder-manager-scraper, key: token}
    # The manager signs its own certificate.
    tlsConfig: {insecureSkipVerify: true}
