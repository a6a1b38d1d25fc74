package runner

import (
	"context"
	"errors"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/fault"
)

// WhyStopped returns the error to report for a job that ended with err. Libraries do
// not all pass a cancellation on, so once ctx has ended its cause replaces their
// errors. What the operator needs to know in any case is kept.
func WhyStopped(ctx context.Context, err error) error {
	if err == nil || ctx.Err() == nil {
		return err
	}
	if _, panicked := errors.AsType[*errgroup.Panic](err); panicked || errors.As(err, new(uncertain)) {
		return err
	}
	if errors.Is(err, catalog.ErrUnknownOutcome) {
		return uncertain{context.Cause(ctx), err}
	}
	return context.Cause(ctx)
}

// uncertain is a job that was stopped in mid-commit. It has the class of its cause, and so is never retried.
type uncertain struct{ cause, commit error }

func (u uncertain) Unwrap() error { return u.cause }

func (u uncertain) Error() string {
	return fault.Message(u.cause) + "; " + u.commit.Error() + ". See `geoberg status` before you repeat the job"
}
