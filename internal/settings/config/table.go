package config

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Setting is a row of the table from which the variables, the BuilderManager's spec.settings and their docs all come.
type Setting struct {
	// Topic is the heading under which the docs list it.
	Topic string
	// Field is its name under spec.settings. It is empty for one that belongs to the pod, or is a secret.
	Field    string
	Variable string
	Default  string
	Meaning  string
	Type     Type
	// Secret says that it may hold a password, and so can also come from the settings' Secret.
	Secret bool

	read func(value string) error
}

// Table lists every setting. After a change, run `make generate`.
func Table() []Setting { return new(Config).table() }

func (c *Config) table() []Setting {
	return slices.Concat(
		topic("Builds", c.buildSettings()), topic("Builders", c.builderSettings()), topic("Network", c.networkSettings()),
		topic("Git", c.Git.settings()), topic("Registry delivery", c.Registry.settings()), topic("Storage", c.Storage.settings()),
		topic("The manager", c.managerSettings()),
	)
}

func topic(heading string, settings []Setting) []Setting {
	for i := range settings {
		settings[i].Topic = heading
	}
	return settings
}

func row[T any](field, variable, byDefault string, target *T, values parser[T], meaning string) Setting {
	return Setting{
		Field: field, Variable: variable, Default: byDefault, Meaning: meaning, Type: values.fieldType,
		read: func(value string) (err error) {
			*target, err = values.parse(value)
			return err
		},
	}
}

// checked is a row whose variable is read elsewhere, such as by a library.
func checked(field, variable, byDefault string, values parser[string], meaning string) Setting {
	return row(field, variable, byDefault, new(string), values, meaning)
}

func secret(setting Setting) Setting {
	setting.Secret = true
	return setting
}

func (c *Config) buildSettings() []Setting {
	limits, seconds := &c.Limits, duration(time.Second)
	return []Setting{
		row("concurrency", "BUILDERMGR_PACKAGE_CONCURRENCY", "5", &c.Concurrency, atLeast(1),
			"How many builds run at once in the whole cluster."),
		row("maxRetries", "BUILDERMGR_MAX_RETRIES", "5", &c.MaxRetries, atLeast(0),
			"How often a build is tried again after a fault of the platform. The pause starts at 1 s and doubles to 32 s."),
		row("maxArchiveSize", "BUILDERMGR_MAX_ARCHIVE_SIZE", "2Gi", &limits.ArchiveBytes, size,
			"The largest source or deployment archive."),
		row("maxUnpackedSize", "BUILDERMGR_MAX_UNPACKED_SIZE", "8Gi", &limits.UnpackedBytes, size,
			"The most that an archive may hold once it is unpacked."),
		row("maxEntries", "BUILDERMGR_MAX_ENTRIES", "250000", &limits.Entries, atLeast(1),
			"The most files and folders in an archive."),
		row("maxDepth", "BUILDERMGR_MAX_DEPTH", "128", &limits.Depth, atLeast(1),
			"How deeply an archive's folders may be nested."),
		row("maxLogSize", "BUILDERMGR_MAX_LOG_SIZE", "64Ki", &limits.LogBytes, logSize,
			"How much of a log is kept in a Package's status, from 1Ki to 128Ki. A longer log is cut, and the build goes on."),
		row("fetchTimeout", "BUILDERMGR_FETCH_TIMEOUT", "10m", &limits.FetchTimeout, seconds,
			"The time to fetch and unpack a source."),
		row("buildTimeout", "BUILDERMGR_BUILD_TIMEOUT", "30m", &limits.BuildTimeout, seconds,
			"The time for a build's command, unless its build-timeout annotation asks for another."),
		row("maxBuildTimeout", "BUILDERMGR_MAX_BUILD_TIMEOUT", "", &c.MaxBuildTimeout, seconds,
			"The most that a build-timeout annotation may ask for. If unset, there is no cap."),
		row("packTimeout", "BUILDERMGR_PACK_TIMEOUT", "10m", &limits.PackTimeout, seconds,
			"The time to pack a build's output."),
		row("uploadTimeout", "BUILDERMGR_UPLOAD_TIMEOUT", "10m", &c.UploadTimeout, seconds,
			"The time to upload or push an archive, retries included."),
	}
}

