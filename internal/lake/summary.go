package lake

import (
	"maps"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

const operationIDKey = "geoberg.operation-id"

// CompactionIDKey has one value in the summaries of all the snapshots that one compaction commits.
const CompactionIDKey = "geoberg.compaction-id"

// totals counts files under the names that a snapshot summary gives them,
// without their "added-", "removed-" or "total-".
type totals map[string]int64

var totalNames = []string{"data-files", "delete-files", "records", "files-size", "position-deletes", "equality-deletes"}

func (t totals) add(files []*manifest.File) {
	for _, file := range files {
		size, kind, rows := file.Size, "data-files", "records"
		switch {
		case file.IsVector():
			size, kind, rows = file.ContentSize, "dvs", "position-deletes"
		case file.Content == iceberg.EntryContentPosDeletes:
			kind, rows = "position-delete-files", "position-deletes"
		case file.Content == iceberg.EntryContentEqDeletes:
			kind, rows = "equality-delete-files", "equality-deletes"
		}
		if !file.IsData() {
			t["delete-files"]++
		}
		t[kind]++
		t[rows] += file.Rows
		t["files-size"] += size
	}
}

// totalsOf reads the totals of a snapshot, which its writer may have left out.
func totalsOf(snapshot *tablemeta.Snapshot) (t totals, known bool) {
	if snapshot == nil || snapshot.Summary == nil {
		return nil, false
	}
	t = totals{}
	for _, name := range totalNames {
		var err error
		if t[name], err = strconv.ParseInt(snapshot.Summary.Properties["total-"+name], 10, 64); err != nil {
			return nil, false
		}
	}
	return t, true
}

func (c *commit) summarize(parent *parentSnapshot, removedByID map[manifest.FileID]*manifest.File) *tablemeta.Summary {
	removedFiles := slices.Collect(maps.Values(removedByID))
	added, removed := totals{}, totals{}
	added.add(c.Add)
	removed.add(removedFiles)
	partitions := groupBy(slices.Concat(c.Add, removedFiles), (*manifest.File).PartitionKey)

	props := iceberg.Properties{}
	maps.Copy(props, c.Summary)
	props["engine-name"] = "geoberg"
	props[operationIDKey] = c.operationID
	props["changed-partition-count"] = strconv.Itoa(len(partitions))
	for name, count := range added {
		props["added-"+name] = strconv.FormatInt(count, 10)
	}
	for name, count := range removed {
		prefix := "removed-"
		if name == "data-files" || name == "records" {
			prefix = "deleted-"
		}
		props[prefix+name] = strconv.FormatInt(count, 10)
	}
	for _, name := range totalNames {
		props["total-"+name] = strconv.FormatInt(parent.totals[name]+added[name]-removed[name], 10)
	}
	return &tablemeta.Summary{Operation: c.Operation, Properties: props}
}

func groupBy[K comparable, V any](values []V, key func(V) K) map[K][]V {
	groups := map[K][]V{}
	for _, value := range values {
		k := key(value)
		groups[k] = append(groups[k], value)
	}
	return groups
}
