package saved

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

// SettingsName is the ConfigMap of Settings.
const SettingsName = "builder-manager-settings"

const settingsKey = "settings.json"

// Settings are what the operator goes on with when the BuilderManager, or its s3 block, is deleted.
type Settings struct {
	Spec v1alpha1.BuilderManagerSpec `json:"spec"`
	// Bucket is the last one that took archives.
	Bucket *v1alpha1.S3Spec `json:"bucket,omitempty"`
}

// LoadSettings gives the defaults if none were saved.
func (p Place) LoadSettings(ctx context.Context) (settings Settings, err error) {
	stored, err := p.read(ctx, SettingsName)
	if err != nil || stored.Data[settingsKey] == "" {
		return settings, err
	}
	if err := json.Unmarshal([]byte(stored.Data[settingsKey]), &settings); err != nil {
		return settings, fmt.Errorf("ConfigMap %s is damaged; mend it, or delete it once the BuilderManager has every setting: %w", SettingsName,
			err)
	}
	return settings, nil
}

// SaveSettings writes only what has changed.
func (p Place) SaveSettings(ctx context.Context, settings Settings) error {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	return p.write(ctx, SettingsName, map[string]string{settingsKey: string(encoded)})
}
