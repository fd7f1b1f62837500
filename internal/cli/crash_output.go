package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/crashlog"
)

// crashOutputTimeout limits how long reading crash output delays the report of a failure.
const crashOutputTimeout = 15 * time.Second

// crashReport is the end of a crashed container's log. Programs read it, so fields are only added.
type crashReport struct {
	Pod       string `json:"pod"`
	Container string `json:"container"`
	Output    string `json:"output,omitempty"`
	// Error is the reason why Output could not be read.
	Error string `json:"error,omitempty"`
}

// getCrashReport reads the output that the operator recorded, or else the pod's log. It returns nil if crash is nil.
func (c *cluster) getCrashReport(ctx context.Context, namespace string, crash *v1alpha1.Crash) *crashReport {
	if crash == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, crashOutputTimeout)
	defer cancel()
	report := &crashReport{Pod: crash.Pod, Container: crash.Container}
	output, err := c.readCrashOutput(ctx, namespace, crash)
	if err != nil {
		report.Error = err.Error()
	}
	report.Output = strings.ToValidUTF8(string(output), "\uFFFD")
	return report
}

func (c *cluster) readCrashOutput(ctx context.Context, namespace string, crash *v1alpha1.Crash) ([]byte, error) {
	if len(crash.EncryptedOutput) == 0 {
		return crashlog.ReadTail(ctx, c.core.Pods(namespace), crash)
	}
	status, err := c.requestCrashLog(ctx, namespace, crash)
	if err != nil {
		return nil, err
	}
	return c.readCrashLogSecret(ctx, status)
}

// requestCrashLog creates a CrashLogRequest, and returns its status once the operator has granted it.
func (c *cluster) requestCrashLog(ctx context.Context, namespace string, crash *v1alpha1.Crash) (*v1alpha1.CrashLogRequestStatus, error) {
	review := &authenticationv1.SelfSubjectReview{}
	err := c.api.Create(ctx, review)
	if err != nil {
		return nil, err
	}
	user := review.Status.UserInfo
	request := &v1alpha1.CrashLogRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "plugin-"},
		Spec:       v1alpha1.CrashLogRequestSpec{Crash: *crash, User: user.Username, Groups: user.Groups},
	}
	err = c.api.Create(ctx, request, fieldOwner)
	if err != nil {
		return nil, err
	}
	for request.Status.SecretName == "" {
		if request.Status.Error != "" {
			return nil, errors.New(request.Status.Error)
		}
		err = c.waitAndReread(ctx, request, crashOutputTimeout)
		if errors.Is(err, context.DeadlineExceeded) {
			return nil, errNoAnswer
		}
		if err != nil {
			return nil, err
		}
	}
	return &request.Status, nil
}

// readCrashLogSecret retries Forbidden, because the API server reads the new RoleBinding from a cache.
func (c *cluster) readCrashLogSecret(ctx context.Context, status *v1alpha1.CrashLogRequestStatus) ([]byte, error) {
	backoff := wait.Backoff{Duration: 20 * time.Millisecond, Factor: 2, Steps: 8}
	for {
		secret, err := c.core.Secrets(status.SecretNamespace).Get(ctx, status.SecretName, metav1.GetOptions{})
		if err == nil {
			return secret.Data[crashlog.SecretKey], nil
		}
		if !apierrors.IsForbidden(err) || backoff.Steps == 0 {
			return nil, err
		}
		time.Sleep(backoff.Step())
	}
}

// String formats the report for a terminal, without a final newline. A nil report gives an empty string.
func (r *crashReport) String() string {
	if r == nil {
		return ""
	}
	source := fmt.Sprintf("container %s in pod %s", r.Container, r.Pod)
	output := strings.TrimRight(r.Output, "\n")
	switch {
	case r.Error != "":
		return fmt.Sprintf("The output of %s cannot be read: %s", source, r.Error)
	case output == "":
		return fmt.Sprintf("The log of %s is empty.", source)
	}
	return fmt.Sprintf("Last output of %s:\n    %s", source, strings.ReplaceAll(output, "\n", "\n    "))
}
