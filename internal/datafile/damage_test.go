package datafile_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/datafile/filetest"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

func TestADamagedFileIsAnErrorThatNamesIt(t *testing.T) {
	tbl := plainTable(t, nil)
	files := filetest.Append(t, tbl, filetest.Assets(t, 0, 600, 1))
	format := filetest.Fresh(t, tbl)
	path, _ := lake.LocalPath(files[0].Path)
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	scan := func() error {
		_, err := format.Scan(t.Context(), files, datafile.ScanOptions{}, func(int, *datafile.Batch) error { return nil })
		return err
	}

	random, noticed := rand.New(rand.NewPCG(3, 4)), 0
	for range 1000 {
		damaged := slices.Clone(whole)
		// Half of the flips hit the footer.
		damaged[len(damaged)-1-random.IntN([]int{2000, len(damaged)}[random.IntN(2)])] ^= 1 << random.IntN(8)
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		if err := scan(); err != nil {
			require.ErrorContains(t, err, path)
			noticed++
		}
	}
	require.Greater(t, noticed, 100)

	require.NoError(t, os.Truncate(path, int64(len(whole)/2)))
	require.Equal(t, job.Corrupt, job.ClassOf(scan()))
	require.NoError(t, os.Remove(path))
	require.ErrorIs(t, scan(), fs.ErrNotExist)
	require.Equal(t, job.Corrupt, job.ClassOf(scan()))
}
