package ingest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/storage"
)

func TestAwkwardNamesBlockNoDrop(t *testing.T) {
	for name, archive := range map[string]string{"own archive": "", "another archive": "elsewhere"} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			opts := s.dropOptions(0)
			if archive != "" {
				opts.Archive = filepath.Join(s.dir, archive)
			}
			long := strings.Repeat("é", 125)
			s.drop("archive", features("archive"), time.Hour)
			s.drop("refused", features("refused"), time.Hour)
			s.drop(long+".json", features("long"), time.Hour)
			s.drop(long+".text", "not GeoJSON", time.Hour)
			s.drop("bad", "not GeoJSON", time.Hour)
			s.drop("good", features("good"), time.Hour)
			result := s.ingest(opts)
			require.Equal(t, []int{4, 2}, []int{result.Loaded, result.Refused})

			s.drop(long+".json", features("again"), time.Hour)
			s.drop("bad/inner", "not GeoJSON", time.Hour)
			s.drop("good/inner", features("inner"), time.Hour)
			result = s.ingest(opts)
			require.Equal(t, []int{2, 1}, []int{result.Loaded, result.Refused})

			require.Equal(t, &job.IngestResult{}, s.ingest(opts), "all were cleared")
			require.Equal(t, "again archive good inner long refused", s.ids())
			reasons, _ := filepath.Glob(filepath.Join(opts.Drop, "refused", "*.reason.txt"))
			require.Len(t, reasons, 3)
		})
	}
}

func TestLinksThatLeadNowhereAreReported(t *testing.T) {
	s := newSite(t)
	folder := filepath.Dir(s.drop("a.json", features("a"), time.Hour))
	s.drop("_temporary/0/part-0.json", features("unfinished"), time.Hour)
	for name, target := range map[string]string{"loop.json": "loop.json", "lost.json": "nothing", "folder": s.dir} {
		require.NoError(t, os.Symlink(target, filepath.Join(folder, name)))
	}
	result := s.ingest(s.dropOptions(0))
	require.Equal(t, []int{1, 2, 1}, []int{result.Loaded, result.Refused, result.Skipped})
	require.Equal(t, "a", s.ids())

	_, err := s.try(plain, folder)
	require.ErrorContains(t, err, "2 files were refused")
	require.NoError(t, os.RemoveAll(filepath.Join(folder, "archive")))
	_, err = s.try(plain, folder)
	require.ErrorContains(t, err, "2 files were refused", "a folder with nothing else")
}

func TestADropThatCannotBeMovedHoldsNoLaterBatchBack(t *testing.T) {
	s := newSite(t)
	opts := s.dropOptions(0)
	opts.Archive = filepath.Join(s.dir, "elsewhere")
	s.drop("stuck", features("stuck"), 2*time.Hour)
	const filesPerBatch = 500
	for i := range filesPerBatch {
		s.drop("empty/"+strings.Repeat("a", 1+i%50)+strings.Repeat("b", i/50), "", time.Hour)
	}
	s.drop("last", features("last"), time.Minute)
	_, err := s.through(func(call storage.Call, do func() error) error {
		if strings.HasSuffix(call.Path, "/stuck") {
			return errors.New("no room")
		}
		return do()
	}).try(opts)
	require.ErrorContains(t, err, "drops/stuck: no room")
	require.Equal(t, "last stuck", s.ids())
}

func TestAnArchiveInTheDropFolderIsNotLoadedHoweverItIsSpelled(t *testing.T) {
	s := newSite(t)
	opts := s.dropOptions(0)
	s.drop("a.json", features("a"), time.Hour)
	require.NoError(t, os.Symlink("drops", filepath.Join(s.dir, "link")))
	opts.Archive = "file://" + filepath.Join(s.dir, "link")
	_, err := s.try(opts)
	require.ErrorContains(t, err, "the drop folder itself")
	opts.Archive += "/done"
	require.Equal(t, 1, s.ingest(opts).Loaded)
	require.Equal(t, &job.IngestResult{}, s.ingest(opts))
}

func TestDropsStayOutOfTables(t *testing.T) {
	s := newSite(t)
	s.spec.Properties = map[string]string{"write.data.path": filepath.Join(s.dir, "lake/data")}
	s.load(plain, features("a"))
	location := filepath.Join(s.dir, "warehouse/gis/assets")
	s.write("warehouse/gis/assets/in/b.json", features("b"))
	s.drop("b.json", features("b"), time.Hour)
	require.NoError(t, os.Symlink(location, filepath.Join(s.dir, "link")))
	for drop, archive := range map[string]string{
		"warehouse/gis": "", "warehouse/gis/assets/metadata": "", "link/in": "", "lake": "", "lake/data": "", "drops": "link/old",
	} {
		opts := s.dropOptions(0)
		if opts.Drop = filepath.Join(s.dir, drop); archive != "" {
			opts.Archive = filepath.Join(s.dir, archive)
		}
		_, err := s.try(opts)
		require.ErrorContains(t, err, "overlaps the Iceberg table", drop)
		require.Equal(t, "a", s.ids())
	}

	s.drop("stray.parquet", "PAR1", time.Hour)
	s.drop("metadata/2027-parcels.metadata.json", "{}", time.Hour)
	result := s.ingest(s.dropOptions(0))
	require.Equal(t, []int{1, 2}, []int{result.Loaded, result.Refused})
}
