package command_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/command"
)

func TestCommand(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "command")
}

var _ = DescribeTable("Split gives the words",
	func(line string, want ...string) { Expect(command.Split(line)).To(Equal(want)) },
	func(line string, _ ...string) string { return line },
	Entry(nil, `./build.sh "two words"`, "./build.sh", "two words"),
	Entry(nil, "\ufeff  build \t-v\r\n", "build", "-v"),
	Entry(nil, `sh -c 'a && b | c > $D # e'`, "sh", "-c", "a && b | c > $D # e"),
	Entry(nil, "sh -c 'a\r\nb'", "sh", "-c", "a\nb"),
	Entry(nil, "a \\\n  b", "a", "b"),
	Entry(nil, `a b\ c "" '' "\$\"\n" \; x"y"'z'`, "a", "b c", "", "", `$"\n`, ";", "xyz"),
	Entry(nil, `time ! * #x ~ {} {a,b} a[1 ? X=1 if done }`, "time", "!", "*", "#x", "~", "{}", "{a,b}", "a[1", "?", "X=1", "if", "done", "}"),
	Entry(nil, "build\u00a0-v", "build", "-v"),
)

var _ = DescribeTable("Split refuses",
	func(line, advice string) {
		Expect(command.Split(line)).Error().To(MatchError(ContainSubstring(advice)))
	},
	func(line, _ string) string { return line[:min(len(line), 20)] + "." },
	Entry(nil, "a && b", "sh -c"), Entry(nil, "a | b", "sh -c"), Entry(nil, "a; b", "sh -c"), Entry(nil, "a &", "sh -c"),
	Entry(nil, "a > b", "sh -c"), Entry(nil, "a 2>&1", "sh -c"), Entry(nil, "(a)", "sh -c"), Entry(nil, "a #x; b", "sh -c"),
	Entry(nil, "a $(b)", "substitution"), Entry(nil, "a `b`", "substitution"), Entry(nil, `a $'b'`, "sh -c"),
	Entry(nil, "a $B", "variable"), Entry(nil, `a "${B}"`, "variable"), Entry(nil, "A=1 b", "(A=)"),
	Entry(nil, "a\nb", "several lines"), Entry(nil, "a\r\nb", "several lines"), Entry(nil, "a\rb", "several lines"),
	Entry(nil, "a 'b", "never closed"), Entry(nil, " \n", "no program"), Entry(nil, `"" a`, "no program"),
	Entry(nil, "a\x00", "not text"), Entry(nil, strings.Repeat("$(", 5000), "too long"),
)

var _ = It("Split leaves every short run of plain punctuation as written", func() {
	const plain = "a1 *#~{}![]?=+@%^,:-"
	for _, a := range plain {
		for _, b := range plain {
			for _, c := range plain {
				line := "./" + string([]rune{a, ' ', a, b, c}) + " end"
				Expect(command.Split(line)).To(Equal(strings.Fields(line)), line)
			}
		}
	}
})

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{`a "b c" 'd'`, "a # b", "a \\\n b", "a $(b) && c", "{ a[ ~ !"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		got, err := command.Split(line)
		if err == nil && (len(got) == 0 || got[0] == "") {
			t.Fatalf("%q gave no program", line)
		}
		plain := !strings.ContainsAny(line, "\"'\\;|&`$()<>\r\n\ufeff")
		if err == nil && plain && !slices.Equal(got, strings.Fields(line)) {
			t.Fatalf("%q gave %q, not its plain words", line, got)
		}
	})
}
