package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/jobspec"
)

// ErrLocked is the error of a job that did not wait for its table.
var ErrLocked = errors.New("waiting for another job on this table")

// lock waits for each of the table's locks that the job needs. All jobs take them in one order.
func (r *Runner) lock(ctx context.Context, req jobs.Request, env job.Env) (unlock func(), err error) {
	var held []func()
	unlock = func() {
		for _, release := range held {
			release()
		}
	}
	for _, kind := range req.Lock().Parts() {
		release, err := r.lockOne(ctx, req, kind, env)
		if err != nil {
			unlock()
			return nil, err
		}
		held = append(held, release)
	}
	return unlock, nil
}

// lockOne takes a lock that the kernel frees if its holder dies.
func (r *Runner) lockOne(ctx context.Context, req jobs.Request, kind jobspec.Lock, env job.Env) (unlock func(), err error) {
	// In a local warehouse every process finds the locks, whatever its config.
	dir, identity := filepath.Join(r.config.StateDir, "locks"), fmt.Sprint(r.config.Catalog.URI, r.config.Warehouse, req.Table)
	if warehouse := r.config.LocalWarehouse(); warehouse != "" {
		if _, err := os.Stat(warehouse); errors.Is(err, fs.ErrNotExist) {
			return func() {}, nil // a job that fails must not leave an empty warehouse behind
		}
		dir, identity = filepath.Join(warehouse, ".geoberg", "locks"), req.Table
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("lock %s: %w", req.Table, err)
	}
	digest := sha256.Sum256([]byte(identity))
	file := flock.New(filepath.Join(dir, fmt.Sprintf("%x.%s", digest[:12], kind)), flock.SetPermissions(0o666))
	locked, err := file.TryLock()
	if err == nil && !locked {
		if r.NoWait {
			return nil, ErrLocked
		}
		env.Log.Warn(ErrLocked.Error())
		_, err = file.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", req.Table, err)
	}
	return func() { _ = file.Unlock() }, nil
}
