package workload_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
)

func named(names ...string) OmegaMatcher {
	var each []OmegaMatcher
	for _, name := range names {
		each = append(each, HaveField("Name", name))
	}
	return HaveExactElements(each)
}

func inBuilder(fields string) string { return `{containers: [{name: builder, ` + fields + `}]}` }

var _ = Describe("merging", func() {
	It("goes from container to patch to podspec: scalars override, objects merge and lists append", func() {
		builder := given{
			container: `{workingDir: /c, imagePullPolicy: Always, env: [{name: C}], resources: {limits: {cpu: 1, memory: 1Gi}},
				securityContext: {runAsUser: 1, runAsGroup: 1}}`,
			patch: inBuilder(`workingDir: /p, env: [{name: P}], resources: {limits: {cpu: 2}},
				securityContext: {runAsUser: 2, capabilities: {drop: [ALL]}}`),
			podspec: inBuilder(`image: "go:2", env: [{name: S}], resources: {requests: {cpu: 1}},
				securityContext: {runAsUser: 3, capabilities: {drop: [NET_RAW]}}`),
		}.pod().Containers[0]
		Expect(builder).To(And(
			HaveField("Image", "go:2"), HaveField("WorkingDir", "/p"), HaveField("ImagePullPolicy", corev1.PullAlways),
			HaveField("Env", named("C", "P", "S"))))
		Expect(yaml.Marshal(builder.Resources)).To(MatchYAML(`{limits: {cpu: "2", memory: 1Gi}, requests: {cpu: "1"}}`))
		Expect(yaml.Marshal(builder.SecurityContext)).To(MatchYAML(
			`{runAsUser: 3, runAsGroup: 1, allowPrivilegeEscalation: false, capabilities: {drop: [ALL, NET_RAW]}}`))
	})

	It("appends the pod's lists, keeps the admin's node selector, and replaces security and affinity whole", func() {
		pod := given{
			patch: `{nodeSelector: {pool: build}, tolerations: [{key: a, value: x}], volumes: [{name: p, emptyDir: {}}], hostAliases: [{ip: "::1"}],
				securityContext: {runAsUser: 1, fsGroup: 1}, affinity: {nodeAffinity: {}}, priorityClassName: low, schedulerName: ours}`,
			podspec: `{nodeSelector: {pool: gpu, disk: ssd}, tolerations: [{key: b}], volumes: [{name: s, emptyDir: {}}], hostAliases: [{ip: "::2"}],
				securityContext: {runAsUser: 2}, affinity: {podAffinity: {}}, priorityClassName: high, dnsConfig: {searches: [corp]}}`,
		}.pod()
		Expect(pod.NodeSelector).To(Equal(map[string]string{"pool": "build", "disk": "ssd"}))
		Expect(pod.Tolerations).To(Equal([]corev1.Toleration{{Key: "a", Value: "x"}, {Key: "b"}}))
		Expect(pod.HostAliases).To(Equal([]corev1.HostAlias{{IP: "::1"}, {IP: "::2"}}))
		Expect(pod.Volumes).To(named("p", "s", "userfunc", "buildermgr-agent"))
		Expect(yaml.Marshal(pod.SecurityContext)).To(MatchYAML(`{runAsUser: 2, seccompProfile: {type: RuntimeDefault}}`))
		Expect(yaml.Marshal(pod.Affinity)).To(MatchYAML(`{podAffinity: {}}`))
		Expect([]string{pod.PriorityClassName, pod.SchedulerName, pod.DNSConfig.Searches[0]}).To(Equal([]string{"high", "ours", "corp"}))
	})

	It("lets imagepullsecret replace the patch's secrets, and adds the podspec's and the agent's", func() {
		Expect(given{
			patch: `{imagePullSecrets: [{name: patch}]}`, podspec: `{imagePullSecrets: [{name: podspec}]}`,
			env:      func(env *fissionv1.Environment) { env.Spec.ImagePullSecret = "env" },
			settings: func(s *workload.Settings) { s.AgentPullSecrets = []string{"agent"} },
		}.pod().ImagePullSecrets).To(named("env", "podspec", "agent"))
	})

	It("adds new containers, and drops what was written for Fission's fetcher", func() {
		pod := given{
			patch:   `{containers: [{name: proxy, args: [a]}], initContainers: [{name: warm}]}`,
			podspec: `{containers: [{name: fetcher}, {name: proxy, args: [b]}]}`,
		}.pod()
		Expect(pod.Containers).To(named("builder", "proxy"))
		Expect(pod.Containers[1].Args).To(Equal([]string{"a", "b"}))
		Expect(pod.InitContainers).To(named("install-agent", "warm"))
	})

	It("lets no setting displace the agent or mount a token", func() {
		Expect(given{
			container: `{command: [/builder], args: [/packages], ports: [{containerPort: 8001}], livenessProbe: {exec: {command: [x]}}}`,
			podspec:   `{automountServiceAccountToken: true, restartPolicy: Never}`,
		}.pod()).To(Equal(given{}.pod()))
		Expect(given{}.pod().AutomountServiceAccountToken).To(HaveValue(BeFalse()))
	})

	It("leaves the patch, which all Environments share, as it was", func() {
		const text = `{nodeSelector: {a: b}, containers: [{name: builder, env: [{name: P}], securityContext: {capabilities: {drop: [MKNOD]}}}]}`
		patch := parsed[corev1.PodSpec](text)
		given{
			settings: func(s *workload.Settings) { s.Patch = &patch }, policy: workload.NamespacePolicy{Restricted: true},
			podspec: `{nodeSelector: {c: d}, containers: [{name: builder, env: [{name: S}], securityContext: {runAsUser: 5}}]}`,
		}.pod()
		Expect(patch).To(Equal(parsed[corev1.PodSpec](text)))
	})
})

