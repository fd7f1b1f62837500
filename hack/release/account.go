package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/yaml"
)

const (
	operatorNamespace = "builder-manager-system"
	// installerName and extensionName are the names in the samples of config/olm/v1.
	installerName = "builder-manager-installer"
	extensionName = "builder-manager"
)

// installerRights are what OLM v1, which acts as an account of the admin's choice, needs for one bundle.
type installerRights struct{ cluster, namespace []rbacv1.PolicyRule }

// managerRole gives the name of the ClusterRole and binding that OLM v1 makes from the CSV. It changes with the manager's rights.
func managerRole(csv *olm.ClusterServiceVersion) (string, error) {
	const longestName = 63
	permissions := csv.Spec.InstallStrategy.StrategySpec.ClusterPermissions[0]
	encoded, err := json.Marshal(permissions)
	sum := sha256.Sum224(append(encoded, '\n'))
	suffix := "-" + new(big.Int).SetBytes(sum[:]).Text(36)
	return fmt.Sprintf("%.*s%s", longestName-len(suffix), csv.Name+"-"+permissions.ServiceAccountName, suffix), err
}

// account gives the ServiceAccount that may install the bundle, and nothing else.
// managerRoles are those of every release, because an upgrade deletes the one that it replaces.
func account(csv *olm.ClusterServiceVersion, rest objects, managerRoles []string) ([]byte, error) {
	rights, err := rightsFor(csv, rest, slices.Compact(slices.Sorted(slices.Values(managerRoles))))
	if err != nil {
		return nil, err
	}
	global, local := metav1.ObjectMeta{Name: installerName}, metav1.ObjectMeta{Name: installerName, Namespace: operatorNamespace}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: installerName, Namespace: operatorNamespace}}
	rbac := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
	}
	role := func(kind string) rbacv1.RoleRef {
		return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: installerName}
	}

	text := fmt.Appendf(nil, generatedHeader+"# The account as which OLM v1 installs %s.\n", "bundle", csv.Name)
	for _, object := range []runtime.Object{
		&corev1.ServiceAccount{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: rbacv1.ServiceAccountKind}, ObjectMeta: local},
		&rbacv1.ClusterRole{TypeMeta: rbac("ClusterRole"), ObjectMeta: global, Rules: rights.cluster},
		&rbacv1.ClusterRoleBinding{TypeMeta: rbac("ClusterRoleBinding"), ObjectMeta: global, Subjects: subjects, RoleRef: role("ClusterRole")},
		&rbacv1.Role{TypeMeta: rbac("Role"), ObjectMeta: local, Rules: rights.namespace},
		&rbacv1.RoleBinding{TypeMeta: rbac("RoleBinding"), ObjectMeta: local, Subjects: subjects, RoleRef: role("Role")},
	} {
		document, err := yaml.Marshal(object)
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "---\n%s", document)
	}
	return text, nil
}

func rightsFor(csv *olm.ClusterServiceVersion, rest objects, managerRoles []string) (installerRights, error) {
	names := map[string][]string{}
	for _, object := range rest {
		names[object.GetKind()] = append(names[object.GetKind()], object.GetName())
	}
	strategy := csv.Spec.InstallStrategy.StrategySpec
	rights := installerRights{
		cluster: slices.Concat(
			[]rbacv1.PolicyRule{{
				APIGroups: []string{"olm.operatorframework.io"}, Resources: []string{"clusterextensions/finalizers"},
				ResourceNames: []string{extensionName}, Verbs: []string{"update"},
			}},
			toManage(apiextensionsv1.GroupName, "customresourcedefinitions", names["CustomResourceDefinition"]...),
			toManage(rbacv1.GroupName, "clusterroles", slices.Concat(names["ClusterRole"], managerRoles)...),
			toManage(rbacv1.GroupName, "clusterrolebindings", managerRoles...),
		),
		namespace: slices.Concat(
			toManage(appsv1.GroupName, "deployments", strategy.DeploymentSpecs[0].Name),
			toManage(corev1.GroupName, "serviceaccounts", strategy.ClusterPermissions[0].ServiceAccountName),
			toManage(corev1.GroupName, "services", names["Service"]...),
			toManage(rbacv1.GroupName, "roles", names["Role"]...), toManage(rbacv1.GroupName, "rolebindings", names["RoleBinding"]...),
		),
	}

	// Kubernetes lets an account grant only the rights that it has itself.
	rest = slices.Clone(rest)
	clusterRoles, clusterErr := typed[rbacv1.ClusterRole](rest.take(ofKind("ClusterRole")))
	roles, err := typed[rbacv1.Role](rest.take(ofKind("Role")))
	rights.cluster = withRules(rights.cluster, strategy.ClusterPermissions[0].Rules)
	for _, role := range clusterRoles {
		rights.cluster = withRules(rights.cluster, role.Rules)
	}
	for _, role := range roles {
		rights.namespace = withRules(rights.namespace, role.Rules)
	}
	return rights, errors.Join(clusterErr, err)
}

// toManage limits by name the verbs that RBAC can limit so.
func toManage(group, resource string, names ...string) []rbacv1.PolicyRule {
	rule := rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: []string{"create", "list", "watch"}}
	named := rule
	named.Verbs, named.ResourceNames = []string{"get", "update", "patch", "delete"}, names
	return []rbacv1.PolicyRule{rule, named}
}

// withRules adds those that are not yet covered.
func withRules(rules, more []rbacv1.PolicyRule) []rbacv1.PolicyRule {
	for _, rule := range more {
		if covered, _ := validation.Covers(rules, []rbacv1.PolicyRule{rule}); !covered {
			rules = append(rules, rule)
		}
	}
	return rules
}
