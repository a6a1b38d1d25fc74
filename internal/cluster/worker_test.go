package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func newTestScratch(t *testing.T) *scratch {
	t.Helper()
	return newScratch(laketest.Table(t, tabletest.Schema, *iceberg.UnpartitionedSpec, nil))
}

// serve runs a task as a worker would. The task is given a function that closes its input.
func serve(t *testing.T, s *scratch, do func(ctx context.Context, w Worker, hangUp func() error) error) (r reply, err error) {
	t.Helper()
	detached, err := s.detach(t.Context(), s.table)
	require.NoError(t, err)
	head, err := json.Marshal(header{Build: build(), Task: "test", Table: detached, Scratch: s.folder})
	require.NoError(t, err)
	rest, executor := io.Pipe()
	defer executor.Close()
	var output bytes.Buffer
	env := tabletest.Env(t)
	env.Stdin, env.Stdout = io.MultiReader(strings.NewReader(string(head)+"{}"), rest), &output
	task := Task[any, any]{Name: "test", Do: func(ctx context.Context, w Worker, _ any) (any, error) { return nil, do(ctx, w, executor.Close) }}
	if err := Serve(t.Context(), env, func(int64) int64 { return env.Memory }, []Handler{task}); err != nil {
		return r, err
	}
	return r, json.Unmarshal(output.Bytes(), &r)
}

func TestAWorkerEndsWithItsExecutor(t *testing.T) {
	_, err := serve(t, newTestScratch(t), func(ctx context.Context, _ Worker, hangUp func() error) error {
		_ = hangUp()
		<-ctx.Done()
		return nil
	})
	require.ErrorContains(t, err, "given the task up")
}

func TestErrorsKeepTheirKind(t *testing.T) {
	for _, cause := range []error{fault.Errorf(fault.Corrupt, "gone: %w", fs.ErrNotExist), fault.Errorf(fault.Transient, "slow down"), io.EOF} {
		r, err := serve(t, newTestScratch(t), func(context.Context, Worker, func() error) error { return cause })
		require.NoError(t, err)
		require.ErrorContains(t, r.err(), cause.Error())
		assert.Equal(t, fault.ClassOf(cause), fault.ClassOf(r.err()))
		assert.Equal(t, fault.ClassOf(cause) == fault.Transient, r.Retry)
		assert.Equal(t, fault.ClassOf(cause) == fault.Corrupt, r.Missing)
	}
}

func TestOnlyTheFilesOfKeptAttemptsStay(t *testing.T) {
	s := newTestScratch(t)
	for _, name := range []string{"kept", "lost"} {
		r, err := serve(t, s, func(ctx context.Context, w Worker, _ func() error) error {
			file, err := w.Dataset.Table.Storage().Create(ctx, w.Dataset.Table.DataFolder()+"/"+name)
			if err != nil {
				return err
			}
			return file.Close()
		})
		require.NoError(t, err)
		require.NoError(t, r.err())
		if name == "kept" {
			s.keep(r.Attempt)
		}
	}
	require.NoError(t, s.sweep(t.Context()))
	folder, _ := pathname.Local(s.table.DataFolder())
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, left, 1)
	assert.Equal(t, "kept", left[0].Name())

	// The table's own folder is still there, but that proves nothing.
	r, err := serve(t, s, func(context.Context, Worker, func() error) error { return nil })
	require.NoError(t, err)
	require.ErrorContains(t, r.err(), "cannot reach the table's storage")
	assert.NotErrorIs(t, r.err(), fs.ErrNotExist)
}

func TestWorkersGetNoCatalogSecret(t *testing.T) {
	cat := laketest.Open(t, catalog.Config{Warehouse: t.TempDir(), Properties: map[string]string{"token": "t", "s3.secret-access-key": "s"}})
	tbl, err := cat.Create(t.Context(), "gis.assets", tabletest.Schema, *iceberg.UnpartitionedSpec, nil)
	require.NoError(t, err)
	detached, err := newScratch(tbl).detach(t.Context(), tbl)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"s3.secret-access-key": "s"}, detached.Properties)
}
