package reset

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// podState names the kernel objects that outlive a build's processes and are not files of the container.
// Other containers of the pod may own them, so they are never removed: a difference makes the manager replace the pod.
type podState []string

// readPodState lists the pod's IPC objects in root, and the keys of the container's session keyring.
// A source that cannot be read is empty: the kernel or the seccomp profile denies that facility to builds too.
func readPodState(root fs.FS) podState {
	var state podState
	for _, dir := range []string{"dev/shm", "dev/mqueue"} {
		entries, _ := fs.ReadDir(root, dir)
		for _, entry := range entries {
			state = append(state, "/"+dir+"/"+entry.Name())
		}
	}
	for _, kind := range []string{"shm", "sem", "msg"} {
		table, _ := fs.ReadFile(root, "proc/sysvipc/"+kind)
		_, rows, _ := strings.Cut(string(table), "\n")
		for row := range strings.Lines(rows) {
			columns := strings.Fields(row)
			state = append(state, fmt.Sprintf("System V %s object %s (key %s)", kind, columns[1], columns[0]))
		}
	}
	return append(state, listSessionKeys()...)
}

// checkUnchanged returns an error that names the first object by which current differs from s.
func (s podState) checkUnchanged(current podState) error {
	for _, object := range current {
		if !slices.Contains(s, object) {
			return fmt.Errorf("%s was left in the pod", object)
		}
	}
	for _, object := range s {
		if !slices.Contains(current, object) {
			return fmt.Errorf("%s was removed", object)
		}
	}
	return nil
}
