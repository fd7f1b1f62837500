package main

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"testing/fstest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
)

const tokenFile = "token"

// testBuild returns the build's log, and why the build is not as it should be.
func testBuild(ctx context.Context, namespace, image string) (_ string, err error) {
	cluster, err := connect()
	if err != nil {
		return "", err
	}
	token := rand.Text()
	env, pkg, err := objects(namespace, image, token)
	if err != nil {
		return "", err
	}
	for _, object := range []client.Object{env, pkg} {
		if err := cluster.Create(ctx, object); err != nil {
			return "", err
		}
		defer func() { err = errors.Join(err, cluster.Delete(context.WithoutCancel(ctx), object)) }()
	}
	err = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		err := cluster.Get(ctx, client.ObjectKeyFromObject(pkg), pkg)
		return pkg.Status.BuildStatus == fissionv1.BuildStatusSucceeded || pkg.Status.BuildStatus == fissionv1.BuildStatusFailed, err
	})
	switch {
	case err != nil:
		err = fmt.Errorf("the build did not end (%w); its conditions are %+v", err, pkg.Status.Conditions)
	case pkg.Status.BuildStatus == fissionv1.BuildStatusFailed:
		err = errors.New("the build failed")
	case !strings.Contains(pkg.Status.BuildLog, "built "+token):
		err = errors.New("the log does not show that the command ran on this source")
	case pkg.Spec.Deployment.IsEmpty():
		err = errors.New("the Package has no deployment archive")
	}
	return pkg.Status.BuildLog, err
}

func connect() (client.Client, error) {
	log.SetLogger(log.Log.WithSink(log.NullLogSink{}))
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	if err := fissionv1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	return client.New(config, client.Options{Scheme: scheme})
}

func objects(namespace, image, token string) (*fissionv1.Environment, *fissionv1.Package, error) {
	var source bytes.Buffer
	archive := zip.NewWriter(&source)
	err := errors.Join(archive.AddFS(fstest.MapFS{tokenFile: {Mode: 0o644, Data: []byte(token)}}), archive.Close())
	meta := metav1.ObjectMeta{Namespace: namespace, Name: "scorecard-" + strings.ToLower(token[:8])}
	env := &fissionv1.Environment{ObjectMeta: meta, Spec: fissionv1.EnvironmentSpec{
		Version: 3, Runtime: fissionv1.Runtime{Image: image}, Builder: fissionv1.Builder{Image: image, Command: "scorecard-build --as-builder"},
	}}
	pkg := &fissionv1.Package{ObjectMeta: meta, Spec: fissionv1.PackageSpec{
		Environment: fissionv1.EnvironmentReference{Namespace: namespace, Name: env.Name},
		Source:      fissionv1.Archive{Type: "literal", Literal: source.Bytes()},
	}}
	return env, pkg, err
}
