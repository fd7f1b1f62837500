package programs

import (
	"context"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/buildermgr/builder-manager/hack/ociimage"
)

// BusyboxFiles returns a small root file system around the static busybox that Unpack put in dir.
func BusyboxFiles(ctx context.Context, dir string) (ociimage.Files, error) {
	busybox := filepath.Join(dir, "usr/bin/busybox")
	if !Exists(busybox) {
		busybox = filepath.Join(dir, "bin/busybox") // Debian 12 and older
	}
	applets, err := Output(exec.CommandContext(ctx, busybox, "--list"))
	if err != nil {
		return nil, err
	}
	files := ociimage.Files{
		"/usr/bin/env": {Link: "/bin/busybox"},
		"/etc/passwd":  {Mode: 0o644, Data: []byte("root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/tmp:/bin/false\n")},
		"/etc/group":   {Mode: 0o644, Data: []byte("root:x:0:\nnogroup:x:65534:\n")},
		"/root":        {Mode: fs.ModeDir | 0o700},
		"/tmp":         {Mode: fs.ModeDir | fs.ModeSticky | 0o777},
	}
	for applet := range strings.FieldsSeq(applets) {
		files["/bin/"+applet] = ociimage.Entry{Link: "busybox"}
	}
	files["/bin/busybox"] = ociimage.Entry{Mode: 0o755, Source: busybox}
	return files, nil
}
