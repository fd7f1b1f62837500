//go:build e2e

// Package monitoring_test checks the alert rules with promtool, and the dashboard against a Prometheus that scrapes a manager.
package monitoring_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

func TestMonitoring(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	RunSpecs(t, "Monitoring")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func decode[T any](file string) (value T) {
	GinkgoHelper()
	Expect(yaml.Unmarshal(must(os.ReadFile("../../config/"+file)), &value)).To(Succeed())
	return value
}

type serviceMonitor struct {
	Spec struct {
		Selector  metav1.LabelSelector
		Endpoints []struct {
			Port, Scheme string
			TLSConfig    struct{ InsecureSkipVerify bool }
		}
	}
}

// tools holds Prometheus's programs, and rules is a file of the alert rules.
var tools, rules string

var _ = BeforeSuite(func(ctx context.Context) {
	log.SetLogger(GinkgoLogr)
	tools = must(programs.Cache("prometheus-and-promtool"))
	// conda-forge's package has the server alone, and Debian 12's has promtool too.
	Expect(programs.Once(tools, func(staging string) error {
		return errors.Join(programs.Conda(ctx, staging+"/conda", "prometheus"), programs.Unpack(ctx, staging, "prometheus"))
	})).To(Succeed())
	rules = filepath.Join(GinkgoT().TempDir(), "rules.yaml")
	Expect(os.WriteFile(rules, decode[struct{ Spec json.RawMessage }]("monitoring/alerts.yaml").Spec, 0o600)).To(Succeed())
})

var _ = It("has alerts that fire, and stay silent, when they should", func(ctx context.Context) {
	cases, file := must(os.ReadFile("testdata/alerts_test.yaml")), filepath.Join(filepath.Dir(rules), "cases.yaml")
	Expect(os.WriteFile(file, cases, 0o600)).To(Succeed())
	Expect(kit.Run(ctx, tools+"/usr/bin/promtool", "check", "rules", "--lint-fatal", rules)).To(ContainSubstring("SUCCESS"))
	Expect(kit.Run(ctx, tools+"/usr/bin/promtool", "test", "rules", file)).To(ContainSubstring("SUCCESS"))
	for _, alert := range regexp.MustCompile(`"alert":"(\w+)"`).FindAllStringSubmatch(string(must(os.ReadFile(rules))), -1) {
		Expect(string(cases)).To(ContainSubstring("alertname: " + alert[1] + "\n    exp_alerts"))
	}
})

var _ = It("has a ServiceMonitor for the metrics Service, which no install includes", func() {
	monitor, service := decode[serviceMonitor]("monitoring/servicemonitor.yaml"), decode[corev1.Service]("manager/metrics_service.yaml")
	Expect(service.Labels).To(Equal(monitor.Spec.Selector.MatchLabels))
	Expect(service.Spec.Ports).To(ConsistOf(HaveField("Name", monitor.Spec.Endpoints[0].Port)))
	for _, dir := range []string{"bundle", "config/fission-bundle", "config/install"} {
		Expect(kit.FilesUnder("../../" + dir)).NotTo(ContainElement(ContainSubstring("monitoring.coreos.com")))
	}
})

// scrape starts a Prometheus that reads the manager as the ServiceMonitor says.
func scrape(ctx context.Context, cluster *kit.Cluster, manager *embedded.Manager) promv1.API {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: embedded.Namespace, Name: "scraper"}}
	cluster.MustCreate(ctx, account, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "scraper"}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "metrics-reader"},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: account.Namespace, Name: account.Name}},
	})
	token := &authenticationv1.TokenRequest{}
	Expect(cluster.SubResource("token").Create(ctx, account, token)).To(Succeed())
	endpoint, dir := decode[serviceMonitor]("monitoring/servicemonitor.yaml").Spec.Endpoints[0], GinkgoT().TempDir()
	Expect(os.WriteFile(dir+"/prometheus.yaml", fmt.Appendf(nil, `{scrape_configs: [{job_name: manager, scrape_interval: 1s, scheme: %q,
		tls_config: {insecure_skip_verify: %t}, authorization: {credentials: %q}, static_configs: [{targets: [%q]}]}]}`,
		endpoint.Scheme, endpoint.TLSConfig.InsecureSkipVerify, token.Status.Token, strings.TrimPrefix(manager.MetricsURL, "https://")), 0o600)).
		To(Succeed())

	listener := must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	Expect(listener.Close()).To(Succeed())
	server := must(gexec.Start(exec.CommandContext(ctx, tools+"/conda/bin/prometheus", "--config.file="+dir+"/prometheus.yaml",
		"--log.level=warn",
		"--storage.tsdb.path="+dir+"/data", "--web.listen-address="+listener.Addr().String()), GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { server.Kill().Wait() })
	return promv1.NewAPI(must(promapi.NewClient(promapi.Config{Address: "http://" + listener.Addr().String()})))
}

