package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

const (
	widget = "urn:alm:descriptor:com.tectonic.ui:"
	// descriptorDepth reaches storage.mode, and stops short of the insides of pod specs.
	descriptorDepth = 2
)

// field is a place in a spec or a status.
type field struct {
	path   string
	schema apiextensionsv1.JSONSchemaProps
}

// describeKind derives all that a console shows of a kind from its CRD, so that the two cannot disagree.
func describeKind(crd *apiextensionsv1.CustomResourceDefinition, version apiextensionsv1.CustomResourceDefinitionVersion,
	resources []olm.APIResourceReference,
) olm.CRDDescription {
	schema := version.Schema.OpenAPIV3Schema
	kind := olm.CRDDescription{
		Name: crd.Name, Version: version.Name, Kind: crd.Spec.Names.Kind, Resources: resources,
		DisplayName: displayName(crd.Spec.Names.Kind), Description: oneLine(schema.Description),
	}
	for _, f := range fieldsOf("", schema.Properties["spec"], descriptorDepth) {
		kind.SpecDescriptors = append(kind.SpecDescriptors, olm.SpecDescriptor{
			Path: f.path, DisplayName: displayName(f.name()), Description: oneLine(f.schema.Description), XDescriptors: f.inputs(),
		})
	}
	for _, f := range fieldsOf("", schema.Properties["status"], descriptorDepth) {
		kind.StatusDescriptors = append(kind.StatusDescriptors, olm.StatusDescriptor{
			Path: f.path, DisplayName: displayName(f.name()), Description: oneLine(f.schema.Description), XDescriptors: f.outputs(),
		})
	}
	return kind
}

func fieldsOf(prefix string, schema apiextensionsv1.JSONSchemaProps, depth int) (fields []field) {
	if depth == 0 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		fields = append(fields, field{prefix + name, schema.Properties[name]})
		fields = append(fields, fieldsOf(prefix+name+".", schema.Properties[name], depth-1)...)
	}
	return fields
}

func (f field) name() string { return f.path[strings.LastIndex(f.path, ".")+1:] }

func (f field) inputs() (widgets []string) {
	for _, choice := range f.schema.Enum {
		var text string
		if json.Unmarshal(choice.Raw, &text) == nil && text != "" {
			widgets = append(widgets, widget+"select:"+text)
		}
	}
	switch {
	case len(widgets) > 0:
		return widgets
	case f.name() == "storageClassName":
		return []string{"urn:alm:descriptor:io.kubernetes:StorageClass"}
	case f.schema.Type == "boolean":
		return []string{widget + "booleanSwitch"}
	case f.schema.Type == "integer":
		return []string{widget + "number"}
	case f.schema.Type == "string" || f.schema.XIntOrString:
		return []string{widget + "text"}
	}
	return nil
}

func (f field) outputs() []string {
	switch {
	case f.path == "conditions":
		return []string{"urn:alm:descriptor:io.kubernetes.conditions"}
	case f.path == "buildstatus" || f.path == "result":
		return []string{"urn:alm:descriptor:io.kubernetes.phase"}
	case f.schema.Type == "string" || f.schema.Type == "integer":
		return []string{"urn:alm:descriptor:text"}
	}
	return nil
}

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// spelledOut holds the names whose case does not show their words.
	spelledOut = map[string]string{
		"buildcmd": "Build Command", "buildlog": "Build Log", "buildstatus": "Build Status", "imagepullsecret": "Image Pull Secret",
		"keeparchive": "Keep Archive", "oci": "OCI", "podspec": "Pod Spec", "poolsize": "Pool Size", "semver": "Version Range", "url": "URL",
	}
)

func displayName(name string) string {
	return cmp.Or(spelledOut[name], strings.ToUpper(name[:1])+wordStart.ReplaceAllString(name, "$1 $2")[1:])
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
