package runner

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/fault"
)

func TestAnInterruptionHidesNeitherAnUnknownOutcomeNorAPanic(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.Equal(t, "interrupted", fault.Message(WhyStopped(ctx, errors.New("connection reset"))))

	unknown := fmt.Errorf("%w: %w (operation 7)", catalog.ErrUnknownOutcome, context.Canceled)
	err := WhyStopped(ctx, WhyStopped(ctx, unknown))
	require.Regexp(t, `^interrupted; the commit may or may not have landed.*operation 7`, fault.Message(err))
	require.Equal(t, fault.Interrupted, fault.ClassOf(err))

	require.ErrorContains(t, WhyStopped(ctx, errgroup.Catch(func() error { panic("a bug") })), "a bug")
}
