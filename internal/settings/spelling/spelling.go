// Package spelling reads settings the way people write them in annotations and variables.
package spelling

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Clean removes the white space, byte order mark and quotes that editors and templates leave around a value.
func Clean(value string) string {
	value = strings.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
	for _, quote := range []string{`"`, `'`} {
		if len(value) >= 2 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			return strings.TrimSpace(value[1 : len(value)-1])
		}
	}
	return value
}

// Bool reads a yes or a no.
func Bool(value string) (bool, error) {
	switch strings.ToLower(Clean(value)) {
	case "true", "t", "yes", "y", "on", "1", "enabled":
		return true, nil
	case "false", "f", "no", "n", "off", "0", "disabled":
		return false, nil
	}
	return false, fmt.Errorf(`%.80q is neither "true" nor "false"`, value)
}

// Choice returns the one of the choices that the value spells, in any case.
func Choice[T ~string](value string, choices ...T) (T, error) {
	index := slices.IndexFunc(choices, func(choice T) bool { return strings.EqualFold(string(choice), Clean(value)) })
	if index < 0 {
		return "", fmt.Errorf("%.80q is not one of %q", value, choices)
	}
	return choices[index], nil
}

// List splits on commas, semicolons and white space, and accepts a JSON or YAML list.
func List(value string) []string {
	items := strings.FieldsFunc(Clean(value), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;[]"'`, r) })
	return slices.DeleteFunc(items, func(item string) bool { return item == "-" })
}

// ObjectName reads the name of a Kubernetes object.
func ObjectName(value string) (string, error) {
	if len(validation.IsDNS1123Subdomain(Clean(value))) > 0 {
		return "", fmt.Errorf("%.80q is not an object's name", value)
	}
	return Clean(value), nil
}

// Count reads a whole number of at least minimum.
func Count(value string, minimum int) (int, error) {
	count, err := strconv.Atoi(Clean(value))
	if err != nil || count < minimum {
		return 0, fmt.Errorf("%.80q is not a whole number of at least %d", value, minimum)
	}
	return count, nil
}

var size = regexp.MustCompile(`^(?i)(\d{1,15}(?:\.\d{1,6})?)\s*(?:([kmgt])(i?))?b?$`)

// Bytes reads a positive size such as "512Mi", "2 GiB", "1gb" or "1000000".
func Bytes(value string) (int64, error) {
	const largest = 1 << 50
	// "512m" is half a byte to Kubernetes and 512 MiB to Docker, so it is refused.
	if parts := size.FindStringSubmatch(Clean(value)); parts != nil && !strings.HasSuffix(parts[0], "m") {
		unit := strings.ToUpper(parts[2]) + strings.ToLower(parts[3])
		if unit == "K" {
			unit = "k"
		}
		quantity, err := resource.ParseQuantity(parts[1] + unit)
		if err == nil && quantity.Sign() > 0 && quantity.CmpInt64(largest) <= 0 && quantity.CmpInt64(quantity.Value()) == 0 {
			return quantity.Value(), nil
		}
	}
	return 0, fmt.Errorf(`%.80q is not a size such as "512Mi" or "2Gi"`, value)
}

var (
	durationTerm  = regexp.MustCompile(`^(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)[\s,]*`)
	durationUnits = map[time.Duration][]string{
		time.Millisecond: {"ms"},
		time.Second:      {"s", "sec", "secs", "second", "seconds"},
		time.Minute:      {"m", "min", "mins", "minute", "minutes"},
		time.Hour:        {"h", "hr", "hrs", "hour", "hours"},
		24 * time.Hour:   {"d", "day", "days"},
	}
)

// longestDuration keeps sums of durations far from overflow.
const longestDuration = 365 * 24 * time.Hour

// Duration reads a positive time such as "90s", "1h30m", "45 min" or "PT10M". A bare number counts bareUnit.
func Duration(value string, bareUnit time.Duration) (time.Duration, error) {
	text := strings.ToLower(Clean(value))
	total := math.NaN()
	if count, err := strconv.ParseUint(text, 10, 32); err == nil {
		total = float64(count) * float64(bareUnit)
	} else if sum, ok := sumTerms(strings.TrimPrefix(text, "pt")); ok {
		total = sum
	}
	if !(total >= float64(time.Millisecond) && total <= float64(longestDuration)) {
		return 0, fmt.Errorf(`%.80q is not a time between 1ms and 365d, such as "90s", "45m" or "1h30m"`, value)
	}
	return time.Duration(math.Round(total)), nil
}

func sumTerms(text string) (nanoseconds float64, ok bool) {
	for text != "" {
		term := durationTerm.FindStringSubmatch(text)
		if term == nil {
			return 0, false
		}
		count, err := strconv.ParseFloat(term[1], 64)
		unit := unitNamed(term[2])
		if err != nil || unit == 0 {
			return 0, false
		}
		nanoseconds += count * float64(unit)
		text = text[len(term[0]):]
	}
	return nanoseconds, true
}

func unitNamed(name string) time.Duration {
	for unit, names := range durationUnits {
		if slices.Contains(names, name) {
			return unit
		}
	}
	return 0
}
