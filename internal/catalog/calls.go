package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/transport"
)

// caller makes the calls to a catalog: it repeats those that are safe to repeat, and classes their errors.
type caller struct {
	intercept storage.Interceptor
	// remote is false for SQLite, which does its own waiting.
	remote bool
	// deadline ends each attempt. It is 0 where the client has its own.
	deadline time.Duration
}

func (c caller) run(ctx context.Context, op, name string, again func(error) bool, do func(context.Context) error) error {
	attempt := func() error {
		ctx := ctx
		if c.deadline > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, c.deadline)
			defer cancel()
		}
		return do(ctx)
	}
	return classify(c.intercept.Run(op, name, func() error {
		if !c.remote {
			return attempt()
		}
		return storage.Retry(ctx, again, attempt)
	}))
}

// worthRepeating leaves out the timeouts that Retry does not count, as each try would take another.
func worthRepeating(err error) bool {
	return IsTransient(err) && (transport.IsSilence(err) || !errors.Is(err, context.DeadlineExceeded))
}

// read makes a call that changes nothing.
func (c caller) read(ctx context.Context, op, name string, do func(context.Context) error) error {
	return c.run(ctx, op, name, worthRepeating, do)
}

// change makes a call that must not take effect twice.
func (c caller) change(ctx context.Context, op, name string, do func(context.Context) error) error {
	return c.run(ctx, op, name, func(err error) bool { return isRefusal(err) && worthRepeating(err) }, do)
}

// commit makes a call that lands only on the state that it was made for, so it may be repeated.
// It fails with ErrUnknownOutcome unless every attempt was refused.
func (c caller) commit(ctx context.Context, name string, do func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := Linger(ctx)
	defer cancel()
	doubt := false
	err := c.run(ctx, "catalog-commit", name, func(err error) bool {
		doubt = doubt || !isRefusal(err)
		return worthRepeating(err) && !errors.Is(err, context.DeadlineExceeded)
	}, do)
	if err != nil && (doubt || !isRefusal(err)) {
		return fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
	}
	return err
}

// Linger returns a context that ends a few seconds after ctx: time enough to learn
// a commit's outcome from a working catalog, and no long wait for a silent one.
func Linger(ctx context.Context) (context.Context, context.CancelFunc) {
	return storage.Outlast(ctx, 3*time.Second)
}

// Persist repeats a step, which must be safe to repeat, for a few seconds while its error is transient.
func Persist(ctx context.Context, step func() error) error {
	return storage.Retry(ctx, worthRepeating, step)
}
