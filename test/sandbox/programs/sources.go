package programs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// CheckConda returns an error that says what to install if conda-forge's packages cannot be installed.
func CheckConda() error {
	if _, err := exec.LookPath("micromamba"); err != nil {
		return errors.New("micromamba is not on PATH: install it, since some programs come from conda-forge")
	}
	return nil
}

// CheckDebian returns an error if Debian's packages cannot be fetched.
func CheckDebian() error {
	if _, err := exec.LookPath("apt-get"); err != nil {
		return errors.New("apt-get is not on PATH: some programs come from Debian's packages, so use Debian or a derivative")
	}
	return nil
}

// Conda installs conda-forge's packages in prefix, which may already hold some. Arguments may include micromamba's options.
func Conda(ctx context.Context, prefix string, args ...string) error {
	if err := CheckConda(); err != nil {
		return err
	}
	verb := "create"
	if Exists(filepath.Join(prefix, "conda-meta")) {
		verb = "install"
	}
	common := []string{verb, "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	return Run(ctx, "micromamba", append(common, args...)...)
}

// Apt runs apt-get in dir. If that fails it refreshes the package lists, which may be absent or old, and tries again.
func Apt(ctx context.Context, dir string, args ...string) error {
	if err := CheckDebian(); err != nil {
		return err
	}
	attempt := func() error {
		cmd := exec.CommandContext(ctx, "apt-get", append([]string{"-qq"}, args...)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
		_, err := Output(cmd)
		return err
	}
	first := attempt()
	if first == nil {
		return nil
	}
	if err := Run(ctx, "apt-get", "-qq", "update"); err != nil {
		return errors.Join(first, err)
	}
	return attempt()
}

// Unpack extracts Debian's packages into dir. They are not installed, so no service is set up or started.
func Unpack(ctx context.Context, dir string, packages ...string) error {
	return unpack(ctx, dir, func(string) []string { return append([]string{"download"}, packages...) })
}

// UnpackWithDependencies is Unpack for all that the packages need on a machine that has nothing.
func UnpackWithDependencies(ctx context.Context, dir string, packages ...string) error {
	return unpack(ctx, dir, func(downloads string) []string {
		return append([]string{
			"install", "--download-only", "--no-install-recommends", "-o", "Debug::NoLocking=true", "-o", "Dir::State::status=/dev/null",
			"-o", "Dir::Cache::pkgcache=", "-o", "Dir::Cache::archives=" + downloads,
		}, packages...)
	})
}

func unpack(ctx context.Context, dir string, aptArguments func(downloads string) []string) error {
	downloads, err := os.MkdirTemp("", "debs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(downloads)
	if err := Apt(ctx, downloads, aptArguments(downloads)...); err != nil {
		return err
	}
	archives, err := fs.Glob(os.DirFS(downloads), "*.deb")
	if err != nil {
		return err
	}
	for _, archive := range archives {
		if err := Run(ctx, "dpkg-deb", "--extract", filepath.Join(downloads, archive), dir); err != nil {
			return err
		}
	}
	return nil
}
