package main

import (
	"archive/zip"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
)

const indent = "   "

func step(title string) {
	if out, err := os.Stdout.Stat(); err == nil && out.Mode()&os.ModeCharDevice != 0 && os.Getenv("NO_COLOR") == "" {
		title = "\x1b[1m" + title + "\x1b[0m"
	}
	fmt.Println("\n=> " + title)
}

func say(format string, args ...any) { fmt.Printf(indent+format+"\n", args...) }

// quote sets off what a file holds or a program printed.
func quote(text string) {
	for line := range strings.Lines(text) {
		say("%s", strings.TrimSpace("│ "+line))
	}
}

// sayer tells the progress of a download.
type sayer struct{}

func (sayer) Write(text []byte) (int, error) {
	for line := range strings.Lines(string(text)) {
		say("%s", strings.TrimSpace(line))
	}
	return len(text), nil
}

func listFiles(archive *zip.Reader) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, file := range archive.File {
		if file.Mode().IsRegular() {
			fmt.Fprintf(table, " \t%s\t%d\t  %s\n", file.Mode(), file.UncompressedSize64, file.Name)
		}
	}
	return table.Flush()
}