var _ = It("has a dashboard whose every query gives numbers after some builds", func(ctx context.Context) {
	machine := must(embedded.Start(ctx, embedded.Options{Programs: must(embedded.Prepare(ctx, GinkgoWriter))}))
	DeferCleanup(machine.Stop)
	cluster := kit.ConnectTo(machine.Config)
	prometheus := scrape(ctx, cluster, must(machine.StartManager(ctx, nil)))
	numbers := func(query string) (values []float64, err error) {
		result, _, _, err := prometheus.Query(ctx, strings.ReplaceAll(query, "$__rate_interval", "5m"), time.Time{})
		samples, _ := result.(model.Vector)
		for _, sample := range samples {
			if !math.IsNaN(float64(sample.Value)) {
				values = append(values, float64(sample.Value))
			}
		}
		return values, err
	}
	Eventually(numbers).WithArguments("buildermgr_active").Should(ConsistOf(1.0))

	env := kit.Annotated(kit.Environment(cluster.NewNamespace(ctx, nil), "shell", "example.com/builder:1"), v1alpha1.AutoUpdateAnnotation,
		"false")
	cluster.MustCreate(ctx, env)
	for name, script := range map[string]string{"first": kit.CopyScript, "same": kit.CopyScript, "broken": "exit 1"} {
		pkg := kit.Package(env, name, kit.Files{"build.sh": script})
		cluster.MustCreate(ctx, pkg)
		Eventually(cluster.Current(ctx, pkg)).Should(Or(kit.BeBuilt(), kit.HaveFailed("CommandFailed")))
	}
	cluster.Edit(ctx, env, func() { env.Spec.Builder.Image += "-patched" })
	for query, want := range map[string]float64{
		`buildermgr_builds_total{result="Succeeded"}`: 2, `buildermgr_builds_total{reason="CommandFailed"}`: 1,
		`buildermgr_builds_reused_total{from="other"}`: 1, `buildermgr_build_phase_seconds_count{phase="build"}`: 2,
		`buildermgr_queue_wait_seconds_count`: 3, `buildermgr_packages{state="Failed"}`: 1, `buildermgr_storage_up`: 1,
		`buildermgr_outdated_packages{reason="OutdatedOnPurpose"}`: 2, `buildermgr_queue_depth + buildermgr_builds_running`: 0,
	} {
		Eventually(numbers).WithArguments(query).Should(ConsistOf(want), query)
	}

	panels := decode[struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}]("monitoring/dashboard.json").Panels
	Expect(panels).NotTo(BeEmpty())
	for _, panel := range panels {
		for _, target := range panel.Targets {
			Eventually(numbers).WithArguments(target.Expr).ShouldNot(BeEmpty(), target.Expr)
		}
	}
	for _, metric := range regexp.MustCompile(`buildermgr_\w+`).FindAllString(string(must(os.ReadFile(rules))), -1) {
		Expect(numbers(metric)).NotTo(BeEmpty(), "an alert reads %s", metric)
	}
	names := must(prometheus.Metadata(ctx, "", ""))
	for name := range names {
		if strings.HasPrefix(name, "buildermgr_") {
			Expect(string(must(os.ReadFile("../../docs/observability.md")))).To(ContainSubstring("`" + name + "`"))
		}
	}
})
