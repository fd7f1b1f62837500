package options_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// ours takes names and values in turn. The names are written out, since users' manifests hold them.
func ours(pairs ...string) map[string]string {
	annotations := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		annotations["buildermgr.dev/"+pairs[i]] = pairs[i+1]
	}
	return annotations
}

var _ = Describe("a Package's annotations", func() {
	DescribeTable("are read",
		func(name, value, field string, want OmegaMatcher) {
			o := options.OfPackage(ours(name, value))
			Expect(o).To(HaveField(field, want))
			Expect(o.Problems.Condition()).To(BeNil())
		},
		EntryDescription("%[1]s: %[2]q"),
		Entry(nil, "build-timeout", "45 min", "BuildTimeout", Equal(45*time.Minute)),
		Entry(nil, "build-timeout", "90", "BuildTimeout", Equal(90*time.Second)),
		Entry(nil, "build-timeout", ` "" `, "BuildTimeout", BeZero()),
		Entry(nil, "isolation", "Pod\n", "Isolated", BeTrue()),
		Entry(nil, "isolation", "shared", "Isolated", BeFalse()),
		Entry(nil, "keep-serving", "Yes", "KeepServing", HaveValue(BeTrue())),
		Entry(nil, "auto-update", "off", "AutoUpdate", HaveValue(BeFalse())),
		Entry(nil, "rebuild", " '2026-01-02' ", "Rebuild", Equal("2026-01-02")),
		Entry(nil, "rebuild", "false", "Rebuild", BeEmpty()),
		Entry(nil, "cancel", "true", "Cancel", Equal("true")),
		Entry(nil, "cancel", "false", "Cancel", BeEmpty()),
		Entry(nil, "source-root", `.\src\my app\`, "SourceRoot", Equal("src/my app")),
		Entry(nil, "source-root", "/src//app/", "SourceRoot", Equal("src/app")),
		Entry(nil, "source-root", "./", "SourceRoot", BeEmpty()),
		Entry(nil, "source-root", "Auto", "SourceRoot", Equal("auto")),
		Entry(nil, "source-root", "auto/", "SourceRoot", Equal("./auto")),
		Entry(nil, "build-env", "Secret/npm, cm/flags", "Inputs", Equal([]options.Input{{Secret: true, Name: "npm"}, {Name: "flags"}})),
		Entry(nil, "build-env", "configmap/flags", "Isolated", BeTrue()),
		Entry(nil, "build-files", "- secret/maven:~/.m2/\n- configmaps/rc:$HOME\n- cm/a:AUTO", "Inputs", Equal([]options.Input{
			{Secret: true, Name: "maven", AsFiles: true, Folder: ".m2"}, {Name: "rc", AsFiles: true}, {Name: "a", AsFiles: true, Folder: "AUTO"},
		})),
	)

	DescribeTable("are named when they cannot be read",
		func(name, value, advice string) {
			condition := options.OfPackage(ours(name, value)).Problems.Condition()
			Expect(condition).To(HaveField("Reason", "InvalidAnnotation"))
			Expect(condition.Message).To(And(HavePrefix("annotation buildermgr.dev/"+name+": "), ContainSubstring(advice)))
		},
		EntryDescription("%[1]s: %.30[2]q"),
		Entry(nil, "build-timeout", "soon", `"soon" is not a time`),
		Entry(nil, "isolation", "vm", `"vm" is not one of`),
		Entry(nil, "keep-serving", "maybe", `"maybe" is neither`),
		Entry(nil, "auto-update", "weekly", `"weekly" is neither`),
		Entry(nil, "source-root", `a\..\..`, "not a folder that stays inside"),
		Entry(nil, "build-env", "npm", `"npm" is neither "secret/NAME"`),
		Entry(nil, "build-env", "secret/other/npm", `"secret/other/npm" is neither`),
		Entry(nil, "build-env", "secret/npm:folder", `"secret/npm:folder" is neither`),
		Entry(nil, "build-env", strings.Repeat("secret/a,", 17), "at most 16"),
		Entry(nil, "build-files", "secret/npm:/etc", "below the home directory"),
		Entry(nil, "build-files", "secret/npm:~/..", "not a folder that stays inside"),
		Entry(nil, "registry-secret", "My Secret", `"My Secret" is not`),
	)

	It("names ours that do not apply, and leaves those of others alone", func() {
		o := options.OfPackage(map[string]string{"buildermgr.dev/security": "image", "BuilderMgr.dev/rebuild": "1", "example.com/rebuild": "1"})
		Expect(o.Rebuild).To(BeEmpty())
		Expect(o.Problems.Condition()).To(And(HaveField("Reason", "UnknownAnnotation"), HaveField("Message",
			"BuilderMgr.dev/rebuild is not an annotation of a Package, and has no effect (did you mean buildermgr.dev/rebuild?); "+
				"buildermgr.dev/security is not an annotation of a Package, and has no effect")))
	})

	It("names ten problems, the invalid ones first", func() {
		annotations := ours("isolation", "vm")
		for i := range 12 {
			annotations[fmt.Sprint("buildermgr.dev/a", i)] = ""
		}
		Expect(options.OfPackage(annotations).Problems.Condition().Message).
			To(And(HavePrefix("annotation buildermgr.dev/isolation"), HaveSuffix("; and 3 more")))
	})

	It("win over the Environment's, except that they cannot lift its isolation", func() {
		env := options.OfEnvironment(ours("build-timeout", "1h", "isolation", "pod", "auto-update", "false"))
		Expect(options.OfPackage(nil).Under(env).Shared).
			To(Equal(options.Shared{BuildTimeout: time.Hour, Isolated: true, AutoUpdate: new(false)}))
		Expect(options.OfPackage(ours("build-timeout", "1m", "isolation", "shared", "auto-update", "true")).Under(env).Shared).
			To(Equal(options.Shared{BuildTimeout: time.Minute, Isolated: true, AutoUpdate: new(true)}))
	})
})

var _ = It("reads an Environment's security", func() {
	Expect(options.OfEnvironment(nil).Security).To(Equal(options.SecurityAuto))
	Expect(options.OfEnvironment(ours("security", "Restricted")).Security).To(Equal(options.SecurityRestricted))
	Expect(options.OfEnvironment(ours("security", "root")).Problems.Invalid).
		To(ConsistOf(`annotation buildermgr.dev/security: "root" is not one of ["auto" "restricted" "image"]`))
})

func FuzzAnnotations(f *testing.F) {
	for _, seed := range []string{"secret/a:~/.m2, cm/b", `..\x`, "auto", "1h", "pod"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		g := NewWithT(t)
		staysInside := Satisfy(func(folder string) bool { return folder == "" || filepath.IsLocal(folder) })
		for _, name := range []string{
			"source-root", "build-env", "build-files", "build-timeout", "isolation", "rebuild", "commit", "registry-secret", "security",
			"rollback", "work-dir", "ref",
		} {
			o := options.OfPackage(ours(name, value)).Under(options.OfEnvironment(ours(name, value)))
			g.Expect([]string{o.SourceRoot, o.WorkDir}).To(HaveEach(staysInside))
			g.Expect(len(o.Inputs)).To(BeNumerically("<=", 16))
			for _, input := range o.Inputs {
				g.Expect(o.Isolated).To(BeTrue())
				g.Expect(input.Folder).To(staysInside)
				g.Expect(input.Name).To(MatchRegexp(`^[a-z0-9][a-z0-9.-]*$`))
			}
			if condition := o.Problems.Condition(); condition != nil {
				g.Expect(len(condition.Message)).To(BeNumerically("<", 2048), "a message may not grow with the value")
			}
		}
	})
}
