package build

import (
	"context"
	"errors"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/buildermgr/builder-manager/internal/cause"
)

// backoff paces every call that a build repeats: to its agent, to storage and to a registry.
var backoff = wait.Backoff{Duration: 20 * time.Millisecond, Factor: 2, Cap: 2 * time.Second, Steps: math.MaxInt}

// Retry repeats call until it succeeds, gives a cause.Error, or ctx ends. It returns the last error that call gave by itself.
func Retry(ctx context.Context, call func(context.Context) error) (last error) {
	_ = backoff.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (done bool, _ error) {
		err := call(ctx)
		_, isCause := errors.AsType[*cause.Error](err)
		if done = err == nil || isCause; done || last == nil || ctx.Err() == nil {
			last = err
		}
		return done, nil
	})
	return last
}
