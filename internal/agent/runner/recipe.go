package runner

import (
	"context"
	"maps"
	"os"
	"strings"

	"github.com/buildermgr/builder-manager/internal/agent/installs"
	"github.com/buildermgr/builder-manager/internal/agent/recipe"
)

// byRecipe reports whether there is no command to run: none was chosen, and the image has no default.
func (j *job) byRecipe() bool {
	return j.request.ByRecipe && !isFile(j.request.Command)
}

func (j *job) followRecipe(ctx context.Context, env environment, store installs.Store) error {
	chosen, err := recipe.Choose(os.DirFS(j.paths.source))
	if err != nil {
		return err
	}
	j.log.Notef("no build command is set, so %s. To build in another way, add a build.sh, or set the Package's buildcmd", chosen.Explain())
	j.noteHiddenEvidence()
	if chosen.Name == recipe.Script && j.request.NPMInstalls != "" {
		if err := j.interceptNPM(env, store); err != nil {
			return err
		}
	}
	return chosen.Follow(&recipe.Build{
		Source: j.paths.source, Output: j.paths.output, Scratch: env["TMPDIR"], OneFile: j.request.KeepArchive, Env: env, Installs: store,
		Has: func(program string) bool { return j.lookPath(program, env["PATH"]) != "" },
		Run: func(dir string, variables map[string]string, words ...string) error {
			all := maps.Clone(env)
			maps.Copy(all, variables)
			j.words, all["PWD"] = words, dir
			j.log.Notef("running %s", strings.Join(words, " "))
			return j.runCommand(ctx, dir, all)
		},
	})
}
