// Hello is a WASI program that runs once for each request: the body is its standard input, and what it prints is the response.
package main

import (
	"cmp"
	"io"
	"os"
	"runtime"
)

func main() {
	name, err := io.ReadAll(os.Stdin)
	if err == nil {
		_, err = os.Stdout.WriteString("Hello, " + cmp.Or(string(name), "world") + ", from " + runtime.GOOS + "/" + runtime.GOARCH + "\n")
	}
	if err != nil {
		os.Exit(1)
	}
}
