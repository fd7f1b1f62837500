package workload

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/digest"
)

// declared is all that an Environment says about its builder. Its JSON is hashed, so new fields must be omitempty.
type declared struct {
	Image           string            `json:"image"`
	Command         string            `json:"command,omitempty"`
	Container       *corev1.Container `json:"container,omitempty"`
	PodSpec         *corev1.PodSpec   `json:"podspec,omitempty"`
	PullSecret      string            `json:"pullSecret,omitempty"`
	ExternalNetwork bool              `json:"externalNetwork,omitempty"`
	Isolated        bool              `json:"isolated,omitempty"`
}

func declaredBy(env *fissionv1.Environment, isolated bool) (d *declared, err error) {
	spec := &env.Spec
	d = &declared{
		Image: strings.TrimSpace(spec.Builder.Image), Command: spec.Builder.Command, PullSecret: spec.ImagePullSecret,
		ExternalNetwork: spec.AllowAccessToExternalNetwork, Isolated: isolated,
	}
	if d.Container, err = decodeStrictly[corev1.Container](spec.Builder.Container); err != nil {
		return nil, fmt.Errorf("spec.builder.container: %w", err)
	}
	if d.PodSpec, err = decodeStrictly[corev1.PodSpec](spec.Builder.PodSpec); err != nil {
		return nil, fmt.Errorf("spec.builder.podspec: %w", err)
	}
	if d.Container != nil {
		for i, container := range cmp.Or(d.PodSpec, &corev1.PodSpec{}).Containers { // it is the builder under either name
			if container.Name == d.Container.Name && container.Name != "" && container.Image == "" {
				d.PodSpec.Containers[i].Name = BuilderContainer
			}
		}
		d.Container.Name = BuilderContainer
	}
	return d, nil
}

func decodeStrictly[T corev1.Container | corev1.PodSpec](raw *runtime.RawExtension) (*T, error) {
	if raw == nil || len(raw.Raw) == 0 {
		return nil, nil
	}
	var untyped any
	var value T
	err := yaml.Unmarshal(raw.Raw, &untyped)
	if err == nil {
		err = checkQuantities(untyped, "", "")
	}
	if err == nil {
		err = yaml.UnmarshalStrict(raw.Raw, &value)
	}
	if err != nil {
		for errors.Unwrap(err) != nil { // the outer layers only describe the YAML library
			err = errors.Unwrap(err)
		}
		return nil, err
	}
	return &value, nil
}

// LoadPatch reads the cluster-wide PodSpec patch. A missing file is no patch.
func LoadPatch(file string) (*corev1.PodSpec, error) {
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	patch, err := decodeStrictly[corev1.PodSpec](&runtime.RawExtension{Raw: content})
	if err != nil {
		return nil, fmt.Errorf("%s is not a PodSpec: %w", file, err)
	}
	return patch, nil
}

// variables is the part of the builder fingerprint beside the image. Nothing
// of the operator's goes in, so an upgrade leaves it alone, and nor does their order.
func (d *declared) variables() (string, error) {
	pod, err := new(Settings).mergedPod(d)
	if err != nil {
		return "", err
	}
	builder := pod.Containers[0]
	slices.SortFunc(builder.Env, func(a, b corev1.EnvVar) int { return strings.Compare(a.Name, b.Name) })
	return hashOf(struct {
		Env     []corev1.EnvVar        `json:"env,omitempty"`
		EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`
	}{builder.Env, builder.EnvFrom}), nil
}

// hashOf takes API types only, which always encode.
func hashOf[T any](value T) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return digest.Of(string(encoded))
}
