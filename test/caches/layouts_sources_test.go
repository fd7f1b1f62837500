//go:build e2e

package caches_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	images "github.com/google/go-containerregistry/pkg/registry"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/download"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

var _ = Describe("A source", func() {
	var dir string
	shell := func(ctx context.Context, script string) string {
		GinkgoHelper()
		return must(peerShell(ctx, dir, "umask 022; "+script))
	}
	unpacked := func(ctx context.Context, verified bool) texts {
		GinkgoHelper()
		must(archive.Unpack(ctx, dir+"/input", dir+"/ours", archive.UnpackOptions{Verified: verified}))
		return listing(dir + "/ours")
	}
	BeforeEach(func(ctx context.Context) {
		dir = GinkgoT().TempDir()
		shell(ctx, `mkdir -p theirs src/lib/données; cd src; printf '#!/bin/sh\n' >build.sh; chmod +x build.sh
			seq 20000 >lib/données/numbers; : >empty; echo last >zz`)
	})

	// unzip exits with 1 after a warning, and with 2 after one about a name.
	const unzip, untar = "unzip -q ../input || [ $? -le 2 ]", "tar -xf ../input"
	const sorted = "tar --sort=name -b1 -cf - . | "
	DescribeTable("has the files that the real program unpacks", func(ctx context.Context, pack, unpack string) {
		shell(ctx, "cd src; { "+pack+"; } >../input; cd ../theirs; "+unpack)
		Expect(listing(dir + "/theirs")).To(HaveKey(HaveSuffix("données/numbers")))
		Expect(unpacked(ctx, true)).To(Equal(listing(dir + "/theirs")))
	},
		func(pack, _ string) string { return pack },
		Entry(nil, "ln -s lib link; zip -qry ../a.zip .; cat ../a.zip", unzip),
		Entry(nil, "zip -qr - . | cat", unzip),
		Entry(nil, "zip -qr ../a.zip .; echo piped | zip -q ../a.zip -; cat ../a.zip", unzip+"; chmod 644 ./-"),
		Entry(nil, "zip -qrD -fz ../a.zip .; cat ../a.zip", unzip),
		Entry(nil, "zip -qr ../a.zip .; cat build.sh ../a.zip", unzip),
		Entry(nil, "zip -qr -fz ../a.zip .; cat build.sh ../a.zip", unzip),
		Entry(nil, "zip -qr ../a.zip .; cat build.sh ../a.zip >../b.zip; zip -qA ../b.zip; cat ../b.zip; echo", unzip),
		Entry(nil, "zip -qr ../a.zip .; echo note | zip -qz ../a.zip; head -c -2 ../a.zip", unzip),
		Entry(nil, `python -c "import zipfile as z; a = z.ZipFile('../a.zip', 'w'); a.writestr('/', ''); a.close()"; `+
			"zip -qrg ../a.zip .; cat ../a.zip", unzip),
		Entry(nil, "ln -s lib link; ln zz hard; touch $(printf %0150d 0); tar --format=gnu -czf - .", untar),
		Entry(nil, "truncate -s 1M sparse; tar --format=pax --sparse -cjf - .", untar),
		Entry(nil, "tar --format=v7 -cJf - .", untar),
		Entry(nil, "tar --label=backup --listed-incremental=../state --zstd -cf - .", untar),
		Entry(nil, `tar -Pcf - "$PWD"`, untar),
		Entry(nil, sorted+"head -c -1024", untar),
		Entry(nil, sorted+"head -c -512", untar),
		Entry(nil, sorted+"head -c -512; seq 500", untar),
		Entry(nil, sorted+"head -c -1024 | gzip", untar),
		Entry(nil, sorted+"gzip; head -c 5000 /dev/zero", untar),
		Entry(nil, sorted+"bzip2; head -c 5000 /dev/zero", untar),
		Entry(nil, sorted+"xz; head -c 5000 /dev/zero", untar),
		Entry(nil, sorted+"split -b 50000 --filter=gzip", untar),
		Entry(nil, sorted+"pzstd -qc", "tar --zstd -xf ../input"),
	)

	DescribeTable("is what curl -L downloads", func(ctx context.Context, login, route, netrc string) {
		echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if to := r.URL.Query().Get("to"); to != "" {
				w.Header().Set("Set-Cookie", "seen=1")
				w.Header().Set("Location", to)
				w.WriteHeader(http.StatusFound)
				return
			}
			user, password, _ := r.BasicAuth()
			_, _ = fmt.Fprintf(w, "%s %q %q %q", r.URL.Path, user, password, r.Header.Get("Cookie"))
		})
		first, second := httptest.NewServer(echo), httptest.NewServer(echo)
		DeferCleanup(first.Close)
		DeferCleanup(second.Close)
		address := strings.Replace(first.URL, "//", "//"+login, 1) +
			strings.NewReplacer("SAME", first.URL, "OTHER", strings.Replace(second.URL, "127.0.0.1", "localhost", 1)).Replace(route)
		Expect(os.WriteFile(dir+"/netrc", []byte(netrc), 0o600)).To(Succeed())
		file := must(download.Open(ctx, address, download.Options{Netrc: netrc}))
		defer file.Close()
		Expect(io.ReadAll(file)).To(BeEquivalentTo(shell(ctx, "curl -fsSL -b '' --netrc-optional --netrc-file netrc '"+address+"'")))
	},
		EntryDescription("as %q at %s with the .netrc %q"),
		Entry(nil, "me:p%40ss@", "/?to=/my%20file", ""),
		Entry(nil, "me:pw@", "/?to=OTHER/file", ""),
		Entry(nil, "token@", "/file", ""),
		Entry(nil, "", "/?to=SAME/file", "# ours\nmachine 127.0.0.1\n  login me\n  password \"a b\"\n"),
		Entry(nil, "", "/?to=OTHER/file", "machine 127.0.0.1 login me password pw\n"),
		Entry(nil, "", "/?to=OTHER/file", "machine 127.0.0.1 login me password pw\nmachine localhost login you password other\n"),
		Entry(nil, "me@", "/file", "machine 127.0.0.1 login me password pw\n"),
	)

	DescribeTable("has the files that ORAS has pushed", func(ctx context.Context, prepare, pushed string) {
		server := httptest.NewServer(images.New(images.Logger(log.New(io.Discard, "", 0))))
		DeferCleanup(server.Close)
		host := server.Listener.Addr().String()
		shell(ctx, "cd src; "+prepare+"; oras push --plain-http "+host+"/source:v1 "+pushed)
		access := oci.Access{InsecureHosts: []string{host}, Hosts: hostpolicy.Policy{Allow: must(hostpolicy.ParseRules("127.0.0.1"))}}
		stream, _, err := oci.Pull(ctx, host+"/source:v1", "", "", 0, access)
		Expect(err).NotTo(HaveOccurred())
		defer stream.Close()
		Expect(os.WriteFile(filepath.Join(dir, "input"), must(io.ReadAll(stream)), 0o600)).To(Succeed())
		Expect(unpacked(ctx, false)).To(Equal(listing(dir + "/src")))
	},
		Entry("one by one", "true", "build.sh empty zz:text/plain lib/données/numbers"),
		Entry("with a folder", "true", "build.sh empty zz lib/"),
		Entry("as the folder itself", "ln -s lib link", "."),
		Entry("as a tar.gz", "tar -czf ../source.tar.gz .; cd ..", "source.tar.gz"),
		Entry("as a zip", "zip -qr ../source.zip .; cd ..", "source.zip"),
	)
})
