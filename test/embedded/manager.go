package embedded

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
)

// Manager is a running operator.
type Manager struct {
	*Process
	// ProbeURL serves /healthz and /readyz, and MetricsURL /metrics.
	ProbeURL, MetricsURL string
	// ProfileURL serves /debug/pprof.
	ProfileURL string
	// TransferURL is the plugin's gateway, to which no proxy leads here.
	TransferURL string
}

// StartManager runs a manager under the operator's own roles, and waits until it is ready. It uses the cluster's storage,
// elects no leader and asks no registry, unless the variables say otherwise. An empty value gives the manager's own default.
func (c *Cluster) StartManager(ctx context.Context, variables map[string]string) (*Manager, error) {
	addresses, err := freeAddresses(ctx, 4)
	if err != nil {
		return nil, err
	}
	process, err := c.launcher.start("manager-"+rand.Text(), merged(map[string]string{
		"KUBECONFIG":                     filepath.Join(c.dir, kubeconfigFile),
		"POD_NAMESPACE":                  Namespace,
		"RELATED_IMAGE_OPERATOR":         "builder-manager:embedded",
		"BUILDERMGR_TRANSFER_ADDRESS":    addresses[3],
		"LEADER_ELECTION_ENABLED":        "false",
		"BUILDERMGR_STORAGE_URL":         c.StorageURL,
		"FISSION_INTERNAL_AUTH_SECRET":   c.StorageSecret,
		"BUILDERMGR_IMAGE_CHECK_ENABLED": "false",                          // images are only names here, so no registry may be asked
		"BUILDERMGR_PODSPEC_PATCH_FILE":  filepath.Join(c.dir, "no-patch"), // the defaults name files of this machine
		"BUILDERMGR_CA_BUNDLE_FILE":      filepath.Join(c.dir, "no-bundle"),
	}, variables), c.programs.Manager,
		"--health-probe-bind-address", addresses[0], "--metrics-bind-address", addresses[1], "--pprof-bind-address", addresses[2])
	if err != nil {
		return nil, err
	}
	c.onStop(func() error { process.end(); return nil })
	manager := &Manager{
		Process: process, ProbeURL: "http://" + addresses[0], MetricsURL: "https://" + addresses[1], ProfileURL: "http://" + addresses[2],
		TransferURL: "http://" + addresses[3],
	}
	if err := process.await(ctx, manager.isReady); err != nil {
		process.Kill()
		return nil, fmt.Errorf("starting the manager: %w", err)
	}
	return manager, nil
}

func (m *Manager) isReady(ctx context.Context) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, m.ProbeURL+"/readyz", nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func freeAddresses(ctx context.Context, count int) ([]string, error) {
	var addresses []string
	for range count {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", anyPort)
		if err != nil {
			return nil, err
		}
		defer listener.Close() // held to the end, so that the addresses differ
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}
