// Scorecard-build is the bundle's own scorecard test: it has the operator in the cluster build a Package.
// It is also the build command, so that its own image can be the builder.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	scorecard "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"
)

func main() {
	asBuilder := flag.Bool("as-builder", false, "run as the build command")
	timeout := flag.Duration("timeout", 4*time.Minute, "how long the build may take")
	flag.Parse()
	var err error
	switch {
	case *asBuilder:
		err = build()
	case flag.NArg() == 1:
		err = report(flag.Arg(0), *timeout)
	default:
		err = errors.New("usage: scorecard-build [--timeout DURATION] THIS_IMAGE")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// build copies the source to the output, and prints the token in it.
func build() error {
	source := os.Getenv("SRC_PKG")
	token, err := os.ReadFile(filepath.Join(source, tokenFile))
	if err != nil {
		return err
	}
	fmt.Println("built", string(token))
	return os.CopyFS(os.Getenv("DEPLOY_PKG"), os.DirFS(source))
}

// report prints nothing but the result, since scorecard parses the pod's whole log.
func report(image string, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	log, err := testBuild(ctx, os.Getenv("SCORECARD_NAMESPACE"), image)
	result := scorecard.TestResult{Name: "build", State: scorecard.PassState, Log: log}
	if err != nil {
		result.State, result.Errors = scorecard.FailState, []string{err.Error()}
		result.Suggestions = []string{"Check that the operator serves this namespace, and that config/scorecard/rbac.yaml is applied there."}
	}
	return json.NewEncoder(os.Stdout).Encode(scorecard.TestStatus{Results: []scorecard.TestResult{result}})
}
