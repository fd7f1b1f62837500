package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

// Type is the kind of value that a setting's field on the BuilderManager takes.
type Type int

// The types. An Amount is a size or a time, written with a unit or as a bare number.
const (
	Text Type = iota
	Boolean
	Integer
	Amount
	List
)

// parser reads one kind of value.
type parser[T any] struct {
	fieldType Type
	parse     func(string) (T, error)
}

var (
	text       = parser[string]{Text, func(value string) (string, error) { return value, nil }}
	boolean    = parser[bool]{Boolean, spelling.Bool}
	size       = parser[int64]{Amount, spelling.Bytes}
	objectName = parser[string]{Text, spelling.ObjectName}
	hostRules  = parser[[]hostpolicy.Rule]{List, hostpolicy.ParseRules}

	// logSize is capped so that the log, escaped as JSON, fits into etcd beside a literal source.
	logSize = parser[int]{Amount, func(value string) (int, error) {
		size, err := spelling.Bytes(value)
		if err == nil && (size < 1<<10 || size > 128<<10) {
			err = fmt.Errorf("%q is not between 1Ki and 128Ki", value)
		}
		return int(size), err
	}}

	namespace = parser[string]{Text, func(value string) (string, error) {
		if len(validation.IsDNS1123Label(value)) > 0 {
			return value, fmt.Errorf("%q is not a namespace's name", value)
		}
		return value, nil
	}}

	httpURL = parser[string]{Text, func(value string) (string, error) {
		parsed, err := url.Parse(value)
		if err != nil || parsed.Host == "" || parsed.User != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return "", errors.New("must be an http or https URL with no user or password")
		}
		return strings.TrimRight(value, "/"), nil
	}}

	listenAddress = parser[string]{Text, func(value string) (string, error) {
		if _, _, err := net.SplitHostPort(value); err != nil {
			return "", fmt.Errorf(`%q is not an address such as ":8082"`, value)
		}
		return value, nil
	}}

	repositoryPrefix = parser[string]{Text, func(value string) (string, error) {
		prefix := strings.TrimRight(value, "/")
		if _, err := name.NewRepository(prefix + "/namespace/package"); err != nil || strings.Contains(prefix, "//") {
			return "", fmt.Errorf(`%q is not a registry's host and path, such as "registry.example.com/functions"`, value)
		}
		return prefix, nil
	}}
)

func atLeast(minimum int) parser[int] {
	return parser[int]{Integer, func(value string) (int, error) { return spelling.Count(value, minimum) }}
}

func duration(bareUnit time.Duration) parser[time.Duration] {
	return parser[time.Duration]{Amount, func(value string) (time.Duration, error) { return spelling.Duration(value, bareUnit) }}
}

func oneOf[T ~string](choices ...T) parser[T] {
	return parser[T]{Text, func(value string) (T, error) { return spelling.Choice(value, choices...) }}
}

func listOf(item parser[string]) parser[[]string] {
	return parser[[]string]{List, func(value string) ([]string, error) {
		items := spelling.List(value)
		for _, each := range items {
			if _, err := item.parse(each); err != nil {
				return nil, err
			}
		}
		return items, nil
	}}
}
