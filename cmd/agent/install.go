package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/google/renameio/v2"

	"github.com/buildermgr/builder-manager/internal/agent/identity"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/runner"
)

// install fills the volume that the builder container starts from, as a user that is not known here.
func install(args []string) error {
	flags := flag.NewFlagSet("agent install", flag.ContinueOnError)
	report := flags.String("report", "/dev/termination-log", "file that receives the fingerprint of the pod's key, and its architecture")
	operands, err := parse(flags, args, 1)
	if err != nil {
		return err
	}
	dir := operands[0]
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := copySelf(filepath.Join(dir, "agent")); err != nil {
		return fmt.Errorf("copying the agent: %w", err)
	}
	self, err := ensureIdentity(dir)
	if err != nil {
		return fmt.Errorf("making the pod's key: %w", err)
	}
	// Written in place: the kubelet mounts this very file.
	return os.WriteFile(*report, []byte(self.Fingerprint()+" "+runtime.GOARCH), 0o644)
}

func copySelf(target string) error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	self, err := os.Open(path)
	if err != nil {
		return err
	}
	defer self.Close()
	return writeAtomically(target, self, 0o755)
}

// ensureIdentity keeps a key that is there: an init container can run again, and the manager has pinned the first.
func ensureIdentity(dir string) (identity.Identity, error) {
	if existing, err := loadIdentity(dir); err == nil {
		return existing, nil
	}
	encoded, err := identity.Generate()
	if err != nil {
		return identity.Identity{}, err
	}
	if err := writeAtomically(filepath.Join(dir, identityFile), bytes.NewReader(encoded), 0o644); err != nil {
		return identity.Identity{}, err
	}
	return identity.Load(encoded)
}

func loadIdentity(dir string) (identity.Identity, error) {
	encoded, err := os.ReadFile(filepath.Join(dir, identityFile))
	if err != nil {
		return identity.Identity{}, err
	}
	return identity.Load(encoded)
}

func writeAtomically(path string, content io.Reader, mode os.FileMode) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(mode))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// nameUser copies /etc/passwd, with a line for the user if it has none.
func nameUser(args []string) error {
	operands, err := parse(flag.NewFlagSet("agent name-user", flag.ContinueOnError), args, 1)
	if err != nil {
		return err
	}
	users, _ := os.ReadFile("/etc/passwd") // which an image need not have
	if !regexp.MustCompile(fmt.Sprintf(`(?m)^[^:]*:[^:]*:%d:`, os.Getuid())).Match(users) {
		users = fmt.Appendf(bytes.TrimRight(users, "\n"), "\nbuildermgr:x:%d:%d::%s:/bin/sh\n", os.Getuid(), os.Getgid(),
			filepath.Join(protocol.WorkDir, runner.HomeFolder))
	}
	return writeAtomically(operands[0], bytes.NewReader(bytes.TrimLeft(users, "\n")), 0o644)
}
