apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
tlsCertFile: /run/sandbox/pki/server.crt
tlsPrivateKeyFile: /run/sandbox/pki/server.key
authentication:
  x509:
    clientCAFile: /run/sandbox/pki/ca.crt
clusterDomain: cluster.local
clusterDNS: [10.250.0.1]
resolvConf: ""
cgroupDriver: cgroupfs
volumePluginDir: /var/lib/volume-plugins
failSwapOn: false
oomScoreAdj: 0
maxPods: 250
serializeImagePulls: false
registryPullQPS: 0
# A pod over its ephemeral-storage limit is noticed in seconds, not a minute.
volumeStatsAggPeriod: 10s
# The disk is the host's, so how full it is says nothing about the cluster.
imageGCHighThresholdPercent: 100
evictionHard:
  memory.available: 100Mi
