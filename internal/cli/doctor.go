package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/lease"
)

type verdict string

const (
	healthy   verdict = "ok"
	unhealthy verdict = "problem"
	// unchecked is for what the user may not see, or the operator does not say.
	unchecked verdict = "unknown"
)

const operatorCheck = "Operator"

type finding struct {
	Check   string  `json:"check"`
	Verdict verdict `json:"verdict"`
	Message string  `json:"message"`
}

func (a *app) doctorCommand() *cobra.Command {
	command := a.addFormatFlag(&cobra.Command{
		Use: "doctor", Short: "Check the install, storage, Fission's own builder manager, and each Environment and GitSource", Args: cobra.NoArgs,
	})
	everywhere := command.Flags().BoolP("all-namespaces", "A", false, "check the Environments and GitSources of every namespace")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := a.connect(); err != nil {
			return err
		}
		ctx, namespace := command.Context(), a.namespace
		if *everywhere {
			namespace = ""
		}
		findings, installed := a.checkInstall(ctx)
		if installed {
			findings = slices.Concat(findings, []finding{a.checkOperator(ctx)},
				a.checkEnvironments(ctx, namespace), a.checkGitSources(ctx, namespace))
		}
		distrustIfStopped(findings)
		err := show(a.printer, findings, func() {
			for _, f := range findings {
				c := map[verdict]colour{healthy: green, unhealthy: red, unchecked: yellow}[f.Verdict]
				a.printf("%s  %s: %s", a.paint(a.Out, c, fmt.Sprintf("%-7s", f.Verdict)), f.Check, plain(f.Message))
			}
		})
		if err == nil && slices.ContainsFunc(findings, func(f finding) bool { return f.Verdict == unhealthy }) {
			return &exit{code: exitFailed}
		}
		return err
	}
	return command
}

func fromError(check string, err error) finding {
	if apierrors.IsForbidden(err) {
		return finding{check, unchecked, "You may not check this: " + err.Error()}
	}
	return finding{check, unhealthy, err.Error()}
}

func fromCondition(check string, condition *metav1.Condition) finding {
	if condition.Status == metav1.ConditionTrue {
		return finding{check, healthy, condition.Message}
	}
	return finding{check, unhealthy, condition.Reason + ": " + condition.Message}
}

func (c *cluster) checkInstall(ctx context.Context) (findings []finding, installed bool) {
	manager, err := c.getManager(ctx)
	switch {
	case apierrors.IsNotFound(err):
		return []finding{{"Install", unhealthy, "The CRDs exist, but the operator has never run. Check its pod."}}, false
	case apierrors.IsForbidden(err):
		return []finding{{"Install", unchecked, "You may not read the BuilderManager, which tells of storage and of Fission."}}, true
	case err != nil:
		return []finding{fromError("Install", err)}, false
	}
	findings = []finding{{"Install", healthy, "Version " + manager.Status.Version + "."}}
	if c.hasNoLeader(ctx, manager.Status.Namespace) {
		findings = append(findings, finding{operatorCheck, unhealthy,
			fmt.Sprintf("No manager holds the Lease. Check the pods of namespace %q.", manager.Status.Namespace)})
	}
	for _, condition := range manager.Status.Conditions {
		switch {
		case condition.Type == v1alpha1.ActiveCondition && condition.Status == metav1.ConditionTrue:
			findings = append(findings, finding{"Fission", healthy, "No builder manager of Fission's is running."})
		case condition.Type == v1alpha1.ActiveCondition:
			findings = append(findings, fromCondition("Fission", &condition))
		case condition.Type == v1alpha1.StorageReadyCondition:
			findings = append(findings, fromCondition("Storage", &condition))
		case condition.Reason == v1alpha1.ManagerNotRunningReason || condition.Reason == v1alpha1.WatchFailedReason ||
			condition.Reason == v1alpha1.WaitingForCRDsReason ||
			condition.Type == v1alpha1.SettingsAppliedCondition && condition.Status == metav1.ConditionFalse:
			findings = append(findings, fromCondition(operatorCheck, &condition))
		case condition.Type == v1alpha1.SpaceAvailableCondition:
			findings = append(findings, fromCondition("Storage", &condition))
		case condition.Reason == v1alpha1.InspectionFailedReason || condition.Reason == v1alpha1.HostsVersioningReason ||
			condition.Type == v1alpha1.ObjectsReadableCondition:
			findings = append(findings, fromCondition("Install", &condition))
		}
	}
	return findings, true
}

