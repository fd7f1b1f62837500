//go:build e2e

package install

import (
	"bytes"
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
)

// gitServer is a pod that serves one repository over plain HTTP.
type gitServer struct {
	url string
	pod *corev1.Pod
}

func serveGit(ctx context.Context, namespace string) gitServer {
	GinkgoHelper()
	const start = `git init --quiet /data/repositories/hello && mkdir -p /data/www/cgi-bin &&
		printf '#!/bin/sh\n%s' "$0" >/data/www/cgi-bin/git && chmod +x /data/www/cgi-bin/git && exec httpd -f -p 8080 -h /data/www`
	image, err := fixtures.Push(ctx, kit.Registry(), fixtures.Gitea)
	Expect(err).NotTo(HaveOccurred())
	base := cluster.ServePod(ctx, metav1.ObjectMeta{Namespace: namespace, Name: "git"}, 8080, corev1.PodSpec{
		Containers: []corev1.Container{{
			Name: "git", Image: image, Command: []string{"sh", "-c", start, kit.GitCGI},
			VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: "/data"}},
			ReadinessProbe: &corev1.Probe{
				PeriodSeconds: 1, ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt(8080)}},
			},
		}},
		Volumes: []corev1.Volume{{Name: "data"}},
	})
	return gitServer{base + "/cgi-bin/git/hello", cluster.ReadyPod(ctx, namespace, map[string]string{"app": "git"})}
}

func (g gitServer) commit(ctx context.Context, files kit.Files) {
	GinkgoHelper()
	Expect(cluster.Exec(ctx, g.pod, bytes.NewReader(kit.TarGzip("", files)), "sh", "-c", `cd /data/repositories/hello && tar xz &&
		git add . && git -c user.name=Test -c user.email=test@example.com commit --quiet --message Change`)).To(BeEmpty())
}
