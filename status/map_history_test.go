package status

import (
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// historyOf makes a snapshot of each letter, oldest first and numbered from 1: + appends, t tidies
// manifests, ? is a rewrite with no id, and a capital is a rewrite by the compaction of that id.
func historyOf(letters string) (history []*tablemeta.Snapshot) {
	for i, letter := range letters {
		summary := &tablemeta.Summary{Operation: tablemeta.OpReplace, Properties: iceberg.Properties{"deleted-data-files": "3", "added-data-files": "1"}}
		switch letter {
		case '+':
			summary.Operation = tablemeta.OpAppend
		case 't':
			summary.Properties = nil
		case '?':
		default:
			summary.Properties[lake.CompactionIDKey] = string(letter)
		}
		history = append([]*tablemeta.Snapshot{{SnapshotID: int64(i + 1), Summary: summary}}, history...)
	}
	return history
}

func TestTheLastCompactionIsFoundWhole(t *testing.T) {
	type found struct{ before, after, removed, during, since int }
	for letters, want := range map[string]found{
		"++A":       {before: 2, after: 3, removed: 3},
		"+AAAt":     {before: 1, after: 4, removed: 9},
		"+AAtBB":    {before: 4, after: 6, removed: 6},
		"+A++A+t++": {before: 1, after: 5, removed: 6, during: 2, since: 3},
		"+A??":      {before: 3, after: 4, removed: 3},
	} {
		c := lastCompaction(historyOf(letters))
		require.Equal(t, want, found{int(c.before.SnapshotID), int(c.after.SnapshotID), c.FilesRemoved, c.ChangesDuring, c.ChangesSince}, letters)
	}
	for _, letters := range []string{"", "++t", "A+", "AA"} {
		require.Nil(t, lastCompaction(historyOf(letters)), letters)
	}
}
