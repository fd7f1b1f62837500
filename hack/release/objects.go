package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// objects are the manifests that kustomize gave.
type objects []*unstructured.Unstructured

func parseObjects(stream []byte) (objects, error) {
	var all objects
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(stream)); ; {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(object); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		all = append(all, object)
	}
}

// take removes and returns the objects that match.
func (o *objects) take(matches func(*unstructured.Unstructured) bool) (taken objects) {
	*o = slices.DeleteFunc(*o, func(object *unstructured.Unstructured) bool {
		if matches(object) {
			taken = append(taken, object)
			return true
		}
		return false
	})
	return taken
}

func ofKind(kind string) func(*unstructured.Unstructured) bool {
	return func(object *unstructured.Unstructured) bool { return object.GetKind() == kind }
}

// typed refuses unknown fields, since a misspelt one would silently be missing from the bundle.
func typed[T any](all objects) ([]T, error) {
	converted := make([]T, len(all))
	for i, object := range all {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &converted[i], true); err != nil {
			return nil, fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return converted, nil
}

// takeOne removes and returns the only object of a kind.
func takeOne[T any](from *objects, kind string) (*T, error) {
	found, err := typed[T](from.take(ofKind(kind)))
	if err != nil {
		return nil, err
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("found %d objects of kind %s, and a bundle is made from one", len(found), kind)
	}
	return &found[0], nil
}
