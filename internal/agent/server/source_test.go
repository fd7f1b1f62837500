package server_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/server"
)

// tarGzOf holds a build.sh that runs body, and a link to target.
func tarGzOf(body, target string) []byte {
	var buffer bytes.Buffer
	compressor := gzip.NewWriter(&buffer)
	writer := tar.NewWriter(compressor)
	text := "#!/bin/sh\n" + body + writeOutput
	Expect(writer.WriteHeader(&tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: target})).To(Succeed())
	Expect(writer.WriteHeader(&tar.Header{Name: "build.sh", Mode: 0o755, Size: int64(len(text))})).To(Succeed())
	must(io.WriteString(writer, text))
	Expect(writer.Close()).To(Succeed())
	Expect(compressor.Close()).To(Succeed())
	return buffer.Bytes()
}

var _ = Describe("the source", func() {
	var p *pod
	BeforeEach(func() { p = startPod(server.Options{}) })

	It("may be a tar.gz, whose link stays a link", func() {
		Expect(p.build(request("./build.sh"), tarGzOf("readlink link", "build.sh"))).To(And(haveArtifact(), HaveField("Log", "build.sh\n")))
	})

	It("may be a single file, and the output may be kept as it is", func() {
		req := request(`sh -c 'pwd; cp $SRC_PKG $DEPLOY_PKG'`)
		req.KeepArchive = true
		Expect(p.build(req, []byte("print(1)\n")).Log).To(Equal(p.dir + "\n"))
		Expect(string(p.artifact())).To(Equal("print(1)\n"))
	})

	Describe("inside one folder", func() {
		wrapped := files{"app-main/build.sh": "#!/bin/sh\nls $SRC_PKG" + writeOutput, "__MACOSX/app-main/._build.sh": "\x00\x05\x16\x07"}

		It("builds there when the folder has the script", func() {
			status := p.build(request("./build.sh"), zipOf(wrapped))
			Expect(status).To(haveArtifact())
			Expect(status.Log).To(And(ContainSubstring(`building inside "app-main"`), HaveSuffix("\nbuild.sh\n")))
		})

		It("otherwise names the folder and the option that strips it", func() {
			req := request("sh build.sh")
			status := p.build(req, zipOf(wrapped))
			Expect(status).To(failWith(protocol.CommandFailed, `"app-main"`, "buildermgr.dev/source-root: auto"))
			Expect(status.Log).To(ContainSubstring("buildermgr.dev/source-root: auto"))
			req.Source.Root = protocol.RootAuto
			Expect(p.build(req, zipOf(wrapped))).To(haveArtifact())
		})
	})

	It("is refused by name when it leads out or is a bomb", func() {
		req := request("./build.sh")
		req.Limits.UnpackedBytes = 1 << 20
		Expect(p.build(req, zipOf(files{"../x": ""}))).To(failWith(protocol.SourceInvalid, "../x"))
		Expect(p.build(req, tarGzOf("", "../outside"))).To(failWith(protocol.SourceInvalid, "link"))
		Expect(p.build(req, zipOf(files{"bomb": strings.Repeat("0", 2<<20)}))).To(failWith(protocol.LimitExceeded))
		Eventually(p.leftovers).Should(BeEmpty())
	})

	It("is checked against its checksum, in either case", func() {
		req, source := request("./build.sh"), script("")
		req.Source.SHA256 = fmt.Sprintf("%X", sha256.Sum256(source))
		Expect(p.build(req, source)).To(haveArtifact())
		Expect(p.build(req, script("true"))).To(failWith(protocol.ChecksumMismatch, req.Source.SHA256))
	})

	It("gives the same bytes twice, and is not built again when its content is known", func() {
		req, source := request("./build.sh"), script("echo run >> $SCRATCH/runs")
		req.SkipIfContent = "sha256:other"
		digest, first := p.build(req, source).ContentDigest, p.artifact()
		Expect(p.build(req, source)).To(haveArtifact())
		Expect(p.artifact()).To(Equal(first))
		req.SkipIfContent = digest
		Expect(p.build(req, source).Unchanged).To(BeTrue())
		Expect(p.read("runs")).To(Equal("run\nrun\n"))
	})

	It("may be built in one of its folders, with the rest around it", func() {
		req, source := request("./build.sh"), zipOf(files{"fn/build.sh": "#!/bin/sh\ncat ../lib/shared" + writeOutput, "lib/shared": "found\n"})
		req.Source.WorkDir = "fn"
		Expect(p.build(req, source)).To(And(haveArtifact(), HaveField("Log", "found\n")))
		for _, req.Source.WorkDir = range []string{"absent", "lib/shared", ".."} {
			Expect(p.build(req, source)).To(failWith(protocol.SourceInvalid, "buildermgr.dev/work-dir"))
		}
	})

	It("counts as other content at another commit only if it reads the commit", func() {
		digestAt := func(commit, body string) string {
			req := request("./build.sh")
			req.Identity = map[string]string{"BUILDERMGR_COMMIT": commit}
			status := p.build(req, script(body))
			Expect(status).To(haveArtifact())
			return status.ContentDigest
		}
		Expect(digestAt("1", "true")).To(Equal(digestAt("2", "true")))
		Expect(digestAt("1", "echo $BUILDERMGR_COMMIT")).NotTo(Equal(digestAt("2", "echo $BUILDERMGR_COMMIT")))
	})

	It("reports links that the output had to leave out", func() {
		status := p.run("mkdir $DEPLOY_PKG; cd $DEPLOY_PKG; echo a > a; ln -s a b; ln -s nowhere dangling; exit")
		Expect(status.Omitted).To(ConsistOf(HavePrefix("dangling")))
		Expect(p.deployed("b")).To(Equal("a\n"))
	})

	It("may not give an output past the limit, nor take too long to pack", func() {
		req := request("./build.sh")
		req.Limits.ArchiveBytes = 10_000
		Expect(p.build(req, script("head -c 50000 /dev/urandom > $DEPLOY_PKG; exit"))).To(failWith(protocol.LimitExceeded))
		req.Limits.PackTimeout = time.Nanosecond
		Expect(p.build(req, script(""))).To(failWith(protocol.DeadlineExceeded, "packing", "1ns"))
		Eventually(p.leftovers).Should(BeEmpty())
	})
})