func (c *Config) builderSettings() []Setting {
	return []Setting{
		row("builderNamespace", "FISSION_BUILDER_NAMESPACE", "", &c.BuilderNamespace, namespace,
			"Where the builders of the namespace default run. If unset, they run in default."),
		row("builderImagePullPolicy", "BUILDER_IMAGE_PULL_POLICY", "IfNotPresent", &c.BuilderPullPolicy,
			oneOf(corev1.PullIfNotPresent, corev1.PullAlways, corev1.PullNever),
			"The pull policy of builder images: IfNotPresent, Always or Never."),
		row("imagePullSecrets", "BUILDERMGR_IMAGE_PULL_SECRETS", "", &c.ImagePullSecrets, listOf(objectName),
			"Secrets with which to pull the operator's image. They must exist in its namespace and in each that has builders."),
		row("imageCheckEnabled", "BUILDERMGR_IMAGE_CHECK_ENABLED", "true", &c.ImageCheck, boolean,
			"Whether to ask registries if the tag of a builder, or of an image's base, has moved."),
		row("imageCheckInterval", "BUILDERMGR_IMAGE_CHECK_INTERVAL", "10m", &c.ImageCheckInterval, duration(time.Second),
			"How often to ask registries about a tag."),
		row("istio", "ENABLE_ISTIO", "false", &c.Istio, boolean,
			"Whether to leave Istio's sidecar out of the builders of an Environment that sets allowAccessToExternalNetwork."),
		row("disableOwnerReferences", "DISABLE_OWNER_REFERENCES", "false", &c.DisableOwnerReferences, boolean,
			"Whether to create builders with no owner reference to their Environment."),
		row("finalizerEnabled", "FINALIZER_ENABLED", "true", &c.Finalizer, boolean,
			"Whether to put a finalizer on an Environment whose builders have no owner reference."),
	}
}

func (c *Config) networkSettings() []Setting {
	return []Setting{
		row("allowedHosts", "BUILDERMGR_ALLOWED_HOSTS", "", &c.Hosts.Allow, hostRules,
			"The only Git servers and registries that tenants can make the manager reach. If unset, public and private networks."),
		row("deniedHosts", "BUILDERMGR_DENIED_HOSTS", "", &c.Hosts.Deny, hostRules,
			"Git servers and registries that tenants cannot make the manager reach, even if they are allowed."),
		secret(checked("httpProxy", "HTTP_PROXY", "", text, "The proxy for plain HTTP, used by the manager and by builds.")),
		secret(checked("httpsProxy", "HTTPS_PROXY", "", text, "The proxy for HTTPS, used by the manager and by builds.")),
		checked("noProxy", "NO_PROXY", "", text, "The hosts that are reached without the proxy, separated by commas."),
		row("shareProxyLogin", "BUILDERMGR_SHARE_PROXY_LOGIN", "false", &c.ShareProxyLogin, boolean,
			"Whether builds also get the proxy's user and password, which any build can then read."),
	}
}

func (g *Git) settings() []Setting {
	return []Setting{
		row("gitMaxSize", "BUILDERMGR_GIT_MAX_SIZE", "1Gi", &g.MaxCloneBytes, size,
			"The disk for one clone of a whole commit with its submodules, uncompressed. LFS files may take as much again."),
		row("gitTimeout", "BUILDERMGR_GIT_TIMEOUT", "5m", &g.Timeout, duration(time.Second),
			"The time for one clone, with its LFS files and its packing."),
		row("gitConcurrency", "BUILDERMGR_GIT_CONCURRENCY", "4", &g.Concurrency, atLeast(1),
			"How many clones run at once. One namespace gets at most half of them."),
		row("gitMinInterval", "BUILDERMGR_GIT_MIN_INTERVAL", "5s", &g.MinInterval, duration(time.Second),
			"The shortest interval that a GitSource may ask for."),
		row("gitWebhookEnabled", "BUILDERMGR_GIT_WEBHOOK_ENABLED", "false", &g.Webhook, boolean,
			"Whether to listen for pushes behind the Service builder-manager-git-webhook."),
		secret(row("", "BUILDERMGR_GIT_WEBHOOK_SECRET", "", &g.WebhookSecret, text,
			"A webhook secret that is accepted for every GitSource and Knative function.")),
	}
}

func (r *Registry) settings() []Setting {
	return []Setting{
		row("registryEnabled", "PACKAGE_REGISTRY_ENABLED", "false", &r.Enabled, boolean,
			"Whether to push what is built to a registry, in place of storing it as an archive."),
		row("registryRepositoryPrefix", "PACKAGE_REGISTRY_REPOSITORY_PREFIX", "", &r.RepositoryPrefix, repositoryPrefix,
			"The registry's host and path to push below. It is required for registry delivery."),
		row("registryPublishedPrefix", "PACKAGE_REGISTRY_PUBLISHED_PREFIX", "", &r.PublishedPrefix, repositoryPrefix,
			"The prefix that is written into Packages, if nodes know the registry by another name."),
		row("registryPushSecret", "PACKAGE_REGISTRY_PUSH_SECRET", "", &r.PushSecret, objectName,
			"The name of the Secret with the login for pushes, in the builder's namespace or else in the operator's."),
		row("registryPullSecret", "PACKAGE_REGISTRY_PULL_SECRET", "", &r.PullSecret, objectName,
			"The name of a Secret in each Package's namespace, which the Package's imagePullSecrets then names."),
		row("registryInsecureHosts", "PACKAGE_REGISTRY_INSECURE_HOSTS", "", &r.InsecureHosts, listOf(text),
			"Each registry, as host or host:port, that may be reached over plain HTTP."),
		row("registryFallbackToStorage", "PACKAGE_REGISTRY_FALLBACK_TO_STORAGE", "true", &r.FallbackToStorage, boolean,
			"Whether to store an archive when its push fails."),
	}
}

