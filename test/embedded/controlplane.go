package embedded

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/install/transfer"
)

const (
	managerUser    = "system:serviceaccount:" + Namespace + ":controller-manager"
	kubeconfigFile = "manager.kubeconfig"
	auditFile      = "audit.jsonl"
	auditPolicy    = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
		"rules": [{"level": "Metadata", "users": ["` + managerUser + `"]}]}`
)

func (c *Cluster) startControlPlane(ctx context.Context) error {
	log, err := os.Create(c.launcher.logFile("control-plane"))
	if err != nil {
		return err
	}
	defer log.Close()
	plane, err := c.newControlPlane(log)
	if err != nil {
		return err
	}
	c.onStop(plane.Stop)
	if c.Config, err = plane.Start(); err != nil {
		output, _ := os.ReadFile(log.Name()) // it only adds to the message
		return fmt.Errorf("starting the API server: %w\n%s", err, tail(string(output)))
	}
	scheme, err := controllers.NewScheme()
	if err != nil {
		return err
	}
	if c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	if err := c.createRoles(ctx); err != nil {
		return err
	}
	user, err := plane.AddUser(envtest.User{Name: managerUser}, nil)
	if err != nil {
		return err
	}
	kubeconfig, err := user.KubeConfig()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(c.dir, kubeconfigFile), kubeconfig, 0o600)
}

func (c *Cluster) newControlPlane(log *os.File) (*envtest.Environment, error) {
	serverPath, serverErr := c.launcher.tether("kube-apiserver", filepath.Join(c.programs.Kubernetes, "kube-apiserver"))
	etcdPath, etcdErr := c.launcher.tether("etcd", filepath.Join(c.programs.Kubernetes, "etcd"))
	policy, certificates := filepath.Join(c.dir, "audit-policy.json"), filepath.Join(c.dir, "certificates")
	server := &envtest.APIServer{Path: serverPath, CertDir: certificates, Out: log, Err: log}
	server.Configure().
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement"). // as on OpenShift
		Set("advertise-address", "127.0.0.1").                                   // so that it needs no default route
		Set("endpoint-reconciler-type", "none").
		Set("audit-policy-file", policy).
		Set("audit-log-path", filepath.Join(c.dir, auditFile))
	return &envtest.Environment{
		UseExistingCluster: new(false),
		ControlPlane: envtest.ControlPlane{
			APIServer: server, Etcd: &envtest.Etcd{Path: etcdPath, DataDir: filepath.Join(c.dir, "etcd"), Out: log, Err: log},
		},
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
		CRDDirectoryPaths:        []string{c.manifests("crd", "bases"), c.manifests("fission")},
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: patience},
		ErrorIfCRDPathMissing:    true,
	}, errors.Join(serverErr, etcdErr, os.Mkdir(certificates, 0o700), os.WriteFile(policy, []byte(auditPolicy), 0o600))
}

func (c *Cluster) manifests(path ...string) string {
	return filepath.Join(c.programs.Root, "config", filepath.Join(path...))
}

func (c *Cluster) createRoles(ctx context.Context) error {
	if err := c.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: Namespace}}); err != nil {
		return err
	}
	files, err := os.ReadDir(c.manifests("rbac"))
	if err != nil {
		return err
	}
	for _, file := range files {
		if file.Name() == "kustomization.yaml" || filepath.Ext(file.Name()) != ".yaml" {
			continue
		}
		if err := c.CreateManifest(ctx, "rbac", file.Name()); err != nil {
			return fmt.Errorf("creating config/rbac/%s: %w", file.Name(), err)
		}
	}
	// The manager refers to this one by the name that kustomize gives it.
	role := &rbacv1.Role{}
	if err := c.Client.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: "transfer"}, role); err != nil {
		return err
	}
	role.ObjectMeta = metav1.ObjectMeta{Namespace: Namespace, Name: transfer.RoleName}
	return c.Client.Create(ctx, role)
}

// CreateManifest creates the objects of a file below config/.
func (c *Cluster) CreateManifest(ctx context.Context, path ...string) error {
	content, err := os.ReadFile(c.manifests(path...))
	if err != nil {
		return err
	}
	documents := yaml.NewYAMLToJSONDecoder(bytes.NewReader(content))
	for {
		object := &unstructured.Unstructured{}
		switch err := documents.Decode(&object.Object); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(object.Object) == 0:
			continue
		}
		if err := c.Client.Create(ctx, object); err != nil {
			return err
		}
	}
}

// ManagerRequests lists all that managers have asked of the API server, oldest first, from its audit log.
func (c *Cluster) ManagerRequests() ([]auditv1.Event, error) {
	log, err := os.ReadFile(filepath.Join(c.dir, auditFile))
	if err != nil {
		return nil, err
	}
	var events []auditv1.Event
	for line := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) {
		var event auditv1.Event
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	return events, nil
}
