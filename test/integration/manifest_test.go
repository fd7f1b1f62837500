package integration_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/registrytest"
)

var _ = Describe("A rebuild that gives the same files", Label("manifest"), func() {
	var (
		t   *tenant
		pkg *fissionv1.Package
	)
	setPythonVersion := func(version string) {
		container := fmt.Appendf(nil, `{"name": "builder", "env": [{"name": "PYTHON_VERSION", "value": %q}]}`, version)
		t.env.Spec.Builder.Container = &runtime.RawExtension{Raw: container}
	}
	createFunction := func(ctx context.Context) *fissionv1.Function {
		GinkgoHelper()
		fn := kit.Function(pkg, "hello")
		cluster.MustCreate(ctx, fn)
		await(ctx, fn, beServed(pkg))
		return fn
	}
	BeforeEach(func(ctx context.Context) {
		useDefaultManager(ctx)
		t = newTenant(ctx)
		setPythonVersion("3.13.1")
		t.withBuilder(ctx)
		// Without a checksum, only the same output shows that an automatic rebuild had the same source.
		source, _ := movingSource(t.source("v1", "touch main.py"))
		pkg = t.createFrom(ctx, source)
		awaitVersion(ctx, pkg, "v1")
		Expect(readDeployedManifest(ctx, pkg).Language).To(Equal("Python 3.13"))
	})

	It("leaves an archive of 0.2.0 as it is, and restarts no Function", func(ctx context.Context) {
		content := store.Deployed(ctx, pkg)
		commentOffset := bytes.LastIndex(content, []byte("buildermgr.dev/manifest"))
		content = append(content[:commentOffset-2], 0, 0)
		address := must(store.Upload(ctx, t.namespace, storage.DeploymentsOf(pkg.Name), bytes.NewReader(content), int64(len(content))))
		cluster.DeleteAndWait(ctx, pkg)
		pkg = &fissionv1.Package{ObjectMeta: named(t.namespace, "old"), Spec: pkg.Spec}
		pkg.Spec.Deployment = fissionv1.URLArchive(address, checksum(content))
		cluster.MustCreate(ctx, pkg)
		await(ctx, pkg, kit.BeBuilt(), beCurrent())
		Expect(store.Deployed(ctx, pkg)).To(Equal(content))

		fn, deployment := createFunction(ctx), pkg.Spec.Deployment
		t.useBuilder(ctx, builderImage+"-patched")
		Expect(history(ctx, pkg, succeeded, succeeded)[1].Spec.Trigger).To(Equal(v1alpha1.TriggerBuilder))
		await(ctx, pkg, beCurrent(), HaveField("Spec.Deployment", deployment))
		stays(ctx, fn, HaveField("Generation", fn.Generation))
	})

	It("publishes the manifest of another language version, and restarts no Function", func(ctx context.Context) {
		fn := createFunction(ctx)
		firstDigest, isAutomatic := plan.DescribeArchive(pkg)
		Expect(isAutomatic).To(BeFalse())
		cluster.Edit(ctx, t.env, func() { setPythonVersion("3.14.0") })
		history(ctx, pkg, succeeded, succeeded)
		await(ctx, pkg, kit.BeBuilt(), beCurrent())
		Expect(readDeployedManifest(ctx, pkg).Language).To(Equal("Python 3.14"))
		stays(ctx, fn, HaveField("Generation", fn.Generation))
		secondDigest, isAutomatic := plan.DescribeArchive(pkg)
		Expect(secondDigest).To(And(Equal(firstDigest), HavePrefix("sha256:")))
		Expect(isAutomatic).To(BeTrue())
	})
})

var _ = It("downloads an archive from a registry with its manifest, as the bytes that were built", Label("manifest", "plugin"),
	func(ctx context.Context) {
		registry := registrytest.Start()
		useManager(ctx, variables{
			"BUILDERMGR_ALLOWED_HOSTS": "127.0.0.1", "PACKAGE_REGISTRY_INSECURE_HOSTS": registry.Host,
			"PACKAGE_REGISTRY_ENABLED": "true", "PACKAGE_REGISTRY_REPOSITORY_PREFIX": registry.Host + "/functions",
		})
		t := newTenant(ctx).withBuilder(ctx)
		pushed, stored := t.draft(t.source("v1")), kit.Annotated(t.draft(t.source("v1")), fissionv1.DeliveryAnnotation, "tarball")
		cluster.MustCreate(ctx, pushed, stored)
		await(ctx, pushed, kit.BeBuilt(), HaveField("Spec.Deployment.OCI", Not(BeNil())))
		awaitVersion(ctx, stored, "v1")
		Expect(readDeployedManifest(ctx, stored)).NotTo(BeNil())

		file := filepath.Join(t.dir, "download.zip")
		t.newAPIProxy(ctx).run(ctx, 0, "download", pushed.Name, "--archive", file)
		Expect(os.ReadFile(file)).To(Equal(store.Deployed(ctx, stored)))
	})
