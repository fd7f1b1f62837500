package server_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/klauspost/compress/zstd"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/server"
)

func encoded(encoding string, content []byte) []byte {
	var buffer bytes.Buffer
	var writer io.WriteCloser
	switch encoding {
	case "deflate":
		writer = zlib.NewWriter(&buffer)
	case "zstd":
		writer = must(zstd.NewWriter(&buffer))
	default:
		writer = gzip.NewWriter(&buffer)
	}
	must(writer.Write(content))
	Expect(writer.Close()).To(Succeed())
	return buffer.Bytes()
}

func sumOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

var _ = Describe("a source, however it arrives,", func() {
	var p *pod
	BeforeEach(func() { p = startPod(server.Options{}) })
	from := func(handler http.HandlerFunc) protocol.Request {
		host := httptest.NewServer(handler)
		DeferCleanup(host.Close)
		req := request("./build.sh")
		req.Source.URL = host.URL + "/download"
		return req
	}
	labelled := func(label string, served []byte) protocol.Request {
		return from(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", label)
			_, _ = w.Write(served)
		})
	}
	zipped := func() []byte { return script("") }
	tarball := func() []byte { return tarGzOf("", "build.sh") }

	It("is unpacked from behind a launch script", func() {
		jar := append([]byte("#!/bin/sh\nexec java -jar \"$0\"\n"), zipped()...)
		Expect(p.build(request("./build.sh"), jar)).To(haveArtifact())
		Expect(p.build(labelled("identity", jar), nil)).To(haveArtifact())
	})

	DescribeTable("builds with no checksum, or that of the file, or that of the bytes served",
		func(label string, content func() []byte, encodes bool) {
			file := content()
			served := file
			if encodes {
				served = encoded(label, file)
			}
			req := labelled(label, served)
			for _, req.Source.SHA256 = range []string{"", sumOf(file), sumOf(served)} {
				Expect(p.build(req, nil)).To(haveArtifact())
			}
			req.Source.SHA256 = sumOf(nil)
			Expect(p.build(req, nil)).To(failWith(protocol.ChecksumMismatch, sumOf(file)))
		},
		Entry("a zip in gzip", "gzip", zipped, true),
		Entry("a zip in an object store's gzip", "aws-chunked, X-GZIP", zipped, true),
		Entry("a zip in deflate", "deflate", zipped, true),
		Entry("a zip in zstd", "zstd", zipped, true),
		Entry("a tar.gz in gzip", "gzip", tarball, true),
		Entry("a tar.gz that is only labelled so", "gzip", tarball, false),
		Entry("a zip that is only labelled so", "gzip", zipped, false),
		Entry("a zip with a label that means nothing", "UTF-8", zipped, false),
	)

	It("is refused in an encoding that is unknown, damaged or a bomb", func() {
		Expect(p.build(labelled("br", []byte("\x1b\x03\x00")), nil)).To(failWith(protocol.SourceInvalid, "Content-Encoding: br"))
		Expect(p.build(labelled("gzip", encoded("gzip", zipped())[:40]), nil)).To(failWith(protocol.SourceInvalid, "gzip encoding", "damaged"))
		bomb := labelled("gzip", encoded("gzip", bytes.Repeat([]byte("x"), 1<<20)))
		bomb.Limits.ArchiveBytes = 100_000
		Expect(p.build(bomb, nil)).To(failWith(protocol.LimitExceeded))
	})

	It("gets its login from the build's .netrc", func() {
		req := from(func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user != "me" || password != "s3cret" {
				w.WriteHeader(http.StatusUnauthorized)
			}
			_, _ = w.Write(zipped())
		})
		Expect(p.build(req, nil)).To(failWith(protocol.SourceNotFound, "401"))
		req.Inputs = []protocol.Input{{File: ".netrc", Value: []byte("machine 127.0.0.1\n  login me\n  password s3cret\n"), Secret: true}}
		Expect(p.build(req, nil)).To(haveArtifact())
	})
})