// hasNoLeader notices a manager that was killed and has no successor, which is the one end that nobody can put into the status.
// It is false if the user may not read the Lease, and if that was given up, as when leader election was turned off.
func (c *cluster) hasNoLeader(ctx context.Context, namespace string) bool {
	const clockSkew = 30 * time.Second
	held := &coordinationv1.Lease{}
	return namespace != "" && c.api.Get(ctx, types.NamespacedName{Namespace: namespace, Name: lease.Name}, held) == nil &&
		*cmp.Or(held.Spec.HolderIdentity, new("")) != "" && lease.Holder(held, time.Now().Add(-clockSkew)) == ""
}

// distrustIfStopped takes back each good verdict that only repeats the last word of an operator which is not working.
func distrustIfStopped(findings []finding) {
	if !slices.ContainsFunc(findings, func(f finding) bool { return f.Check == operatorCheck && f.Verdict == unhealthy }) {
		return
	}
	for i, f := range findings {
		if f.Verdict == healthy && f.Check != operatorCheck {
			findings[i].Verdict, findings[i].Message = unchecked, "When the operator last worked: "+f.Message
		}
	}
}

// checkOperator asks for an answer now, since a status outlives the operator that wrote it.
func (c *cluster) checkOperator(ctx context.Context) finding {
	switch err := c.probe(ctx, v1alpha1.ArchiveTransferSpec{DownloadPackage: "none"}); {
	case errors.Is(err, errNoAnswer):
		return finding{
			operatorCheck, unhealthy, fmt.Sprintf("It does not answer. Check that its pod runs, and that it serves namespace %q.", c.namespace),
		}
	case apierrors.IsForbidden(err):
		return finding{operatorCheck, unchecked, "Asking whether it answers takes the right to create ArchiveTransfers."}
	case err != nil:
		return fromError(operatorCheck, err)
	}
	return finding{operatorCheck, healthy, fmt.Sprintf("It answers in namespace %q.", c.namespace)}
}

func (c *cluster) checkEnvironments(ctx context.Context, namespace string) (findings []finding) {
	environments := &fissionv1.EnvironmentList{}
	if err := c.api.List(ctx, environments, client.InNamespace(namespace)); err != nil {
		return []finding{fromError("Environments", err)}
	}
	if len(environments.Items) == 0 {
		return []finding{{"Environments", unchecked, "There is none here. A build needs one."}}
	}
	for _, env := range environments.Items {
		check := "Environment " + env.Namespace + "/" + env.Name
		if ready := meta.FindStatusCondition(env.Status.Conditions, fissionv1.ReadyCondition); ready != nil &&
			ready.ObservedGeneration == env.Generation {
			findings = append(findings, fromCondition(check, ready))
		} else {
			findings = append(findings, finding{check, unchecked, "It has no status yet: its builder is starting, or status writes are off."})
		}
		for _, warning := range []string{v1alpha1.AnnotationsValidCondition, v1alpha1.UpToDateCondition} {
			if found := meta.FindStatusCondition(env.Status.Conditions, warning); found != nil {
				findings = append(findings, fromCondition(check, found))
			}
		}
	}
	return findings
}

func (c *cluster) checkGitSources(ctx context.Context, namespace string) (findings []finding) {
	sources := &v1alpha1.GitSourceList{}
	if err := c.api.List(ctx, sources, client.InNamespace(namespace)); err != nil {
		return []finding{fromError("GitSources", err)}
	}
	for _, source := range sources.Items {
		check := "GitSource " + source.Namespace + "/" + source.Name
		if fetched := sourceReady(&source); fetched.Status == metav1.ConditionUnknown {
			findings = append(findings, finding{check, unchecked, fetched.Message})
		} else {
			findings = append(findings, fromCondition(check, &fetched))
		}
		for _, warning := range []string{v1alpha1.WebhookReadyCondition, v1alpha1.StatusReportedCondition, v1alpha1.AnnotationsValidCondition} {
			if found := meta.FindStatusCondition(source.Status.Conditions, warning); found != nil {
				findings = append(findings, fromCondition(check, found))
			}
		}
	}
	return findings
}
