//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/google/renameio/v2"
)

// record is what a started sandbox has on the host.
type record struct {
	// PID is the first process's. Born tells it from a later process with the same number.
	PID     int      `json:"pid"`
	Born    string   `json:"born"`
	Cgroups []string `json:"cgroups"`
}

func readRecord(path string) (record, error) {
	var r record
	data, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return r, fmt.Errorf("%s is damaged, so delete it: %w", path, err)
	}
	return r, nil
}

func (r record) write(path string) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o644)
}

func (r record) alive() bool { return r.Born != "" && birth(r.PID) == r.Born }

// birth returns the boot and the moment at which a process started, or "" if it has ended.
func birth(pid int) string {
	const stateField, threadsField, startField = 0, 17, 19 // counted from the end of the name, which may hold spaces
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return ""
	}
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	// The main thread can be a zombie while another still ends the namespace's processes.
	if len(fields) <= startField || (fields[stateField] == "Z" && fields[threadsField] == "1") {
		return ""
	}
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without it, the moment alone will do
	return strings.TrimSpace(string(boot)) + "/" + fields[startField]
}
