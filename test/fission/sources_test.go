//go:build e2e

package fission_test

import (
	"crypto/rand"

	"github.com/buildermgr/builder-manager/test/kit"
)

// Files in the builder container, by which a spec counts and steers the builds of greeting.
// These files steer and count the builds of a pod. They lie in npm's cache, since that outlasts the clean-up after a build.
const (
	lastingDir = "/root/.npm"
	runsFile   = lastingDir + "/runs"
	holdFile   = lastingDir + "/hold"
	failFile   = lastingDir + "/fail"
)

const shellEntry = "hello.sh"

// greeting is the source of a shell function that answers with one word. Only a build makes its entry point.
func greeting(word string) kit.Files {
	return kit.Files{
		"word": word,
		"build.sh": `set -e
word=$(cat word)
mkdir -p ` + lastingDir + `
echo "$word" >>` + runsFile + `
echo "building $word"
while [ -e ` + holdFile + ` ]; do sleep 1; done
[ ! -e ` + failFile + ` ] || { echo "told to fail"; exit 3; }
[ ! -e check.sh ] || sh check.sh
echo "echo $word" >` + shellEntry + "\n" + kit.CopyScript,
	}
}

// checkedGreeting also runs a script, which can fail or delay the build.
func checkedGreeting(word, script string) kit.Files {
	files := greeting(word)
	files["check.sh"] = script
	return files
}

// largeGreeting is too large for a literal, so the CLI uploads it to storage.
func largeGreeting(word string) kit.Files {
	files := greeting(word)
	noise := make([]byte, 300<<10)
	_, _ = rand.Read(noise) // it never fails
	files["noise"] = string(noise)
	return files
}
