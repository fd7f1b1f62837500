package fetch

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// turns bounds concurrent work. One tenant gets at most half, so that its slow server does not stop the others.
type turns struct {
	all   *semaphore.Weighted
	share int64

	mu      sync.Mutex
	tenants map[string]*tenantTurns
}

type tenantTurns struct {
	*semaphore.Weighted
	users int
}

func newTurns(count int) *turns {
	return &turns{all: semaphore.NewWeighted(int64(count)), share: int64(max(1, count/2)), tenants: map[string]*tenantTurns{}}
}

// run calls work when it is the tenant's turn.
func (t *turns) run(ctx context.Context, tenant string, work func() error) error {
	own := t.count(tenant, +1)
	defer t.count(tenant, -1)
	for _, limit := range []*semaphore.Weighted{own, t.all} {
		if err := limit.Acquire(ctx, 1); err != nil {
			return err
		}
		defer limit.Release(1)
	}
	return work()
}

func (t *turns) count(tenant string, change int) *semaphore.Weighted {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.tenants[tenant]
	if own == nil {
		own = &tenantTurns{Weighted: semaphore.NewWeighted(t.share)}
		t.tenants[tenant] = own
	}
	if own.users += change; own.users == 0 {
		delete(t.tenants, tenant)
	}
	return own.Weighted
}
