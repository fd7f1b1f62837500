package options

import (
	"fmt"
	"time"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

// Image holds the options of a PackageImage.
type Image struct {
	Rollout
	Rebuild, CheckNow string
	// AutoUpdate is nil for the operator's default.
	AutoUpdate *bool
	Problems   Problems
}

// OfImage reads a PackageImage's annotations.
func OfImage(annotations map[string]string) Image {
	var o Image
	known := readers{
		v1alpha1.RebuildAnnotation:    func(value string) error { o.Rebuild = shortToken(value); return nil },
		v1alpha1.CheckNowAnnotation:   func(value string) error { o.CheckNow = shortToken(value); return nil },
		v1alpha1.AutoUpdateAnnotation: optionalBool(&o.AutoUpdate, false),
	}
	o.addReaders(known)
	o.Problems = known.read("a PackageImage", annotations)
	return o
}

func shortToken(value string) string { return fmt.Sprintf("%.256s", token(value)) }

// Rollout says how a new image reaches a workload.
type Rollout struct {
	ReportOnly     bool
	RolloutTimeout time.Duration
}

func (r *Rollout) addReaders(known readers) {
	r.RolloutTimeout = 5 * time.Minute
	known[v1alpha1.RejectionsAnnotation] = func(string) error { return nil } // the operator's own
	known[v1alpha1.RolloutTimeoutAnnotation] = func(value string) error {
		timeout, err := spelling.Duration(value, time.Second)
		if err == nil {
			r.RolloutTimeout = timeout
		}
		return err
	}
	known[v1alpha1.RolloutAnnotation] = func(value string) error {
		mode, err := spelling.Choice(value, "report", "apply")
		r.ReportOnly = mode != "apply"
		return err
	}
}