func (s *Storage) settings() []Setting {
	return []Setting{
		row("builtinStorage", "BUILDERMGR_BUILTIN_STORAGE", "true", &s.Builtin, boolean,
			"Whether the operator may run its own storage. The OLM package builder-manager-fission sets the variable to false."),
		row("storageMaxArchiveSizeMiB", "STORAGE_MAX_ARCHIVE_SIZE_MIB", "2048", &s.MaxArchiveMiB, atLeast(1),
			"The largest archive that the built-in storage takes, in MiB."),
		row("pruneEnabled", "PRUNE_ENABLED", "true", &s.Prune, boolean,
			"Whether to delete unused archives from the built-in storage."),
		row("pruneInterval", "PRUNE_INTERVAL", "1h", &s.PruneInterval, duration(time.Minute),
			"How often to prune, and to look for lost archives. A bare number is minutes, as in Fission."),
		row("keepUnusedArchives", "BUILDERMGR_KEEP_UNUSED_ARCHIVES", "168h", &s.KeepUnused, duration(time.Second),
			"How long an archive is kept after its Package is gone."),
		row("storageURL", "BUILDERMGR_STORAGE_URL", "", &s.URL, httpURL,
			"A storage service to use in place of ours and Fission's."),
		secret(checked("", "FISSION_INTERNAL_AUTH_SECRET", "", text, "The signing key of the service at storageURL.")),
		row("fissionAuthSecretName", "FISSION_INTERNAL_AUTH_SECRET_NAME", "fission-internal-auth", &s.FissionSecretName, objectName,
			"The name of the Secret with Fission's signing key, where Fission's Deployment names none."),
	}
}

func (c *Config) managerSettings() []Setting {
	return []Setting{
		row("watchNamespaces", "WATCH_NAMESPACE", "", &c.WatchNamespaces, listOf(namespace),
			"The namespaces to serve. If unset, all. OLM v0 sets the variable from the OperatorGroup."),
		checked("tracingEndpoint", "OTEL_EXPORTER_OTLP_ENDPOINT", "", text, "Where to send a trace of each build. If unset, nowhere."),
		checked("tracingProtocol", "OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf", oneOf("http/protobuf", "grpc"),
			"The protocol for traces: http/protobuf or grpc."),
		row("", "LEADER_ELECTION_ENABLED", "true", &c.LeaderElection, boolean,
			"Whether to hold the Lease builder-manager, so that only one replica acts."),
		row("", "BUILDERMGR_GIT_WEBHOOK_ADDRESS", ":8082", &c.Git.WebhookAddress, listenAddress, "Where the Git webhook listens."),
		row("", "BUILDERMGR_TRANSFER_ADDRESS", ":8083", &c.TransferAddress, listenAddress,
			"Where the plugin's uploads and downloads arrive."),
		row("", "BUILDERMGR_PODSPEC_PATCH_FILE", "/etc/fission/builder-podspec-patch.yaml", &c.PodSpecPatchFile, text,
			"The patch for every builder pod. The manifests mount the ConfigMap builder-podspec-patch there."),
		row("", "BUILDERMGR_CA_BUNDLE_FILE", "/etc/builder-manager/ca/ca-bundle.crt", &c.CABundleFile, text,
			"More certificates for builds, Git and registries. The manifests mount the ConfigMap builder-manager-ca-bundle there."),
		row("", "POD_NAMESPACE", "", &c.Namespace, namespace, "The operator's own namespace. The manifests set it."),
		row("", "POD_NAME", "", &c.PodName, text, "The manager's own pod. The OLM packages set it."),
		row("", "OPERATOR_CONDITION_NAME", "", &c.CSV, text, "The ClusterServiceVersion that runs the manager. OLM v0 sets it."),
		row("", "RELATED_IMAGE_OPERATOR", "", &c.Image, text, "The operator's own image. The manifests set it."),
	}
}
