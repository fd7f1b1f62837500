resources:
- manager.yaml
- metrics_service.yaml
- git_webhook_service.yaml
- transfer_service.yaml
