package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/packageimage"
)

// behind is something that runs on an older builder or middleware than it could.
type behind struct {
	Namespace string `json:"namespace"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Reason    string `json:"reason"`
	Message   string `json:"message"`
}

func (a *app) outdatedCommand() *cobra.Command {
	command := a.addFormatFlag(&cobra.Command{
		Use: "outdated", Short: "List the Environments, Packages, PackageImages and Knative functions that are behind, and why",
		Args: cobra.NoArgs,
	})
	everywhere := command.Flags().BoolP("all-namespaces", "A", false, "look in every namespace")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := a.connect(); err != nil {
			return err
		}
		if *everywhere {
			a.namespace = metav1.NamespaceAll
		}
		found, err := a.findOutdated(command.Context())
		if err != nil {
			return err
		}
		return show(a.printer, found, func() { a.printOutdated(found) })
	}
	return command
}

func (c *cluster) findOutdated(ctx context.Context) ([]behind, error) {
	environments, packages, functions := &fissionv1.EnvironmentList{}, &fissionv1.PackageList{}, &functionsv1.FunctionList{}
	images := &v1alpha1.PackageImageList{}
	for _, list := range []client.ObjectList{environments, packages, images, functions} {
		if err := c.api.List(ctx, list, client.InNamespace(c.namespace)); err != nil && (list != functions || !meta.IsNoMatchError(err)) {
			return nil, explainMissingKind(err)
		}
	}
	found := []behind{}
	add := func(kind string, object metav1.ObjectMeta, why *metav1.Condition) {
		found = append(found, behind{object.Namespace, kind, object.Name, why.Reason, why.Message})
	}
	// addIfFalse lists an object once, with the first of conditionTypes that is False.
	addIfFalse := func(kind string, object metav1.ObjectMeta, conditions []metav1.Condition, conditionTypes ...string) {
		for _, conditionType := range conditionTypes {
			if meta.IsStatusConditionFalse(conditions, conditionType) {
				add(kind, object, meta.FindStatusCondition(conditions, conditionType))
				return
			}
		}
	}
	for _, env := range environments.Items {
		addIfFalse("Environment", env.ObjectMeta, env.Status.Conditions, v1alpha1.UpToDateCondition)
	}
	for _, pkg := range packages.Items {
		addIfFalse("Package", pkg.ObjectMeta, pkg.Status.Conditions, v1alpha1.UpToDateCondition)
	}
	for _, image := range images.Items {
		addIfFalse(packageimage.Kind, image.ObjectMeta, image.Status.Conditions, v1alpha1.BaseUpToDateCondition, v1alpha1.RolledOutCondition)
	}
	for _, fn := range functions.Items {
		if why := meta.FindStatusCondition(fn.Status.Conditions, functionsv1.MiddlewareUpToDateCondition); why != nil &&
			fn.Status.Middleware.Available != "" {
			add(knative.Kind, fn.ObjectMeta, why)
		}
	}
	slices.SortStableFunc(found, func(a, b behind) int { return cmp.Compare(a.Namespace, b.Namespace) })
	return found, nil
}

func (p *printer) printOutdated(found []behind) {
	if len(found) == 0 {
		p.notef("Nothing is outdated.")
		return
	}
	table := tabwriter.NewWriter(p.Out, 0, 0, 3, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "NAMESPACE\tKIND\tNAME\tREASON\tMESSAGE")
	for _, item := range found {
		fmt.Fprint(table, plain(fmt.Sprintf("%s\t%s\t%s\t%s\t%s\n", item.Namespace, item.Kind, item.Name, item.Reason, item.Message)))
	}
}
