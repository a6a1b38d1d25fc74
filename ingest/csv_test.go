package ingest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACSVIsReadWithItsSideFilesAndMayStillGrow(t *testing.T) {
	s := newSite(t)
	const rows = "r,h,name\n2600000,1200000,first of all\n"
	types, system := "CoordX,CoordY,String", `PROJCS["a",AUTHORITY["EPSG","2056"]]`
	path := s.write("in/wells.csv", rows)
	s.write("in/wells.csvt", types)
	s.write("in/WELLS.prj", system)
	require.EqualValues(t, 1, s.ingest(plain, path).Rows)
	zipped := s.write("wells.zip", s.zipped("a.prj", system, "a.csv", rows, "a.csvt", types))
	require.Equal(t, 1, s.ingest(plain, zipped).Duplicates)

	require.NoError(t, os.WriteFile(path, []byte(rows+"2600001,1200001,second\n"), 0o600))
	result := s.ingest(plain, filepath.Dir(path))
	require.Equal(t, []int64{1, 0}, []int64{result.Rows, int64(result.Skipped)})
}
