//go:build e2e

package install

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// ruledValues are those that a rule or a pattern of Fission's demands, by the end of the field's path.
var ruledValues = map[string]any{
	".hostNetwork": false, ".hostPID": false, ".hostIPC": false, ".privileged": false, ".allowPrivilegeEscalation": false,
	".serviceAccount": "", ".serviceAccountName": "", ".capabilities.add[]": "NET_BIND_SERVICE",
	".checksum.type": "sha256", ".oci.digest": "sha256:" + strings.Repeat("a", 64), ".environment.namespace": "",
	"spec.version": 3,
}

// everyField gives a JSON value in which every field of the schema is set.
func everyField(path string, schema apiextensionsv1.JSONSchemaProps) any {
	GinkgoHelper()
	for suffix, value := range ruledValues {
		if strings.HasSuffix(path, suffix) {
			return value
		}
	}
	switch {
	case strings.HasSuffix(path, ".image") && schema.Type == "string":
		return busybox
	case len(schema.Enum) > 0:
		var last any
		Expect(json.Unmarshal(schema.Enum[len(schema.Enum)-1].Raw, &last)).To(Succeed())
		return last
	case schema.Type == "array":
		return []any{everyField(path+"[]", *schema.Items.Schema)}
	case schema.Type == "object":
		fields := map[string]any{}
		for name, property := range schema.Properties {
			fields[name] = everyField(path+"."+name, property)
		}
		if others := schema.AdditionalProperties; others != nil {
			fields["key"] = everyField(path+".key", *others.Schema)
		}
		return fields
	}
	return scalar(schema)
}

func scalar(schema apiextensionsv1.JSONSchemaProps) any {
	switch {
	case schema.Type == "boolean":
		return true
	case schema.Type == "integer" || schema.XIntOrString:
		return 1
	case schema.Format == "date-time":
		return "2020-01-02T03:04:05Z"
	}
	return "text" // which is base64 too
}
