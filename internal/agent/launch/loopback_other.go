//go:build !linux

package launch

import "os/exec"

// startOnLoopback only starts cmd: function images run on Linux, and the plugin imports this package for its constants.
func startOnLoopback(cmd *exec.Cmd, _ uint16) error { return cmd.Start() }
