package tabletest

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// FlipBit damages a file's first page, and returns the function that restores it.
func FlipBit(t testing.TB, tbl *lake.Table, file *manifest.File) (restore func()) {
	t.Helper()
	intact, err := tbl.Storage().ReadFile(t.Context(), file.Path)
	require.NoError(t, err)
	damaged := slices.Clone(intact)
	damaged[30] ^= 4
	require.NoError(t, tbl.Storage().WriteFile(t.Context(), file.Path, damaged))
	return func() { require.NoError(t, tbl.Storage().WriteFile(t.Context(), file.Path, intact)) }
}

// ListAgain commits a second entry for a live file.
func ListAgain(t testing.TB, tbl *lake.Table, file *manifest.File) {
	t.Helper()
	again := *file
	again.Deletes, again.FirstRowID = nil, nil
	_, err := Fresh(t, tbl).Table.Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: []*manifest.File{&again}})
	require.NoError(t, err)
}

// Before returns an interceptor that lets another writer act once, just before the first call that matches.
func Before(match func(storage.Call) bool, act func()) storage.Interceptor {
	var once sync.Once
	return func(call storage.Call, do func() error) error {
		if match(call) {
			once.Do(act)
		}
		return do()
	}
}
