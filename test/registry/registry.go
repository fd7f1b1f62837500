package registry

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/crypto/bcrypt"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/util/cert"

	"github.com/buildermgr/builder-manager/test/kit"
)

// The login that the registry wants.
const (
	User     = "publisher"
	Password = "correct-horse"
)

const (
	port     = 5000
	settings = `version: 0.1
log: {level: warn}
storage: {filesystem: {rootdirectory: /data}}
auth: {htpasswd: {realm: test, path: /settings/htpasswd}}
http:
  addr: ":5000"
  tls: {certificate: /settings/tls.crt, key: /settings/tls.key}
`
)

// Registry is a running one. Pods reach it, and nodes do after TrustOnNodes.
type Registry struct {
	// Host is its name and port in the cluster, and Address the IP and port by which nodes reach it too.
	Host, Address string
	// CA is the certificate to trust, in PEM.
	CA []byte

	cluster   *kit.Cluster
	pod       *corev1.Pod
	forwarded string
	transport *http.Transport
}

// Start runs a registry in a new namespace, until the spec or container ends.
func Start(ctx context.Context, cluster *kit.Cluster) *Registry {
	GinkgoHelper()
	image, err := pushImage(ctx, kit.Registry())
	Expect(err).NotTo(HaveOccurred())
	object := metav1.ObjectMeta{Namespace: cluster.NewNamespace(ctx, nil), Name: "registry", Labels: map[string]string{"app": "registry"}}
	host := fmt.Sprintf("%s.%s.svc", object.Name, object.Namespace)
	service := &corev1.Service{ObjectMeta: object,
		Spec: corev1.ServiceSpec{Selector: object.Labels, Ports: []corev1.ServicePort{{Port: port}}}}
	cluster.MustCreate(ctx, service)
	chain, key, err := cert.GenerateSelfSignedCertKey(host, []net.IP{net.IPv4(127, 0, 0, 1), net.ParseIP(service.Spec.ClusterIP)}, nil)
	Expect(err).NotTo(HaveOccurred())
	hash, err := bcrypt.GenerateFromPassword([]byte(Password), bcrypt.MinCost)
	Expect(err).NotTo(HaveOccurred())

	cluster.MustCreate(ctx,
		&corev1.Secret{ObjectMeta: object, Data: map[string][]byte{
			"config.yaml": []byte(settings), "tls.crt": chain, "tls.key": key, "htpasswd": fmt.Appendf(nil, "%s:%s\n", User, hash),
		}})
	// A new namespace has no service account for a moment.
	Eventually(func() error {
		return cluster.Create(ctx, &corev1.Pod{ObjectMeta: object, Spec: podSpec(image, object.Name)})
	}).Should(Succeed())

	roots := x509.NewCertPool()
	Expect(roots.AppendCertsFromPEM(chain)).To(BeTrue())
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}
	pod := cluster.ReadyPod(ctx, object.Namespace, object.Labels)
	forwarded := cluster.Forward(pod, port)
	DeferCleanup(transport.CloseIdleConnections)
	return &Registry{
		Host: fmt.Sprintf("%s:%d", host, port), Address: net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(port)), CA: chain,
		cluster: cluster, pod: pod, forwarded: forwarded, transport: transport,
	}
}

// TrustOnNodes gives each node's containerd the CA, through a pod of an image with a shell.
// NODE_REGISTRIES_DIR is its config_path, if that is not the sandbox's.
func (r *Registry) TrustOnNodes(ctx context.Context, shell string) {
	GinkgoHelper()
	labels, folder := map[string]string{"app": "trust"}, cmp.Or(os.Getenv("NODE_REGISTRIES_DIR"), "/run/sandbox/etc/registries")
	const script = `trap 'rm -r "$0"; exit' TERM; mkdir -p "$0"; echo "$1" >"$0/ca.crt"; touch /tmp/written; sleep 86400 & wait`
	trust := &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Namespace: r.pod.Namespace, Name: "trust"}, Spec: appsv1.DaemonSetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{
			Containers: []corev1.Container{{
				Name: "trust", Image: shell, Command: []string{"sh", "-c", script, "/registries/" + r.Address, string(r.CA)},
				VolumeMounts: []corev1.VolumeMount{{Name: "registries", MountPath: "/registries"}},
				StartupProbe: &corev1.Probe{PeriodSeconds: 1, FailureThreshold: 60, ProbeHandler: corev1.ProbeHandler{
					Exec: &corev1.ExecAction{Command: []string{"ls", "/tmp/written"}},
				}},
			}},
			Volumes: []corev1.Volume{{Name: "registries", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: folder}}}},
		}},
	}}
	r.cluster.MustCreate(ctx, trust)
	Eventually(r.cluster.Current(ctx, trust)).
		Should(HaveField("Status", And(HaveField("NumberReady", Not(BeZero())), HaveField("NumberUnavailable", BeZero()))))
}

func podSpec(image, secret string) corev1.PodSpec {
	return corev1.PodSpec{
		TerminationGracePeriodSeconds: new(int64(1)),
		EnableServiceLinks:            new(false), // the registry takes REGISTRY_PORT for a setting
		Containers: []corev1.Container{{
			Name: "registry", Image: image, Command: []string{program, "serve", "/settings/config.yaml"},
			VolumeMounts: []corev1.VolumeMount{{Name: "settings", MountPath: "/settings"}, {Name: "data", MountPath: "/data"}},
			ReadinessProbe: &corev1.Probe{PeriodSeconds: 1, TimeoutSeconds: 10, ProbeHandler: corev1.ProbeHandler{
				HTTPGet: &corev1.HTTPGetAction{Scheme: corev1.URISchemeHTTPS, Port: intstr.FromInt32(port)},
			}},
		}},
		Volumes: []corev1.Volume{
			{Name: "settings", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret}}},
			{Name: "data", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		},
	}
}

// Secret is a login to the registry with that password, as kubectl create secret docker-registry makes it.
func (r *Registry) Secret(namespace, name, password string) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Type:       corev1.SecretTypeDockerConfigJson,
		StringData: map[string]string{
			corev1.DockerConfigJsonKey: fmt.Sprintf(`{"auths":{%q:%[3]s,%[2]q:%[3]s}}`, r.Host, r.Address,
				fmt.Sprintf(`{"username":%q,"password":%q}`, User, password)),
		},
	}
}

// Log has a line for each request so far.
func (r *Registry) Log(ctx context.Context) (string, error) { return r.cluster.Logs(ctx, r.pod, "") }

// Local is the name by which the suite reaches what the cluster knows as image. Use it with Options.
func (r *Registry) Local(image string) name.Reference {
	GinkgoHelper()
	host, path, _ := strings.Cut(image, "/")
	Expect(host).To(BeElementOf(r.Host, r.Address))
	ref, err := name.ParseReference(r.forwarded + "/" + path)
	Expect(err).NotTo(HaveOccurred())
	return ref
}

// Options logs the suite in.
func (r *Registry) Options(ctx context.Context) []remote.Option {
	return []remote.Option{
		remote.WithContext(ctx), remote.WithTransport(httpsOnly{r.transport}), remote.WithAuth(&authn.Basic{Username: User, Password: Password}),
	}
}

// httpsOnly stops the client's second try over plain HTTP: a connection that the pod resets ends the port forward.
type httpsOnly struct{ http.RoundTripper }

func (t httpsOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" {
		return nil, http.ErrNotSupported
	}
	return t.RoundTripper.RoundTrip(request)
}
