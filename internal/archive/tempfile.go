package archive

import (
	"errors"
	"os"
)

// TempFile makes a file that has no name, so that it ends with its last Close and no crash leaves it behind.
// An empty dir means the system's temporary folder.
func TempFile(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "buildermgr-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
