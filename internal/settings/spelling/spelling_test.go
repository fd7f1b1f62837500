package spelling_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

// reads tries each spelling bare, and as editors and templates leave it.
func reads[T any](parse func(string) (T, error), want T, spellings ...string) {
	It(fmt.Sprintf("reads %q as %v", spellings, want), func() {
		for _, value := range spellings {
			for _, wrapping := range []string{"%s", " %s\r\n", `"%s"`, "' %s '\n", "\ufeff%s", "\u00a0%s\t"} {
				Expect(parse(fmt.Sprintf(wrapping, value))).To(Equal(want), wrapping, value)
			}
		}
	})
}

func refuses[T any](parse func(string) (T, error), advice string, values ...string) {
	It(fmt.Sprintf("refuses and quotes %q", values), func() {
		for _, value := range values {
			Expect(parse(value)).Error().To(MatchError(And(HavePrefix(strconv.Quote(value)), ContainSubstring(advice))), value)
		}
		Expect(parse(strings.Repeat("x", 1<<16))).Error().To(MatchError(MatchRegexp(`^"x{80}" `)))
	})
}

func seconds(value string) (time.Duration, error) { return spelling.Duration(value, time.Second) }

var _ = Describe("Bool", func() {
	reads(spelling.Bool, true, "true", "True", "TRUE", "yes", "Y", "on", "1", "enabled")
	reads(spelling.Bool, false, "false", "False", "no", "N", "OFF", "0", "disabled")
	refuses(spelling.Bool, `"true"`, "", "ture", "2", `"true`, "true false")
})

var _ = Describe("Choice", func() {
	policy := func(value string) (string, error) { return spelling.Choice(value, "Always", "IfNotPresent") }
	reads(policy, "IfNotPresent", "IfNotPresent", "ifnotpresent")
	refuses(policy, `["Always" "IfNotPresent"]`, "", "If")
})

var _ = Describe("Count", func() {
	positive := func(value string) (int, error) { return spelling.Count(value, 1) }
	reads(positive, 10, "10", "010", "+10")
	reads(positive, 1, "1")
	refuses(positive, "at least 1", "0", "-1", "1.5", "1,000", "ten", "99999999999999999999")
})

var _ = Describe("Bytes", func() {
	reads(spelling.Bytes, 2<<30, "2Gi", "2GiB", "2 GiB", "2gi", "2gib", "2048Mi", "2147483648")
	reads(spelling.Bytes, 2_000_000_000, "2G", "2GB", "2 gb", "2000MB", "2000mb")
	reads(spelling.Bytes, 64_000, "64k", "64K", "64kB", "64 KB", "64000B")
	reads(spelling.Bytes, 3<<29, "1.5Gi")
	refuses(spelling.Bytes, `"512Mi"`, "", "0", "-1Mi", "512m", "2000m", "0.5", "1,5Gi", "big", "10E", "1e30")
})

var _ = Describe("Duration", func() {
	reads(seconds, 90*time.Minute, "90m", "1h30m", "1h 30m", "1.5h", "90 min", "1 hour, 30 minutes", "PT1H30M", "5400", "5400S")
	reads(seconds, 500*time.Millisecond, "500ms", ".5s")
	reads(seconds, 365*24*time.Hour, "365d", "365 days")
	reads(func(value string) (time.Duration, error) { return spelling.Duration(value, time.Minute) }, time.Hour, "60", "3600s")
	refuses(seconds, `"90s"`, "", "0", "0s", "-5m", "1:30", "1h30", "5 weeks", "366d", "99999999999999999999h", "0.1ms")
})

var _ = Describe("List", func() {
	list := func(value string) ([]string, error) { return spelling.List(value), nil }
	reads(list, []string{"a", "b-c"}, "a,b-c", "a, b-c,", "a b-c", "a;b-c", "a\r\nb-c", `["a", "b-c"]`, "[a, b-c]", "- a\n- b-c")
})

// FuzzValues wants whatever is accepted to be in range, and to read back from its own plain spelling.
func FuzzValues(f *testing.F) {
	for _, seed := range []string{"yes", "'1h 30m'", "PT10M", "1.5 GiB", "2e9", `["a", b]`, "\ufeff12"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		g := NewWithT(t)
		g.Expect(value).To(ContainSubstring(spelling.Clean(value)))
		if yes, err := spelling.Bool(value); err == nil {
			g.Expect(spelling.Bool(strconv.FormatBool(yes))).To(Equal(yes))
		}
		if count, err := spelling.Count(value, 1); err == nil {
			g.Expect(count).To(BeNumerically(">=", 1))
		}
		if size, err := spelling.Bytes(value); err == nil {
			g.Expect(size).To(BeNumerically(">", 0))
			g.Expect(spelling.Bytes(strconv.FormatInt(size, 10))).To(Equal(size))
		}
		if duration, err := seconds(value); err == nil {
			g.Expect(duration).To(And(BeNumerically(">=", time.Millisecond), BeNumerically("<=", 365*24*time.Hour)))
			g.Expect(seconds(duration.String())).To(BeNumerically("~", duration, time.Microsecond))
		}
		items := spelling.List(value)
		g.Expect(strings.Join(items, ",")).NotTo(MatchRegexp(`[\s;"']|,,`))
	})
}
