//go:build e2e

package e2e_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/util/cert"

	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

const giteaUser, giteaPassword = "dev", "correct-horse-1"

const giteaSettings = `RUN_USER = git
WORK_PATH = /data
[server]
PROTOCOL = https
ROOT_URL = https://{host}:3000/
LOCAL_ROOT_URL = https://127.0.0.1:3000/
CERT_FILE = /setup/tls.crt
KEY_FILE = /setup/tls.key
LFS_START_SERVER = true
START_SSH_SERVER = true
SSH_DOMAIN = {host}
SSH_PORT = 2222
SSH_SERVER_HOST_KEYS = /setup/host-key
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[repository]
ROOT = /data/repositories
SCRIPT_TYPE = sh
[security]
INSTALL_LOCK = true
[webhook]
ALLOWED_HOST_LIST = private
DELIVER_TIMEOUT = 30
; Its default queues are polled, which delays a webhook by up to 4 s.
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
`

// Gitea cannot limit requests. This CGI script serves its repositories over plain HTTP, and answers 429 while /data/limit exists.
const giteaLimiter = `#!/bin/sh
echo "$REQUEST_METHOD" >>/data/requests
if [ -e /data/limit ]; then printf 'Status: 429 Too Many Requests\r\nRetry-After: 5\r\n\r\n'; exit; fi
` + kit.GitCGI

const giteaStart = `set -e
mkdir -p /data/www/cgi-bin
cp /setup/app.ini /data/app.ini
cp /setup/limiter /data/www/cgi-bin/git
chmod +x /data/www/cgi-bin/git
httpd -p 8080 -h /data/www
gitea -c /data/app.ini migrate >/dev/null
gitea -c /data/app.ini admin user create --admin --email dev@example.com --username ` + giteaUser + ` --password ` + giteaPassword + `
exec gitea -c /data/app.ini web`

// giteaServer is a Gitea pod with one user, who has a password, an access token and an SSH key.
type giteaServer struct {
	host, ca, knownHosts, token string
	key                         gittest.Key
	pod                         *corev1.Pod

	// forwarded and caFile are how the suite reaches it.
	forwarded, caFile string
	client            *http.Client
}

func startGitea(ctx context.Context) *giteaServer {
	GinkgoHelper()
	object := metav1.ObjectMeta{Namespace: cluster.NewNamespace(ctx, nil), Name: "gitea", Labels: map[string]string{"app": "gitea"}}
	g, hostKey := &giteaServer{host: "gitea." + object.Namespace + ".svc", key: gittest.NewKey()}, gittest.NewKey()
	chain, key, err := cert.GenerateSelfSignedCertKey(g.host, []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	Expect(err).NotTo(HaveOccurred())
	g.ca, g.knownHosts = string(chain[bytes.LastIndex(chain, []byte("-----BEGIN")):]), hostKey.KnownAs(g.host+":2222")
	cluster.MustCreate(ctx,
		&corev1.Secret{ObjectMeta: object, StringData: map[string]string{
			"app.ini": strings.ReplaceAll(giteaSettings, "{host}", g.host), "limiter": giteaLimiter,
			"tls.crt": string(chain), "tls.key": string(key), "host-key": hostKey.PEM(""),
		}},
		&corev1.Service{ObjectMeta: object, Spec: corev1.ServiceSpec{Selector: object.Labels, Ports: []corev1.ServicePort{
			{Name: "https", Port: 3000}, {Name: "ssh", Port: 2222}, {Name: "limiter", Port: 8080},
		}}},
		giteaPod(object, pushFixture(ctx, fixtures.Gitea)))
	g.pod = cluster.ReadyPod(ctx, object.Namespace, object.Labels)
	g.forwarded, g.caFile = cluster.Forward(g.pod, 3000), filepath.Join(GinkgoT().TempDir(), "ca.crt")
	Expect(os.WriteFile(g.caFile, []byte(g.ca), 0o600)).To(Succeed())
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(g.ca))
	g.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}

	g.post(ctx, "user/keys", `{"title": "suite", "key": %q}`, ssh.MarshalAuthorizedKey(g.key.PublicKey()))
	var token struct{ SHA1 string }
	Expect(json.Unmarshal(g.post(ctx, "users/dev/tokens", `{"name": "suite", "scopes": ["read:repository"]}`), &token)).To(Succeed())
	g.token = token.SHA1
	return g
}