var _ = DescribeTable("a forbidden setting is named, whether the Environment or the patch has it",
	func(text, podspec string) {
		for _, g := range []given{{podspec: podspec}, {patch: podspec}} {
			builder, why := g.try()
			Expect(builder).To(BeNil())
			Expect(why).To(refusal(v1alpha1.ForbiddenSettingReason, text))
		}
	},
	EntryDescription("%s: %s"),
	Entry(nil, "hostNetwork=true, hostPID=true, hostIPC=true", `{hostNetwork: true, hostPID: true, hostIPC: true}`),
	Entry(nil, "hostNetwork", `{HOSTNETWORK: true}`),
	Entry(nil, "serviceAccountName", `{serviceAccountName: admin}`),
	Entry(nil, "serviceAccountName", `{serviceAccount: admin}`),
	Entry(nil, "ephemeralContainers", `{ephemeralContainers: [{name: e}]}`),
	Entry(nil, "seccompProfile (pod must not", `{securityContext: {seccompProfile: {type: Unconfined}}}`),
	Entry(nil, "seLinuxOptions (pod set", `{securityContext: {seLinuxOptions: {type: spc_t}}}`),
	Entry(nil, "hostProcess", `{securityContext: {windowsOptions: {hostProcess: true}}}`),
	Entry(nil, "sysctls (kernel.msgmax)", `{securityContext: {sysctls: [{name: kernel.msgmax, value: "1"}]}}`),
	Entry(nil, `privileged (container "i"`, `{initContainers: [{name: i, securityContext: {privileged: true}}]}`),
	Entry(nil, "allowPrivilegeEscalation", inBuilder(`securityContext: {allowPrivilegeEscalation: true}`)),
	Entry(nil, "procMount", inBuilder(`securityContext: {procMount: Unmasked}`)),
	Entry(nil, "the capability SYS_ADMIN", inBuilder(`securityContext: {capabilities: {add: [NET_BIND_SERVICE, SYS_ADMIN]}}`)),
	Entry(nil, "AppArmor", inBuilder(`securityContext: {appArmorProfile: {type: Unconfined}}`)),
	Entry(nil, "hostPort", inBuilder(`ports: [{containerPort: 8001, hostPort: 80}]`)),
	Entry(nil, "node.invalid", inBuilder(`lifecycle: {postStart: {httpGet: {host: node.invalid, port: 80}}}`)),
	Entry(nil, "node.invalid", `{containers: [{name: side, livenessProbe: {tcpSocket: {host: node.invalid, port: 80}}}]}`),
	Entry(nil, `hostPath volumes (volume "v")`, `{volumes: [{name: v, hostPath: {path: /}}]}`),
	Entry(nil, `the kind of volume "v"`, `{volumes: [{name: v, gitRepo: {repository: r}}]}`),
	Entry(nil, `the claim "builder-manager-storage"`, `{volumes: [{name: v, persistentVolumeClaim: {claimName: builder-manager-storage}}]}`),
	Entry(nil, "the API credential", `{volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t}}]}}]}`),
	Entry(nil, `the Secret "key"`, `{volumes: [{name: v, secret: {secretName: key}}]}`),
	Entry(nil, `the Secret "key"`, `{volumes: [{name: v, projected: {sources: [{secret: {name: key}}]}}]}`),
	Entry(nil, `the Secret "key"`, `{volumes: [{name: v, csi: {driver: d, nodePublishSecretRef: {name: key}}}]}`),
	Entry(nil, `the Secret "key"`, inBuilder(`env: [{name: K, valueFrom: {secretKeyRef: {name: key, key: secret}}}]`)),
	Entry(nil, `the Secret "key"`, inBuilder(`envFrom: [{secretRef: {name: key}}]`)),
)