var _ = Describe("a source URL", func() {
	var (
		p      *pod
		source []byte
		host   *httptest.Server
	)
	serve := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch name := path.Base(r.URL.Path); name {
		case "source.tgz":
			w.Header().Set("Content-Encoding", "gzip")
			if r.Referer() == "" {
				_, _ = w.Write(source)
			}
		case "moved":
			http.Redirect(w, r, "/source.tgz", http.StatusFound)
		case "loop":
			http.Redirect(w, r, "/loop?token=s3cret", http.StatusFound)
		case "to-ftp":
			http.Redirect(w, r, "ftp://127.0.0.1/?token=s3cret", http.StatusFound)
		case "garbled":
			w.Header().Set("Location", "http://127.0.0.1/%zz?token=s3cret")
			w.WriteHeader(http.StatusFound)
		case "login.zip":
			_, _ = io.WriteString(w, "<!DOCTYPE html><html>Sign in</html>")
		case "huge":
			w.Header().Set("Content-Length", "999999999999")
		case "cut":
			w.Header().Set("Content-Length", "100")
		case "silent":
			<-r.Context().Done()
		default:
			code, _ := strconv.Atoi(name)
			w.WriteHeader(code)
		}
	})
	from := func(url string) protocol.Request {
		req := request("./build.sh")
		req.Source.URL = url
		return req
	}
	BeforeEach(func() {
		p, source, host = startPod(server.Options{}), tarGzOf("", "build.sh"), httptest.NewServer(serve)
		DeferCleanup(host.Close)
	})

	It("is followed through redirects, and its bytes are taken as served", func() {
		req := from(host.URL + "/moved?token=s3cret\n")
		req.Source.SHA256 = fmt.Sprintf("%x", sha256.Sum256(source))
		Expect(p.build(req, nil)).To(haveArtifact())
	})

	DescribeTable("fails with its cause and without its credentials",
		func(url string, reason protocol.Reason, cause string) {
			url = strings.Replace(url, "HOST", "me:s3cret@"+host.Listener.Addr().String(), 1) + "?token=s3cret"
			status := p.build(from(url), nil)
			Expect(status).To(failWith(reason, cause))
			Expect(status.Failure.Message + status.Log + string(p.output.Contents())).NotTo(ContainSubstring("s3cret"))
		},
		func(url string, _ protocol.Reason, _ string) string { return url },
		Entry(nil, "http://HOST/404", protocol.SourceNotFound, "/404 answered 404"),
		Entry(nil, "http://HOST/403", protocol.SourceNotFound, "403"),
		Entry(nil, "http://HOST/408", protocol.SourceUnreachable, "408"),
		Entry(nil, "http://HOST/429", protocol.SourceUnreachable, "429"),
		Entry(nil, "http://HOST/503", protocol.SourceUnreachable, "503"),
		Entry(nil, "http://HOST/cut", protocol.SourceUnreachable, "unexpected EOF"),
		Entry(nil, "http://HOST/garbled", protocol.SourceUnreachable, "Location"),
		Entry(nil, "http://HOST/login.zip", protocol.SourceInvalid, "HTML"),
		Entry(nil, "http://HOST/loop", protocol.SourceInvalid, "redirects more than"),
		Entry(nil, "http://HOST/to-ftp", protocol.SourceInvalid, "not http"),
		Entry(nil, "http://HOST/huge", protocol.LimitExceeded, "64Mi"),
		Entry(nil, "http://HOST/%zz", protocol.SourceInvalid, "malformed"),
		Entry(nil, "https://HOST/source.tgz", protocol.SourceInvalid, "TLS"),
		Entry(nil, "ftp://HOST/source.tgz", protocol.SourceInvalid, "http://"),
	)

	It("has a deadline", func() {
		req := from(host.URL + "/silent")
		req.Limits.FetchTimeout = 100 * time.Millisecond
		Expect(p.build(req, nil)).To(failWith(protocol.DeadlineExceeded, "fetching", "100ms"))
	})

	It("is trusted only with its authority's certificate", func() {
		secure := httptest.NewTLSServer(serve)
		DeferCleanup(secure.Close)
		req := from(secure.URL + "/source.tgz")
		Expect(p.build(req, nil)).To(failWith(protocol.SourceInvalid, "certificate"))
		req.CABundle = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
		Expect(p.build(req, nil)).To(haveArtifact())
	})

	It("goes through the container's proxy, or else the default one", func() {
		refusing := httptest.NewServer(http.NotFoundHandler())
		DeferCleanup(refusing.Close)
		req := from("http://source.localhost/source.tgz")
		req.DefaultEnv = map[string]string{"HTTP_PROXY": refusing.URL}
		Expect(p.build(req, nil)).To(failWith(protocol.SourceNotFound))
		Expect(startPod(server.Options{}, "http_proxy="+host.URL).build(req, nil)).To(haveArtifact())
	})
})
