//go:build e2e

package e2e_test

import (
	"context"
	"net"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

// mockRuntime listens on the wildcard address, as Fission's runtimes do. It responds with the number of POST requests that it has received.
const mockRuntime = `exec python3 -c '
import http.server
class Handler(http.server.BaseHTTPRequestHandler):
    load_count = 0
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        Handler.load_count += 1
        self.do_GET()
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(str(Handler.load_count).encode())
http.server.ThreadingHTTPServer(("0.0.0.0", 8888), Handler).serve_forever()'`

// The sandbox enforces no NetworkPolicy, so there the launcher alone rejects the connection to port 8888.
var _ = It("A function with an entrypoint accepts no load request from another pod", Label("launch"), func(ctx context.Context) {
	allowPlainPushes(ctx)
	var client caller
	client.start(ctx)
	runtime := derived(gittest.Must(fixtures.Image("python")), ociimage.Files{"/runtime": script(mockRuntime)},
		func(config *v1.Config) { config.Entrypoint, config.Cmd = []string{"/runtime"}, nil })
	env := kit.Environment(client.namespace, "shell", busybox)
	env.Spec.Runtime.Image = seenFromPods(pushImage(ctx, "mock-runtime", runtime))
	cluster.MustCreate(ctx, env)
	developer := newDeveloper(ctx, client.namespace)
	developer.write("hello", scriptFiles("true"))
	developer.output(ctx, 0, "deploy", "hello", "--env", env.Name, "--entrypoint", "hello.main", "--repository", client.repository("hello"))
	Eventually(client.get(ctx, "hello")).Should(Equal("1"))

	labels := map[string]string{v1alpha1.ImageAnnotation: "hello"}
	pod := cluster.ReadyPod(ctx, client.namespace, labels)
	sendLoadRequest := func(port, path string) string {
		url := "http://" + net.JoinHostPort(pod.Status.PodIP, port) + path
		return shellIn(ctx, client.client, "timeout 10 wget -q -O- --post-data {} '"+url+"' 2>&1 || echo failed")
	}
	Expect(sendLoadRequest("8080", "/v2/specialize;a")).To(ContainSubstring("404"))
	Expect(sendLoadRequest("8888", "/v2/specialize")).To(HaveSuffix("failed\n"))
	Expect(client.get(ctx, "hello")()).To(Equal("1"))

	policy := &networkingv1.NetworkPolicy{ObjectMeta: objectIn(client.namespace, "buildermgr-hello")}
	Expect(cluster.Refresh(ctx, policy)).To(Succeed())
	Expect(policy.Spec.PodSelector.MatchLabels).To(HaveKeyWithValue(v1alpha1.ImageAnnotation, "hello"))
})
