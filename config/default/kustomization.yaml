# The operator itself. The namespace and the CRDs are apart, because they hold users' data and outlive it.
namespace: builder-manager-system
namePrefix: builder-manager-
resources:
- ../rbac
- ../manager
