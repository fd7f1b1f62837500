package workload

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{3,}`)

// checkQuantities looks at a pod spec before it is decoded. Parsing a quantity
// such as "1e-9999999" takes minutes, and no CRD rule stands in its way.
func checkQuantities(node any, parent, key string) error {
	const longest = 64
	switch value := node.(type) {
	case map[string]any:
		for name, child := range value {
			if err := checkQuantities(child, key, name); err != nil {
				return err
			}
		}
	case []any:
		for _, child := range value {
			if err := checkQuantities(child, parent, key); err != nil {
				return err
			}
		}
	case string:
		isQuantity := isOneOf(parent, "limits", "requests", "overhead") || isOneOf(key, "sizeLimit", "divisor")
		if isQuantity && (len(value) > longest || hugeExponent.MatchString(value)) {
			return fmt.Errorf("the quantity %.40q of %.80s is out of range", value, key)
		}
	}
	return nil
}

// isOneOf folds case as the JSON decoder does.
func isOneOf(key string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
}
