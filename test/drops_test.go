package test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/test/harness"
)

// runUnder runs geoberg through a command that restricts it, and returns its result whatever its exit code.
func runUnder(t *testing.T, s *harness.Site, wrapper []string, args ...string) (result job.IngestResult) {
	plain := s.Command(append(args, "--json")...)
	cmd := exec.Command(wrapper[0], slices.Concat(wrapper[1:], plain.Args)...)
	cmd.Dir, cmd.Env, cmd.Stderr = plain.Dir, plain.Env, t.Output()
	output, _ := cmd.Output()
	require.NoError(t, json.Unmarshal(output, &result), "%s", output)
	return result
}

// asOrdinaryUser takes from root the rights to read any folder and to lease any file.
func asOrdinaryUser(t *testing.T) []string {
	wrapper := []string{"setpriv", "--bounding-set=-lease,-dac_override,-dac_read_search"}
	if os.Getuid() != 0 || exec.Command(wrapper[0], wrapper[1], "true").Run() != nil {
		t.Skip("this needs root and setpriv, to make another user's files")
	}
	return wrapper
}

func emptyDrop(flags ...string) []string {
	return append([]string{"ingest", "gis.assets", "--drop", "drops", "--settle", "0s", "--partition-by", "none"}, flags...)
}

func TestADropOfAnotherUserKeepsItsEnd(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{nil, {"--delete-loaded"}} {
		s, wrapper := harness.New(t), asOrdinaryUser(t)
		writer, err := os.OpenFile(s.Write("drops/slow.json", featureLines(t, 0, 10)), os.O_WRONLY|os.O_APPEND, 0)
		require.NoError(t, err)
		defer writer.Close()
		require.NoError(t, writer.Chown(65534, 65534))
		require.EqualValues(t, 10, runUnder(t, s, wrapper, emptyDrop(flags...)...).Rows)
		_, err = writer.WriteString(featureLines(t, 10, 5))
		require.NoError(t, err)
		require.EqualValues(t, 5, runUnder(t, s, wrapper, emptyDrop(flags...)...).Rows)
		require.EqualValues(t, 15, statusOf(s.OK("status", "--json")).Rows)
	}
}

func TestAnUnreadableSubfolderBlocksNoDrop(t *testing.T) {
	t.Parallel()
	s, wrapper := harness.New(t), asOrdinaryUser(t)
	for name, mode := range map[string]os.FileMode{"closed": 0, "unsearchable": 0o444} {
		require.NoError(t, os.Chmod(filepath.Dir(s.Write("drops/"+name+"/a.json", featureLines(t, 0, 1))), mode))
	}
	s.Write("drops/open.json", featureLines(t, 1, 3))
	result := runUnder(t, s, wrapper, emptyDrop()...)
	require.Equal(t, []int{3, 2}, []int{int(result.Rows), result.Refused})
	require.Contains(t, result.Sources[0].Reason, "permission denied")
}

func TestManyDropsLoadUnderFewDescriptors(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	for i, line := range slices.Collect(strings.Lines(featureLines(t, 0, 600))) {
		s.Write(fmt.Sprintf("drops/%d.json", i), line)
	}
	limited := []string{"sh", "-c", `ulimit -n 256 && exec "$@"`, "sh"}
	require.EqualValues(t, 600, runUnder(t, s, limited, emptyDrop()...).Rows)
}

func TestTheWorkingFolderCanBeTheDropFolder(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Write("a.json", featureLines(t, 0, 3))
	s.Run("ingest", "gis.assets", "--drop", ".").Fails(2, "which would be taken for a drop")

	s.Warehouse = harness.New(t).Warehouse
	for _, loaded := range []int{1, 0} {
		result := harness.Decode[job.IngestResult](s.OK("ingest", "gis.assets", "--drop", ".", "--settle", "0s", "--json"))
		require.Equal(t, []int{loaded, 0}, []int{result.Loaded, result.Duplicates})
	}
}

func TestTheDaemonTakesAFileURLForADropFolder(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Write("drops/_SUCCESS", "")
	s.Write("drops/upload.json.part", "")
	d := s.Serve(fmt.Sprintf("tables: [{name: gis.assets, ingest: {drop: 'file://%s', settle: 0s}}]\n", s.Path("drops")))
	require.NoError(t, os.Rename(s.Write("staged", featureLines(t, 0, 3)), s.Path("drops/a.json")))
	s.Eventually("the drop is loaded", func() bool { return d.Metric("geoberg_ingested_rows_total") == 3 })
	require.Zero(t, d.Metric("geoberg_drop_backlog_files"))
}
