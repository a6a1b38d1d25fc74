package expiry

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
)

func numberedMember(i int) member {
	path := fmt.Sprintf("/%s/%d.parquet", strings.Repeat("x", i%5*2000), i)
	return member{path, job.TableFile{Kind: job.DataFile, Path: "file://" + path, Size: int64(i)}, "m.avro"}
}

func TestAPathSetIsExactWhereverItLies(t *testing.T) {
	for name, change := range map[string]func(*spill){
		"on disk":               func(*spill) {},
		"with no disk":          func(s *spill) { s.dir = filepath.Join(s.dir, "gone") },
		"when digests coincide": func(s *spill) { s.digest = func(key string) uint64 { return uint64(len(key)) << 32 } },
	} {
		t.Run(name, func(t *testing.T) {
			spilled := newSpill(t.TempDir())
			defer spilled.close()
			change(spilled)
			set, want := spilled.newSet(), []member(nil)
			for i := 0; i < 1200; i += 2 {
				want = append(want, numberedMember(i))
				require.True(t, set.add(numberedMember(i)))
			}
			for i := range 1200 {
				require.Equal(t, i%2 == 0, set.has(numberedMember(i).key))
			}
			require.False(t, set.add(want[0]))
			require.Equal(t, want, slices.Collect(set.all()))
			require.Equal(t, name == "with no disk", spilled.memory() > 2*maxTail)
			require.NoError(t, spilled.err)
		})
	}
}

func TestAPathSetTellsOfAFailedRead(t *testing.T) {
	spilled := newSpill(t.TempDir())
	set := spilled.newSet()
	for i := range 600 {
		set.add(numberedMember(i))
	}
	spilled.close()
	set.has(numberedMember(0).key)
	require.Error(t, spilled.err)
}
