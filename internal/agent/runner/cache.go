package runner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"

	"github.com/buildermgr/builder-manager/internal/agent/cache"
	"github.com/buildermgr/builder-manager/internal/agent/installs"
	"github.com/buildermgr/builder-manager/internal/agent/npm"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/archive"
)

// useCache points the tools at the cache volume, if there is one. A cache that fails makes a build slower, and no worse.
func (j *job) useCache(ctx context.Context, env environment) (store installs.Store, release func()) {
	keeping := cmp.Or(j.request.Installs, j.request.NPMInstalls)
	store, release = installs.Store{Dir: j.runner.installsDir(), Renew: keeping == protocol.Renew, Notef: j.log.Notef}, func() {}
	var err error
	if j.runner.Cache != nil {
		var variables map[string]string
		if variables, release, err = j.runner.Cache.Use(ctx, j.request.Builder, j.baseEnvironment()); variables != nil {
			maps.Copy(env, variables)
			store.Dir = j.runner.Cache.Folder(j.request.Builder, "installs")
		}
	}
	if keeping == "" {
		store.Dir = ""
	}
	if j.request.NPMInstalls != "" && j.words != nil {
		err = errors.Join(err, j.interceptNPM(env, store))
	}
	if err != nil {
		j.log.Notef("the dependency cache is not in full use: %v", err)
	}
	return store, release
}

func (j *job) interceptNPM(env environment, store installs.Store) error {
	if j.lookPath(npm.Name, env["PATH"]) == "" {
		return nil
	}
	bin, err := os.MkdirTemp(j.runner.Dir, "_bin")
	if err != nil {
		return err
	}
	variables, err := npm.Intercept(bin, env["PATH"], store)
	maps.Copy(env, variables)
	return err
}

// installsDir keeps installs for as long as the pod lives, where there is no cache volume.
func (r *Runner) installsDir() string { return filepath.Join(r.Dir, "_installs") }

func (r *Runner) nodeCache() string { return filepath.Join(r.Dir, "_node") }

// keepNodeCache spares npm from compiling itself for each build. Node keeps that work in TMPDIR, which every build gets anew.
func (j *job) keepNodeCache(env environment) {
	if j.lookPath("node", env["PATH"]) != "" && os.MkdirAll(j.runner.nodeCache(), 0o755) == nil {
		_ = os.Symlink(j.runner.nodeCache(), filepath.Join(env["TMPDIR"], "node-compile-cache")) // without it, npm is only slower
	}
}

// boundNodeCache is needed because Node files its work by path, and a project's own tools lie at another for each build.
func (r *Runner) boundNodeCache() error {
	const mostBytes = 64 << 20
	if cache.SizeOf(r.nodeCache()) <= mostBytes {
		return nil
	}
	return archive.RemoveAll(r.nodeCache())
}
