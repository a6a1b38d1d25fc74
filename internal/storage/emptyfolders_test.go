package storage

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWriterOutlastsTheRemovalOfItsFolder(t *testing.T) {
	store, root := New(nil, nil), t.TempDir()
	removals, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for range removals {
			for range 20 {
				RemoveEmptied([]string{root + "/a=1/b=2/old"}, root, false)
			}
		}
	}()
	for range 100 {
		removals <- struct{}{}
		assert.NoError(t, store.WriteFile(t.Context(), root+"/a=1/b=2/new", nil))
		assert.NoError(t, store.Delete(t.Context(), root+"/a=1/b=2/new"))
	}
	close(removals)
	<-done
	assert.DirExists(t, root)
}

func TestALinkToAnEmptiedFolderStays(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.Symlink(t.TempDir(), root+"/a=1"))
	RemoveEmptied([]string{root + "/a=1/old"}, root, true)
	_, err := os.Stat(root + "/a=1")
	assert.NoError(t, err)
}
