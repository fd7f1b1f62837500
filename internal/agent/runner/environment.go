package runner

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// sourceDate is the time of the files in an archive. With it set, Python checks its bytecode by hash, and compilers write no clock.
const sourceDate = "318211200"

var (
	caVariables = []string{
		"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO",
	}
	// rootFiles are where distributions keep their CA roots.
	rootFiles = []string{
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
		"/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
	}
)

type environment map[string]string

func (e environment) has(name string) bool {
	_, found := e[name]
	return found
}

func (e environment) list() []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(e)) {
		list = append(list, name+"="+e[name])
	}
	return list
}

func (e environment) proxy() httpproxy.Config {
	either := func(name string) string { return cmp.Or(e[name], e[strings.ToLower(name)]) }
	return httpproxy.Config{HTTPProxy: either("HTTP_PROXY"), HTTPSProxy: either("HTTPS_PROXY"), NoProxy: either("NO_PROXY")}
}

// baseEnvironment is the container's variables over the request's defaults.
func (j *job) baseEnvironment() environment {
	container := j.runner.variables
	env := environment{"PATH": defaultPath}
	for name, value := range j.request.DefaultEnv {
		// Tools read proxy variables in either case, so one spelling in the container settles both.
		upper, lower := strings.ToUpper(name), strings.ToLower(name)
		if !strings.HasSuffix(upper, "_PROXY") || !container.has(upper) && !container.has(lower) {
			env[name] = value
		}
	}
	maps.Copy(env, container)
	return env
}

// prepareEnvironment makes the command's variables, and the files that they point to.
func (j *job) prepareEnvironment() (environment, error) {
	env := j.baseEnvironment()
	for _, input := range j.request.Inputs {
		if err := env.setInput(input); err != nil {
			return nil, err
		}
	}
	env = j.runner.withWritableHome(env)
	if err := os.MkdirAll(env["HOME"], 0o755); err != nil {
		return nil, err
	}
	if err := j.furnishHome(env); err != nil {
		return nil, err
	}
	if err := j.exportRoots(env); err != nil {
		return nil, err
	}
	temp := j.paths.temp
	if err := os.MkdirAll(temp, 0o755); err != nil {
		return nil, err
	}
	maps.Copy(env, j.request.Identity)
	env["SOURCE_DATE_EPOCH"] = cmp.Or(env["SOURCE_DATE_EPOCH"], sourceDate)
	maps.Copy(env, environment{"TMPDIR": temp, "PWD": j.workDir(), "SRC_PKG": j.paths.source, "DEPLOY_PKG": j.paths.output})
	return env, os.Chmod(temp, 0o777|fs.ModeSticky) // package managers drop to users of their own
}

func (e environment) setInput(input protocol.Input) error {
	switch {
	case input.Variable == "":
	case strings.ContainsAny(input.Variable, "=\x00"):
		return protocol.Failf(protocol.CommandInvalid, "%q cannot be the name of a variable: rename the build input", input.Variable)
	case bytes.IndexByte(input.Value, 0) >= 0:
		return protocol.Failf(protocol.CommandInvalid, "the value for the variable %s is binary: pass it as a file", input.Variable)
	default:
		e[input.Variable] = string(input.Value)
	}
	return nil
}

// exportRoots joins the bundle with the image's roots, because most of the variables replace them.
func (j *job) exportRoots(env environment) error {
	if len(j.request.CABundle) == 0 {
		return nil
	}
	var roots []byte
	for _, path := range append([]string{env["SSL_CERT_FILE"]}, rootFiles...) {
		if roots, _ = fs.ReadFile(j.runner.System, strings.TrimPrefix(path, "/")); len(roots) > 0 {
			break
		}
	}
	for _, name := range caVariables {
		env[name] = cmp.Or(env[name], j.paths.roots)
	}
	bundle := bytes.TrimPrefix(j.request.CABundle, []byte(utf8BOM))
	return os.WriteFile(j.paths.roots, slices.Concat(roots, []byte("\n"), bundle, []byte("\n")), 0o644)
}