func giteaPod(object metav1.ObjectMeta, image string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: object, Spec: corev1.PodSpec{
		TerminationGracePeriodSeconds: new(int64(0)),
		SecurityContext:               &corev1.PodSecurityContext{RunAsUser: new(int64(1000))},
		Containers: []corev1.Container{{
			Name: "gitea", Image: image, Command: []string{"sh", "-c", giteaStart},
			Env:          []corev1.EnvVar{{Name: "USER", Value: "git"}, {Name: "HOME", Value: "/data"}, {Name: "GITEA_WORK_DIR", Value: "/data"}},
			VolumeMounts: []corev1.VolumeMount{{Name: "setup", MountPath: "/setup"}, {Name: "data", MountPath: "/data"}},
			ReadinessProbe: &corev1.Probe{PeriodSeconds: 1, TimeoutSeconds: 30, ProbeHandler: corev1.ProbeHandler{
				HTTPGet: &corev1.HTTPGetAction{Scheme: corev1.URISchemeHTTPS, Path: "/api/healthz", Port: intstr.FromInt(3000)},
			}},
		}},
		Volumes: []corev1.Volume{
			{Name: "setup", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: object.Name}}},
			{Name: "data", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}}},
		},
	}}
}

func (g *giteaServer) post(ctx context.Context, path, format string, args ...any) []byte {
	GinkgoHelper()
	return g.send(ctx, http.MethodPost, "/api/v1/"+path, fmt.Sprintf(format, args...), http.StatusCreated)
}

func (g *giteaServer) send(ctx context.Context, method, path, body string, wantStatus int) []byte {
	GinkgoHelper()
	request := gittest.Must(http.NewRequestWithContext(ctx, method, "https://"+g.forwarded+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/json")
	request.SetBasicAuth(giteaUser, giteaPassword)
	response, err := g.client.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	reply := gittest.Must(io.ReadAll(response.Body))
	Expect(response.StatusCode).To(Equal(wantStatus), "%s: %s", path, reply)
	return reply
}

// giteaRepo is a repository on the server, and a working copy of it.
type giteaRepo struct {
	gittest.Repo
	server *giteaServer
	path   string
}

func (g *giteaServer) newRepo(ctx context.Context, name string, private bool) giteaRepo {
	GinkgoHelper()
	g.post(ctx, "user/repos", `{"name": %q, "private": %t, "default_branch": "trunk"}`, name, private)
	return giteaRepo{gittest.NewRepo(GinkgoT().TempDir()), g, "/" + giteaUser + "/" + name + ".git"}
}

func (r giteaRepo) https() string { return "https://" + r.server.host + ":3000" + r.path }
func (r giteaRepo) ssh() string   { return "ssh://git@" + r.server.host + ":2222" + r.path }

// push commits the files, and sends all branches and tags.
func (r giteaRepo) push(files gittest.Files) (commit string) {
	GinkgoHelper()
	commit = r.Commit(files)
	r.Git("-c", "http.sslCAInfo="+r.server.caFile, "push", "--quiet", "--mirror",
		"https://"+giteaUser+":"+giteaPassword+"@"+r.server.forwarded+r.path)
	return commit
}

// storeLarge uploads a file to Gitea's LFS, and gives the pointer to commit.
func (r giteaRepo) storeLarge(ctx context.Context, content string) string {
	GinkgoHelper()
	object := fmt.Sprintf("%s/info/lfs/objects/%s/%d", r.path, gittest.OID(content), len(content))
	r.server.send(ctx, http.MethodPut, object, content, http.StatusOK)
	return gittest.PointerTo(content)
}

// clones counts the packs that Gitea has served over HTTPS.
func (r giteaRepo) clones(ctx context.Context) int {
	GinkgoHelper()
	return strings.Count(gittest.Must(cluster.Logs(ctx, r.server.pod, "")), "completed POST "+r.path+"/git-upload-pack")
}

func (g *giteaServer) shell(ctx context.Context, script string) string {
	GinkgoHelper()
	return gittest.Must(cluster.Exec(ctx, g.pod, nil, "sh", "-c", script))
}
