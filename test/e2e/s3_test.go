//go:build e2e

package e2e_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/saved"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/internal/storage/prune"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/released"
)

var _ = Describe("The built-in storage on S3", Label("storage", "s3"), Ordered, func() {
	const bucket, s3Port = "archives", 8333
	var (
		env    *fissionv1.Environment
		before *fissionv1.Package
		spec   v1alpha1.S3Spec
		s3     *minio.Client

		clusterUID string
	)
	deployment := &appsv1.Deployment{ObjectMeta: storagepod.Meta(kit.OperatorNamespace)}
	configure := func(ctx context.Context, s3 *v1alpha1.S3Spec) {
		manager := kit.BuilderManager()
		cluster.Edit(ctx, manager, func() { manager.Spec.Storage = v1alpha1.StorageSpec{S3: s3} })
	}
	awaitHealth := func(ctx context.Context, status metav1.ConditionStatus, reason, text string) {
		GinkgoHelper()
		Eventually(cluster.Current(ctx, kit.BuilderManager())).Should(kit.HaveCondition(v1alpha1.StorageReadyCondition, status, reason, text))
	}
	objects := func(ctx context.Context) (keys []string) {
		for object := range s3.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{Recursive: true}) {
			Expect(object.Err).NotTo(HaveOccurred())
			if !strings.HasPrefix(object.Key, "cluster/identities/") {
				keys = append(keys, object.Key)
			}
		}
		return keys
	}
	getIdentityName := func(ctx context.Context) string {
		Expect(cluster.Refresh(ctx, deployment)).To(Succeed())
		args := deployment.Spec.Template.Spec.Containers[0].Args
		return args[slices.Index(args, "--cluster")+1]
	}
	objectOf := func(archive fissionv1.Archive) string {
		id := archiveID(archive)
		return "cluster/" + env.Namespace + "." + id[strings.LastIndex(id, "/")+1:]
	}

	BeforeAll(func(ctx context.Context) {
		expectOnlyTestPackages(ctx)
		system := &corev1.Namespace{ObjectMeta: objectIn("", metav1.NamespaceSystem)}
		Expect(cluster.Refresh(ctx, system)).To(Succeed())
		clusterUID = string(system.UID)
		env = shellEnvironment(ctx)
		id, key := rand.Text(), rand.Text()
		// Without service links, whose S3_PORT it would take for a flag.
		endpoint := cluster.ServePod(ctx, objectIn(env.Namespace, "s3"), s3Port,
			corev1.PodSpec{EnableServiceLinks: new(false), Containers: []corev1.Container{{
				Name: "s3", Image: pushFixture(ctx, fixtures.SeaweedFS),
				Command: []string{
					"weed", "server", "-s3", "-dir=/tmp", "-ip=127.0.0.1", "-ip.bind=0.0.0.0", "-master.telemetry=false",
					"-master.volumeSizeLimitMB=256", "-volume.max=30",
				},
				Env: []corev1.EnvVar{{Name: "AWS_ACCESS_KEY_ID", Value: id}, {Name: "AWS_SECRET_ACCESS_KEY", Value: key}},
			}}})
		server := cluster.ReadyPod(ctx, env.Namespace, map[string]string{"app": "s3"})
		Eventually(func() string { return shellIn(ctx, server, "netstat -ltn") }).Should(ContainSubstring(fmt.Sprint(":", s3Port)))
		var err error
		s3, err = minio.New(cluster.Forward(server, s3Port), &minio.Options{Creds: credentials.NewStaticV4(id, key, "")})
		Expect(err).NotTo(HaveOccurred())

		keys := &corev1.Secret{
			ObjectMeta: objectIn(kit.OperatorNamespace, "s3-keys"),
			StringData: map[string]string{"AWS_ACCESS_KEY_ID": id, "AWS_SECRET_ACCESS_KEY": key + "\n"}, // as from a file
		}
		cluster.MustCreate(ctx, keys)
		spec = v1alpha1.S3Spec{Bucket: bucket, Endpoint: endpoint, Prefix: "/cluster/", SecretName: keys.Name}
		DeferCleanup(func(ctx context.Context) {
			manager := kit.BuilderManager()
			cluster.Edit(ctx, manager, func() { manager.Spec.Storage = v1alpha1.StorageSpec{LeaveBucket: true} })
			Eventually(cluster.Current(ctx, deployment)).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(1))))
			cluster.AwaitRollout(ctx, deployment)
			// Restore the original identity, which marks the volume's archives.
			cluster.DeleteAndWait(ctx, &corev1.ConfigMap{ObjectMeta: objectIn(kit.OperatorNamespace, saved.StorageIdentityName)})
			configure(ctx, nil)
			Eventually(getIdentityName).WithArguments(ctx).Should(Equal(clusterUID))
			cluster.AwaitRollout(ctx, deployment)
			awaitOperator(ctx)
			Expect(cluster.Delete(ctx, keys)).To(Succeed())
		})
		before = mustBuild(ctx, scripted(env, "before", "echo on the volume"))
	})

	It("names a bucket that does not exist, and still serves the volume", func(ctx context.Context) {
		configure(ctx, &spec)
		awaitHealth(ctx, metav1.ConditionFalse, v1alpha1.StorageUnavailableReason, "bucket does not exist")
		Expect(deployedFiles(ctx, before)).To(Equal(scriptFiles("echo on the volume")))
	})

	It("copies the volume, and then runs two replicas without it", func(ctx context.Context) {
		Eventually(func() error { return s3.MakeBucket(ctx, bucket, minio.MakeBucketOptions{}) }).Should(Succeed())
		awaitHealth(ctx, metav1.ConditionTrue, v1alpha1.StorageHealthyReason, "Every archive is in the bucket")
		cluster.AwaitRollout(ctx, deployment)
		Expect(deployment.Status.ReadyReplicas).To(BeEquivalentTo(2))
		Expect(deployment.Spec.Template.Spec.Volumes).To(HaveEach(HaveField("PersistentVolumeClaim", BeNil())))
		Expect(objects(ctx)).To(ContainElement(objectOf(before.Spec.Deployment)))
		Expect(deployedFiles(ctx, before)).To(Equal(scriptFiles("echo on the volume")))
	})

	It("builds while a replica is killed, and the other serves an archive of several parts", func(ctx context.Context) {
		pkg := scripted(env, "during", "head -c 40000000 /dev/urandom > noise")
		cluster.MustCreate(ctx, pkg)
		killPod(ctx, cluster.ReadyPod(ctx, kit.OperatorNamespace, storagepod.Selector()))
		awaitBuilt(ctx, pkg)
		Expect(deployedFiles(ctx, pkg)).To(HaveKeyWithValue("noise", WithTransform(func(s string) int { return len(s) }, Equal(40_000_000))))
	})

	It("keeps tenants apart, and lists and deletes only its own objects", func(ctx context.Context) {
		_, err := s3.PutObject(ctx, bucket, "cluster/notes.txt", strings.NewReader("x"), 1, minio.PutObjectOptions{})
		Expect(err).NotTo(HaveOccurred())
		store := cluster.BuiltinStorage(ctx, kit.OperatorNamespace)
		stray := store.Put(ctx, env.Namespace, []byte("stray"))
		Expect(store.Exists(ctx, "another", archiveID(stray))).To(BeFalse())
		Expect(store.List(ctx)).To(And(ContainElement(archiveID(stray)), HaveLen(len(objects(ctx))-1)))

		Expect(store.Delete(ctx, archiveID(stray))).To(Succeed())
		Expect(store.Delete(ctx, archiveID(stray))).To(MatchError(storage.ErrNotFound))
		Expect(objects(ctx)).To(And(ContainElement("cluster/notes.txt"), Not(ContainElement(objectOf(stray)))))
	})

	It("prunes nothing that another cluster, or 0.1.0, wrote to the same bucket", func(ctx context.Context) {
		objectsBefore := objects(ctx)
		for key, content := range kit.FilesIn(released.V010.Folder("bucket")) {
			_, err := s3.PutObject(ctx, bucket, key, strings.NewReader(content), int64(len(content)), minio.PutObjectOptions{})
			Expect(err).NotTo(HaveOccurred())
			// Another spec may have put the same archives on the volume, from which they were copied.
			objectsBefore = slices.DeleteFunc(objectsBefore, func(other string) bool { return other == key })
		}
		ours, theirs := cluster.BuiltinStorage(ctx, kit.OperatorNamespace), storageOfAnotherCluster(ctx)
		// The other cluster has a Package of the same name as ours, and has rebuilt it often.
		for range 5 {
			Expect(theirs.Upload(ctx, env.Namespace, storage.SeriesOf(archiveID(before.Spec.Deployment)), strings.NewReader("x"), 1)).
				NotTo(BeEmpty())
		}
		foreign := slices.DeleteFunc(objects(ctx), func(key string) bool { return slices.Contains(objectsBefore, key) })
		Expect(foreign).To(HaveLen(11 + 5))
		stray := ours.Put(ctx, env.Namespace, []byte("stray"))

		cluster.Reconfigure(ctx, map[string]string{"PRUNE_INTERVAL": "1s", "BUILDERMGR_KEEP_UNUSED_ARCHIVES": "1s"})
		Eventually(objects).WithArguments(ctx).ShouldNot(ContainElement(objectOf(stray)))
		Consistently(objects, 3*time.Second).WithArguments(ctx).Should(ContainElements(append(foreign, objectOf(before.Spec.Deployment))))
		stored := released.Objects[fissionv1.Package](released.V010, "packages")[0]
		Expect(ours.Deployed(ctx, &stored)).NotTo(BeEmpty())
	})

	It("prunes nothing from before a clone of the cluster used the bucket, and prunes newer archives", func(ctx context.Context) {
		Expect(getIdentityName(ctx)).To(Equal(clusterUID), "restarts have preserved the identity")
		store := cluster.BuiltinStorage(ctx, kit.OperatorNamespace)
		shared := store.Put(ctx, env.Namespace, []byte("referenced only by the clone"))

		By("starting a clone, which has a copy of the ConfigMap")
		state := saved.StorageIdentity{Place: saved.Place{Namespace: kit.OperatorNamespace, Reader: cluster, Writer: cluster}}
		snapshot, err := state.Load(ctx)
		Expect(err).NotTo(HaveOccurred())
		state.Namespace = env.Namespace
		Expect(state.Save(ctx, snapshot)).To(Succeed())
		Expect(prune.VerifyIdentity(ctx, clusterUID, state, store)).Error().NotTo(HaveOccurred())

		cluster.Reconfigure(ctx, map[string]string{"PRUNE_INTERVAL": "1s", "BUILDERMGR_KEEP_UNUSED_ARCHIVES": "1s"})
		Eventually(getIdentityName).WithArguments(ctx).ShouldNot(Equal(clusterUID))
		cluster.AwaitRollout(ctx, deployment)
		store = cluster.BuiltinStorage(ctx, kit.OperatorNamespace)
		Expect(store.GetIdentity(ctx, clusterUID)).To(HaveField("Retired", true))
		unused := store.Put(ctx, env.Namespace, []byte("unused"))
		Eventually(objects).WithArguments(ctx).ShouldNot(ContainElement(objectOf(unused)))
		Expect(objects(ctx)).To(ContainElement(objectOf(shared)))
	})

	It("goes on serving the bucket when the s3 block, or the BuilderManager, is deleted", func(ctx context.Context) {
		inBucket := mustBuild(ctx, scripted(env, "in-bucket", "echo in the bucket"))
		Expect(cluster.Refresh(ctx, deployment)).To(Succeed())
		generation, manager := deployment.Generation, kit.BuilderManager()
		Expect(cluster.Delete(ctx, manager)).To(Succeed())
		Eventually(cluster.Current(ctx, manager)).Should(HaveField("Spec.Storage.S3", HaveField("Bucket", bucket)))
		configure(ctx, nil)
		awaitHealth(ctx, metav1.ConditionTrue, v1alpha1.StorageHealthyReason, "leaveBucket")
		Expect(cluster.Current(ctx, deployment)()).To(HaveField("Generation", generation))
		Expect(deployedFiles(ctx, inBucket)).To(Equal(scriptFiles("echo in the bucket")))
	})
})

// storageOfAnotherCluster runs the storage pod once more with the same S3 settings, as a second cluster's manager would.
func storageOfAnotherCluster(ctx context.Context) kit.Storage {
	GinkgoHelper()
	pod := &corev1.Pod{ObjectMeta: objectIn(kit.OperatorNamespace, "another-cluster")}
	pod.Labels, pod.Spec = map[string]string{"app": pod.Name}, cluster.ReadyPod(ctx, pod.Namespace, storagepod.Selector()).Spec
	args := pod.Spec.Containers[0].Args
	args[slices.Index(args, "--cluster")+1] = "another-cluster"
	cluster.MustCreate(ctx, pod)
	DeferCleanup(killPod, pod)
	return cluster.StorageIn(ctx, cluster.ReadyPod(ctx, pod.Namespace, pod.Labels))
}
