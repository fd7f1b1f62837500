// Package crashlog retains the end of a crashed container's log after its pod is deleted.
// The text is stored encrypted in a status, and is disclosed only to subjects that may read that pod's log.
package crashlog

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"fmt"
	"time"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/identity"
)

const (
	// captureTimeout limits how long an unreachable kubelet delays a rollback.
	captureTimeout = 5 * time.Second
	// keyPurpose is an input of the key. Changing it makes stored output unreadable.
	keyPurpose = "buildermgr.dev/crash-output/v1"
)

// Recorder reads crash output from pods, and encrypts and decrypts it.
type Recorder struct {
	pods corev1client.PodsGetter
	aead cipher.AEAD
}

// New returns a Recorder whose key is derived from the manager's identity.
func New(config *rest.Config, manager identity.Identity) (*Recorder, error) {
	pods, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("creating the client for pod logs: %w", err)
	}
	key, err := manager.DeriveKey(keyPurpose)
	if err != nil {
		return nil, fmt.Errorf("deriving the key for crash output: %w", err)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	return &Recorder{pods: pods, aead: aead}, nil
}

// Capture sets crash.EncryptedOutput to the end of the container's log. If the log cannot be read, it leaves crash unchanged.
func (r *Recorder) Capture(ctx context.Context, namespace string, crash *v1alpha1.Crash) {
	ctx, cancel := context.WithTimeout(ctx, captureTimeout)
	defer cancel()
	output, err := ReadTail(ctx, r.pods.Pods(namespace), crash)
	if err != nil {
		log.FromContext(ctx).Error(err, "Could not read the log of a crashed container", "pod", crash.Pod, "container", crash.Container)
		return
	}
	crash.EncryptedOutput = r.Encrypt(namespace, crash, output)
}

// Encrypt returns a ciphertext of output that is valid only for this namespace, and for the pod and container of crash.
func (r *Recorder) Encrypt(namespace string, crash *v1alpha1.Crash, output []byte) []byte {
	return r.aead.Seal(nil, nil, output, encodeAssociatedData(namespace, crash))
}

// Decrypt returns the plain text of crash.EncryptedOutput.
func (r *Recorder) Decrypt(namespace string, crash *v1alpha1.Crash) ([]byte, error) {
	output, err := r.aead.Open(nil, nil, crash.EncryptedOutput, encodeAssociatedData(namespace, crash))
	if err != nil {
		return nil, fmt.Errorf("encryptedOutput was not recorded for container %.63q of pod %s/%.253s with the operator's current key: %w",
			crash.Container, namespace, crash.Pod, err)
	}
	return output, nil
}

func encodeAssociatedData(namespace string, crash *v1alpha1.Crash) []byte {
	return fmt.Appendf(nil, "%q %q %q", namespace, crash.Pod, crash.Container)
}
