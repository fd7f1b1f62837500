package buildlog_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/buildlog"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

func TestLog(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "buildlog")
}

// record writes text in pieces of step bytes, and gives the excerpt and the pod's log.
func record(text string, step, limit int, secrets ...string) (excerpt, lines string) {
	var values [][]byte
	for _, secret := range secrets {
		values = append(values, []byte(secret))
	}
	var out strings.Builder
	log := buildlog.New(&out, "a\nb", limit, values)
	for piece := range slices.Chunk([]byte(text), step) {
		_, _ = log.Write(piece)
	}
	log.Flush()
	return log.String(), out.String()
}

var longSecret = strings.Repeat("0123456789abcdefg", 20)

var _ = DescribeTable("a secret is masked wherever the writes fall",
	func(text, want string, secrets ...string) {
		for step := 1; step <= len(text); step++ {
			excerpt, _ := record(text, step, 1000, secrets...)
			Expect(excerpt).To(Equal(want))
		}
	},
	Entry("at the very end", "key=s3cret", "key=***", "s3cret"),
	Entry("saved with a newline", "s3cret@host\n", "***@host\n", "s3cret\r\n"),
	Entry("of several lines", "{\n   \"k\": 1\n}\n", "{\n   ***\n}\n", "{\r\n\t\"k\": 1\r\n}"),
	Entry("overlapping another", "<abcdef>", "<***>", "abcd", "cdef"),
	Entry("long", "<"+longSecret+">", "<***>", longSecret),
	Entry("unless it is blank", "a b\n", "a b\n", "", " \n"),
)

var _ = Describe("a log", func() {
	It("prefixes every line, however it ends", func() {
		_, lines := record("1\r\n2\r3\x00\xff\n\n4", 1, 100)
		Expect(lines).To(Equal("[a b] 1\n[a b] 2\n[a b] 3??\n[a b] \n[a b] 4\n"))
	})

	It("cuts long lines and the excerpt between characters", func() {
		text := strings.Repeat("語", 10_000)
		excerpt, lines := record(text, 1000, 200)
		Expect(excerpt).To(MatchRegexp(`^語{16}\n\[\.\.\. 29865 bytes cut.*\]\n語{29}$`))
		Expect(strings.NewReplacer("[a b] ", "", "\n", "").Replace(lines)).To(Equal(text))
		Expect(strings.Count(lines, "\n")).To(Equal(len(text)/buildlog.MaxLineBytes + 1))
	})
})

func FuzzLog(f *testing.F) {
	f.Add("a s3cret\n\xff\x00語", "s3cret", uint8(2), uint8(80))
	f.Fuzz(func(t *testing.T, text, secret string, step, limit uint8) {
		excerpt, lines := record(text, int(step)+1, int(limit)+1, secret)
		if len(excerpt) > int(limit)+1 || !utf8.ValidString(excerpt+lines) || strings.Contains(excerpt+lines, "\x00") {
			t.Fatalf("unclean: %q, %q", excerpt, lines)
		}
		if wholeExcerpt, wholeLines := record(text, len(text)+1, int(limit)+1, secret); wholeExcerpt != excerpt || wholeLines != lines {
			t.Fatalf("the result depends on the writes: %q, %q", lines, wholeLines)
		}
		if secret != "" && strings.Trim(secret, "cdefgrst0123456789") == "" && strings.Contains(lines, secret) {
			t.Fatalf("%q shows %q", lines, secret)
		}
	})
}

func BenchmarkLog(b *testing.B) {
	text := bytes.Repeat([]byte("added 12 packages, and audited 13 in 2s\n"), 1000)
	log := buildlog.New(io.Discard, "ns/pkg", 32<<10, [][]byte{[]byte("a-token"), []byte(longSecret)})
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, _ = log.Write(text)
	}
}

var _ = Describe("The whole log", func() {
	var log *buildlog.Log
	BeforeEach(func() {
		file, err := os.Create(filepath.Join(GinkgoT().TempDir(), "log"))
		Expect(err).NotTo(HaveOccurred())
		log = buildlog.New(io.Discard, "hello", 1000, [][]byte{[]byte("s3cret")})
		log.KeepIn(file)
		DeferCleanup(log.Close)
	})
	whole := func(text string) string {
		GinkgoHelper()
		Expect(io.WriteString(log, text)).To(Equal(len(text)))
		log.Flush()
		content, err := io.ReadAll(log.Whole())
		Expect(err).NotTo(HaveOccurred())
		return string(content)
	}

	It("has the middle that the excerpt lacks, masked", func() {
		filler := strings.Repeat("line\n", 1000)
		Expect(whole(filler + "key=s3cret\n" + filler)).To(Equal(filler + "key=***\n" + filler))
		Expect(log.IsCut()).To(BeTrue())
		Expect(log.String()).To(And(Satisfy(buildlog.HasCut), Not(ContainSubstring("key="))))
		Expect(buildlog.HasCut(filler)).To(BeFalse())
	})

	It("keeps the start and the end of one past its limit, and says how much is missing", func() {
		kept := whole(strings.Repeat(strings.Repeat("x", 1023)+"\n", protocol.MaxWholeLogBytes>>10) + strings.Repeat("y", 5000) + "end")
		end := kept[strings.LastIndex(kept, "\n")+1:]
		Expect(end).To(MatchRegexp(`^y{900}y*end$`))
		Expect(kept[protocol.MaxWholeLogBytes-2:]).
			To(Equal(fmt.Sprintf("x\n\n[... %d bytes cut, because only 32 MiB of a log are kept ...]\n%s", 5003-len(end), end)))
	})
})
