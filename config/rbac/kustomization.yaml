resources:
- service_account.yaml
- role.yaml
- role_binding.yaml
- metrics_reader_role.yaml
- transfer_role.yaml
- user_roles.yaml
