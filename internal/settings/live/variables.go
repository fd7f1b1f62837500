package live

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

const fieldPrefix = "spec.settings."

// fromFields spells each field that is set as its variable would be.
func fromFields(spec v1alpha1.Settings) (variables, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&spec)
	if err != nil {
		return nil, err
	}
	spelled := variables{}
	for _, setting := range config.Table() {
		field, isSet := fields[setting.Field]
		if !isSet {
			continue
		}
		value := fmt.Sprint(field)
		if items, isList, _ := unstructured.NestedStringSlice(fields, setting.Field); isList {
			value = strings.Join(items, ",")
		}
		switch value = strings.TrimSpace(value); {
		case strings.ContainsRune(value, 0):
			return nil, fmt.Errorf("%s%s: has a NUL character", fieldPrefix, setting.Field)
		case setting.Secret && strings.Contains(value, "@"):
			return nil, fmt.Errorf("%s%s: has a login, which anyone who reads the BuilderManager can see; move it to the key %s of the Secret %s",
				fieldPrefix, setting.Field, setting.Variable, SecretName)
		case value != "":
			spelled[setting.Variable] = value
		}
	}
	return spelled, nil
}

// SecretKeys lists the variables that the Secret may hold.
func SecretKeys() (keys []string) {
	for _, setting := range config.Table() {
		if setting.Secret {
			keys = append(keys, setting.Variable)
		}
	}
	return keys
}

// fromSecret drops the line end with which an editor saves a file.
func fromSecret(secret *corev1.Secret) (taken variables, ignored []string) {
	taken = variables{}
	for key, value := range secret.Data {
		if slices.Contains(SecretKeys(), key) && !slices.Contains(value, 0) {
			taken[key] = strings.TrimRight(string(value), "\r\n")
		} else {
			ignored = append(ignored, key)
		}
	}
	slices.Sort(ignored)
	return taken, ignored
}

var variableName = regexp.MustCompile(`\b[A-Z][A-Z_]+\b`)

// namingFields rewords an error of config.Load for an admin who wrote fields, not variables.
func namingFields(err error) error {
	table := config.Table()
	message := variableName.ReplaceAllStringFunc(err.Error(), func(name string) string {
		if i := slices.IndexFunc(table, func(setting config.Setting) bool { return setting.Variable == name && setting.Field != "" }); i >= 0 {
			return fieldPrefix + table[i].Field
		}
		return name
	})
	return errors.New(strings.ReplaceAll(message, "\n", "; "))
}
