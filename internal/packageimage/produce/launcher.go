package produce

import (
	"fmt"
	"path/filepath"
	"sync"

	"github.com/buildermgr/builder-manager/internal/packageimage/content"
)

// launchers maps the path of an agent to its layer. The layer stays open, since the agent does not change while the process runs.
var (
	launchersMutex sync.Mutex
	launchers      = map[string]*content.Layers{}
)

// getLauncher returns the one layer that holds agent. The caller must not close or modify it.
func getLauncher(agent string) (*content.Layers, error) {
	launchersMutex.Lock()
	defer launchersMutex.Unlock()
	if launcher, found := launchers[agent]; found {
		return launcher, nil
	}
	dir, err := createWorkDir()
	if err != nil {
		return nil, err
	}
	defer dir.remove()
	launcher, err := content.MakeLauncher(filepath.Join(dir.path, "layers"), agent)
	if err != nil {
		return nil, fmt.Errorf("making the launcher layer: %w", err)
	}
	launchers[agent] = launcher
	return launcher, nil
}
