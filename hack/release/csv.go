package main

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// takeCSV completes the ClusterServiceVersion, and takes from the objects all that became part of it.
func (p *project) takeCSV(pkg olmPackage, from *objects) (*olm.ClusterServiceVersion, error) {
	csv, err := takeOne[olm.ClusterServiceVersion](from, olm.ClusterServiceVersionKind)
	if err != nil {
		return nil, err
	}
	icon, err := p.icon()
	if err != nil {
		return nil, err
	}
	csv.Spec.Icon = []olm.Icon{icon}
	return csv, errors.Join(p.stamp(pkg, csv), takeInstallStrategy(csv, from), takeKinds(csv, from))
}

func (p *project) icon() (olm.Icon, error) {
	svg, err := p.read("config/manifests/icon.svg")
	return olm.Icon{Data: base64.StdEncoding.EncodeToString(svg), MediaType: "image/svg+xml"}, err
}

func (p *project) stamp(pkg olmPackage, csv *olm.ClusterServiceVersion) error {
	csv.Name = pkg.csvName(p.current.Version)
	metav1.SetMetaDataAnnotation(&csv.ObjectMeta, "containerImage", p.current.Image)
	csv.Annotations[olm.SkipRangeAnnotationKey] = p.current.skipRange()
	if p.current.Created != "" {
		csv.Annotations["createdAt"] = p.current.Created
	}
	// Our catalog has an edge for each channel. This one serves catalogs that are made from bundles alone.
	if earlier := p.earlier().in(p.current.Channels...); len(earlier) > 0 {
		csv.Spec.Replaces = pkg.csvName(earlier[len(earlier)-1].Version)
	}
	csv.Spec.RelatedImages = []olm.RelatedImage{{Name: "operator", Image: p.current.Image}}
	return csv.Spec.Version.UnmarshalJSON(fmt.Appendf(nil, "%q", p.current.Version))
}

// takeInstallStrategy leaves the Role and its binding as plain manifests. As `permissions` of the CSV, OLM would grant
// their rights in every namespace that the operator serves.
func takeInstallStrategy(csv *olm.ClusterServiceVersion, from *objects) error {
	deployment, err := takeOne[appsv1.Deployment](from, "Deployment")
	if err != nil {
		return err
	}
	account, err := takeOne[corev1.ServiceAccount](from, "ServiceAccount")
	if err != nil {
		return err
	}
	bindings, err := typed[rbacv1.ClusterRoleBinding](from.take(ofKind("ClusterRoleBinding")))
	if err != nil {
		return err
	}
	roles, err := typed[rbacv1.ClusterRole](from.take(func(object *unstructured.Unstructured) bool {
		return object.GetKind() == "ClusterRole" &&
			slices.ContainsFunc(bindings, func(binding rbacv1.ClusterRoleBinding) bool { return binding.RoleRef.Name == object.GetName() })
	}))
	if err != nil {
		return err
	}
	if len(roles) != len(bindings) {
		return errors.New("a ClusterRoleBinding names a role that is not in config/rbac, which a CSV cannot express")
	}
	permissions := olm.StrategyDeploymentPermissions{ServiceAccountName: account.Name}
	for _, role := range roles {
		permissions.Rules = append(permissions.Rules, role.Rules...)
	}
	csv.Spec.InstallStrategy = olm.NamedInstallStrategy{
		StrategyName: olm.InstallStrategyNameDeployment,
		StrategySpec: olm.StrategyDetailsDeployment{
			DeploymentSpecs:    []olm.StrategyDeploymentSpec{{Name: deployment.Name, Label: deployment.Labels, Spec: deployment.Spec}},
			ClusterPermissions: []olm.StrategyDeploymentPermissions{permissions},
		},
	}
	return nil
}

// takeKinds describes each CRD among the objects, and takes their samples.
func takeKinds(csv *olm.ClusterServiceVersion, from *objects) error {
	all := slices.Clone(*from)
	crds, err := typed[apiextensionsv1.CustomResourceDefinition](all.take(ofKind("CustomResourceDefinition")))
	if err != nil {
		return err
	}
	resources := map[string][]olm.APIResourceReference{}
	for _, declared := range csv.Spec.CustomResourceDefinitions.Owned {
		resources[declared.Name] = declared.Resources
	}
	var owned []olm.CRDDescription
	var samples objects
	for _, crd := range crds {
		for _, version := range crd.Spec.Versions {
			owned = append(owned, describeKind(&crd, version, resources[crd.Name]))
		}
		samples = append(samples, from.take(func(object *unstructured.Unstructured) bool {
			return object.GetKind() == crd.Spec.Names.Kind && strings.HasPrefix(object.GetAPIVersion(), crd.Spec.Group+"/")
		})...)
	}
	csv.Spec.CustomResourceDefinitions.Owned = owned
	examples, err := json.MarshalIndent(samples, "", "  ")
	csv.Annotations["alm-examples"] = string(examples)
	return err
}