var _ = Describe("security", func() {
	restricted := workload.PolicyOf(&metav1.ObjectMeta{Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}})

	It("allows the ordinary volumes, and an explicit no", func() {
		Expect(given{podspec: `{hostNetwork: false, containers: [{name: builder, securityContext: {privileged: false}}], volumes: [
			{name: a, secret: {secretName: npm}}, {name: b, configMap: {name: c}}, {name: c, persistentVolumeClaim: {claimName: cache}}]}`,
		}.pod().Volumes).To(HaveLen(5))
	})

	DescribeTable("keeps the image's user", func(g given) {
		Expect(yaml.Marshal(g.pod().SecurityContext)).To(MatchYAML(`{seccompProfile: {type: RuntimeDefault}}`))
		Expect(yaml.Marshal(g.pod().Containers[0].SecurityContext)).To(MatchYAML(`{allowPrivilegeEscalation: false}`))
	},
		Entry("by default", given{}),
		Entry("when asked to", given{policy: restricted, env: annotated(v1alpha1.SecurityAnnotation, "image")}),
	)

	DescribeTable("restricts every container, under a user of the Environment's own", func(g given) {
		g.podspec = `{containers: [{name: side}], initContainers: [{name: warm}]}`
		pod := g.pod()
		Expect(yaml.Marshal(pod.SecurityContext)).To(MatchYAML(
			`{runAsNonRoot: true, runAsUser: 28550, runAsGroup: 28550, fsGroup: 28550, seccompProfile: {type: RuntimeDefault}}`))
		Expect(append(pod.InitContainers, pod.Containers...)).To(HaveEach(HaveField("SecurityContext", And(
			HaveField("AllowPrivilegeEscalation", HaveValue(BeFalse())), HaveField("Capabilities.Drop", ConsistOf(corev1.Capability("ALL")))))))
	},
		Entry("in a restricted namespace", given{policy: restricted}),
		Entry("when asked to", given{env: annotated(v1alpha1.SecurityAnnotation, "restricted")}),
	)

	It("leaves the user to the Environment or to OpenShift", func() {
		Expect(given{policy: restricted, podspec: `{securityContext: {runAsUser: 1001}}`}.pod().SecurityContext.RunAsUser).
			To(HaveValue(BeEquivalentTo(1001)))
		openShift := workload.PolicyOf(&metav1.ObjectMeta{Annotations: map[string]string{"openshift.io/sa.scc.uid-range": "1000/10"}})
		Expect(yaml.Marshal(given{policy: openShift, env: annotated(v1alpha1.SecurityAnnotation, "restricted")}.pod().SecurityContext)).
			To(MatchYAML(`{runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}`))
	})
})
