// Command agent runs builds as PID 1 of a builder pod, in any image.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/buildermgr/builder-manager/internal/agent/launch"
	"github.com/buildermgr/builder-manager/internal/agent/npm"
	"github.com/buildermgr/builder-manager/internal/knative/strategy"
)

const usage = `usage:
  agent install DIR [--report FILE]
  agent serve --identity DIR --manager FINGERPRINT [--dir DIR] [--listen ADDRESS] [--health ADDRESS] [--single-use]
              [--probe-within DURATION] [--cache DIR --cache-size BYTES]
  agent name-user FILE
  agent function
  agent launch --function PATH --entrypoint NAME [--dir DIR] -- RUNTIME [ARGUMENTS]`

// identityFile is the pod's key, in the directory that install fills.
const identityFile = "identity.pem"

func main() {
	if filepath.Base(os.Args[0]) == npm.Name {
		os.Exit(npm.Main(os.Args[1:]))
	}
	if err := run(os.Args[1:]); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "agent:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		return errors.New(usage)
	}
	switch args[0] {
	case "install":
		return install(args[1:])
	case "serve":
		return serve(args[1:])
	case "function":
		return strategy.Run(context.Background())
	case "name-user":
		return nameUser(args[1:])
	case "launch":
		return launch.Run(args[1:])
	case "help", "-h", "--help":
		fmt.Println(usage)
		return nil
	}
	return fmt.Errorf("unknown command %q\n%s", args[0], usage)
}

// parse takes flags before and after the operands, of which it expects count.
func parse(flags *flag.FlagSet, args []string, count int) ([]string, error) {
	var operands []string
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			break
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
	if len(operands) != count {
		return nil, errors.New(usage)
	}
	return operands, nil
}
