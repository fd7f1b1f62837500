package controllers

// The operator's rights. docs/security.md gives the reason for each.
//
// +kubebuilder:rbac:groups=fission.io,resources=environments;packages;functions,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=fission.io,resources=environments/status;packages/status;functions/status,verbs=patch
// +kubebuilder:rbac:groups=buildermgr.dev,resources=buildermanagers,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=buildermgr.dev,resources=buildermanagers/status,verbs=patch
// +kubebuilder:rbac:groups=buildermgr.dev,resources=packagebuilds,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups=buildermgr.dev,resources=packageimages,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=buildermgr.dev,resources=packageimages/status,verbs=patch
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=apps,resources=statefulsets,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=batch,resources=cronjobs,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=list
// +kubebuilder:rbac:groups=functions.dev,resources=functions,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=functions.dev,resources=functions/status,verbs=patch
// +kubebuilder:rbac:groups=serving.knative.dev,resources=services,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=serving.knative.dev,resources=revisions,verbs=list;watch
// +kubebuilder:rbac:groups=http.keda.sh,resources=httpscaledobjects,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;patch;delete
// +kubebuilder:rbac:groups="",resources=pods/log,verbs=get
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups="",resources=persistentvolumes,verbs=get;list;patch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=secrets;configmaps,verbs=get
// +kubebuilder:rbac:groups="",resources=serviceaccounts,resourceNames=default;fission-builder,verbs=get
// +kubebuilder:rbac:groups="",resources=events,verbs=list
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=storage.k8s.io,resources=storageclasses,verbs=list
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create
//
// +kubebuilder:rbac:namespace=system,groups="",resources=secrets,verbs=create
// +kubebuilder:rbac:namespace=system,groups="",resources=secrets,resourceNames=builder-manager-storage,verbs=update
// +kubebuilder:rbac:namespace=system,groups="",resources=persistentvolumeclaims,resourceNames=builder-manager-storage,verbs=patch
// +kubebuilder:rbac:namespace=system,groups="",resources=events,verbs=create;patch
// +kubebuilder:rbac:namespace=system,groups=coordination.k8s.io,resources=leases,verbs=create
// +kubebuilder:rbac:namespace=system,groups=coordination.k8s.io,resources=leases,resourceNames=builder-manager,verbs=get;update
// +kubebuilder:rbac:namespace=system,groups=operators.coreos.com,resources=subscriptions,verbs=list
// +kubebuilder:rbac:namespace=system,groups="",resources=configmaps,verbs=create
// +kubebuilder:rbac:namespace=system,groups="",resources=configmaps,resourceNames=builder-manager-settings;builder-manager-unused-archives;builder-manager-storage-identity,verbs=update
