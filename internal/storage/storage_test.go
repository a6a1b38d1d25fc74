package storage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/fault"
)

func TestFilesAreFoundByTheirLiteralPaths(t *testing.T) {
	ctx, store, root := t.Context(), New(nil, nil), "file://"+t.TempDir()
	paths := []string{root + "/a%3Ab #1/x", root + "/one", root + "/two"}
	for _, path := range paths {
		require.NoError(t, store.WriteFile(ctx, path, []byte("data")))
	}
	var listed []string
	for object, err := range store.List(ctx, root) {
		require.NoError(t, err)
		listed = append(listed, object.Path)
	}
	assert.Equal(t, paths, listed)
	names, err := store.Names(ctx, root, "t")
	require.NoError(t, err)
	assert.Equal(t, []string{"two"}, names)

	file, err := store.Open(ctx, paths[0])
	require.NoError(t, err)
	defer file.Close()
	n, err := file.ReadAt(make([]byte, 8), 1)
	assert.Equal(t, 3, n)
	assert.Same(t, io.EOF, err)

	require.NoError(t, store.Delete(ctx, paths[0], root+"/missing"))
	_, err = store.ReadFile(ctx, paths[0])
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	injected := errors.New("injected")
	for _, op := range []string{"create", "write", "close"} {
		folder := t.TempDir()
		store := New(nil, func(call Call, do func() error) error {
			if call.Op != op {
				return do()
			}
			if op != "close" {
				_ = do()
			}
			return injected
		})
		file, err := store.Create(t.Context(), folder+"/file")
		if err == nil {
			_, _ = file.Write([]byte("a part"))
			assert.NoFileExists(t, folder+"/file")
			err = file.Close()
		}
		require.ErrorIs(t, err, injected, op)
		left, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Empty(t, left, op)
	}
}

func TestErrorsAreClassed(t *testing.T) {
	for cause, want := range map[error]fault.Class{syscall.ENOSPC: fault.Transient, fs.ErrPermission: fault.Failed} {
		err := New(nil, func(Call, func() error) error { return cause }).WriteFile(t.Context(), t.TempDir()+"/file", nil)
		assert.Equal(t, want, fault.ClassOf(err))
		assert.Equal(t, want == fault.Transient, IsFull(err))
		assert.Equal(t, want == fault.Failed, IsForbidden(err))
	}
}

func TestPropertiesLeaveOutTheCatalogsToken(t *testing.T) {
	assert.Equal(t, map[string]string{"s3.region": "r"}, New(map[string]string{"s3.region": "r", "token": "t"}, nil).Properties())
}
