//go:build linux

package main

// Command lines of the cluster's programs, which run in innerCluster.

const kubeconfigFlag = "--kubeconfig=" + kubeconfigFile

var (
	containerd = []string{"containerd", "--config=etc/containerd.toml"}
	kubeProxy  = []string{
		"kube-proxy", kubeconfigFlag, "--cluster-cidr=" + podRange, "--oom-score-adj=0",
		"--conntrack-max-per-core=0", // leaves the host's limit alone
		// These sysctls exist only once the first rule has loaded the conntrack module, and 0 leaves them alone.
		"--conntrack-tcp-timeout-established=0", "--conntrack-tcp-timeout-close-wait=0",
	}
)

func (n node) kubelet(flags ...string) []string {
	return append([]string{"kubelet", kubeconfigFlag, "--config=etc/kubelet.yaml", "--node-ip=" + n.ip}, flags...)
}

func (s sandbox) firstDaemons() [][]string {
	etcd := []string{"etcd", "--data-dir=/var/lib/etcd", "--quota-backend-bytes=8000000000"}
	if s.noFsync {
		etcd = append(etcd, "--unsafe-no-fsync")
	}
	return [][]string{
		etcd,
		{"docker-registry", "serve", "etc/registry.yaml"},
		containerd,
		{
			"kube-apiserver",
			"--etcd-servers=http://127.0.0.1:2379",
			"--advertise-address=" + nodeIP,
			"--service-cluster-ip-range=" + serviceRange,
			"--authorization-mode=RBAC",
			"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
			"--allow-privileged", // as on most clusters, so that refusing it is left to the operator
			"--client-ca-file=pki/ca.crt",
			"--tls-cert-file=pki/server.crt", "--tls-private-key-file=pki/server.key",
			"--kubelet-certificate-authority=pki/ca.crt", "--kubelet-preferred-address-types=InternalIP",
			"--kubelet-client-certificate=pki/admin.crt", "--kubelet-client-key=pki/admin.key",
			"--service-account-issuer=https://kubernetes.default.svc.cluster.local",
			"--service-account-key-file=pki/service-accounts.crt", "--service-account-signing-key-file=pki/service-accounts.key",
			// API aggregation
			"--proxy-client-cert-file=pki/proxy.crt", "--proxy-client-key-file=pki/proxy.key",
			"--requestheader-client-ca-file=pki/proxy-ca.crt", "--requestheader-allowed-names=proxy",
			"--requestheader-username-headers=X-Remote-User", "--requestheader-group-headers=X-Remote-Group",
			"--requestheader-extra-headers-prefix=X-Remote-Extra-",
		},
	}
}

// apiClients start once the API server answers, since they back off for long after a failure.
func apiClients() [][]string {
	return [][]string{
		first.kubelet(),
		{"kube-scheduler", kubeconfigFlag, "--leader-elect=false", "--secure-port=0"},
		{
			"kube-controller-manager", kubeconfigFlag, "--leader-elect=false", "--secure-port=0",
			"--root-ca-file=pki/ca.crt", "--service-account-private-key-file=pki/service-accounts.key",
			"--kube-api-qps=200", "--kube-api-burst=400",
			"--node-monitor-grace-period=10m", // a busy host is not a lost node
			"--flex-volume-plugin-dir=/var/lib/volume-plugins",
			"--controllers=*,-persistentvolume-attach-detach-controller,-horizontal-pod-autoscaler-controller",
		},
		kubeProxy,
		{"coredns", "-conf", "etc/Corefile"},
	}
}
