package expiry

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

const dayMs = 24 * 60 * 60 * 1000

// history has snapshots 1 to 6 on main, made 11, 9, 7, 5.5, 3 and 1 days ago.
// Snapshots 7 and 8 branch off 2, and are 8 and 2 days old.
func history(t *testing.T, now time.Time, props iceberg.Properties, refs ...tablemeta.Update) *tablemeta.Metadata {
	base, err := tablemeta.New(testSchema, *iceberg.UnpartitionedSpec, "/t", props)
	require.NoError(t, err)
	text := `{"format-version":2,"table-uuid":"%s","location":"/t","last-sequence-number":8,"last-updated-ms":%d,"last-column-id":1,
		"current-schema-id":0,"schemas":[%s],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,
		"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":%s,"current-snapshot-id":6,"snapshots":%s}`
	var snapshots []tablemeta.Snapshot
	for i, age := range []float64{11, 9, 7, 5.5, 3, 1, 8, 2} {
		snapshots = append(snapshots, tablemeta.Snapshot{
			SnapshotID: int64(i + 1), SequenceNumber: int64(i + 1), ParentSnapshotID: new([]int64{0, 1, 2, 3, 4, 5, 2, 7}[i]),
			TimestampMs: now.UnixMilli() - int64(age*dayMs), ManifestList: "/t/list",
		})
	}
	metadata, err := tablemeta.Parse(fmt.Appendf(nil, text, base.TableUUID(), now.UnixMilli(),
		must(json.Marshal(testSchema)), must(json.Marshal(base.Properties())), must(json.Marshal(snapshots))))
	require.NoError(t, err)
	return must(metadata.Apply("", refs...))
}

func unlessZero[T int | int64](value T) *T {
	if value == 0 {
		return nil
	}
	return &value
}

func TestRetention(t *testing.T) {
	days := func(n int) *job.Duration { return new(job.Duration(time.Duration(n) * 24 * time.Hour)) }
	branch := func(name string, id, maxAge int64, keep int) []tablemeta.Update {
		return []tablemeta.Update{tablemeta.SetRef(name, tablemeta.SnapshotRef{
			SnapshotID: id, SnapshotRefType: tablemeta.BranchRef, MaxSnapshotAgeMs: unlessZero(maxAge), MinSnapshotsToKeep: unlessZero(keep),
		})}
	}
	tag := func(id, maxRefAge int64) []tablemeta.Update {
		return []tablemeta.Update{tablemeta.SetRef("tag", tablemeta.SnapshotRef{SnapshotID: id, SnapshotRefType: tablemeta.TagRef, MaxRefAgeMs: unlessZero(maxRefAge)})}
	}
	for name, c := range map[string]struct {
		props   iceberg.Properties
		opts    job.ExpireOptions
		ref     []tablemeta.Update
		expired []int64
		refs    []string
	}{
		"five days by default":         {expired: []int64{1, 2, 3, 4, 7}},
		"the head always stays":        {opts: job.ExpireOptions{OlderThan: days(0)}, expired: []int64{1, 2, 3, 4, 5, 7, 8}},
		"count outweighs age":          {opts: job.ExpireOptions{RetainLast: new(4)}, expired: []int64{1, 2, 7}},
		"table age":                    {props: iceberg.Properties{tablemeta.MaxSnapshotAgeMsKey: fmt.Sprint(10 * dayMs)}, expired: []int64{1}},
		"table count":                  {props: iceberg.Properties{tablemeta.MinSnapshotsToKeepKey: "5"}, expired: []int64{1, 7}},
		"options outweigh the table":   {props: iceberg.Properties{tablemeta.MinSnapshotsToKeepKey: "5"}, opts: job.ExpireOptions{RetainLast: new(3)}, expired: []int64{1, 2, 3, 7}},
		"a branch outweighs options":   {ref: branch("main", 6, 8*dayMs, 0), opts: job.ExpireOptions{OlderThan: days(0)}, expired: []int64{1, 2, 7, 8}},
		"a branch can keep less":       {ref: branch("main", 6, 1, 0), expired: []int64{1, 2, 3, 4, 5, 7}},
		"a side branch's count":        {ref: branch("side", 8, 0, 3), expired: []int64{1, 3, 4}},
		"a tag keeps only its own":     {ref: tag(3, 0), expired: []int64{1, 2, 4, 7}},
		"a tag's own age":              {ref: tag(3, 6*dayMs), expired: []int64{1, 2, 3, 4, 7}, refs: []string{"tag"}},
		"reference age, never of main": {ref: tag(3, 0), props: iceberg.Properties{tablemeta.MaxRefAgeMsKey: "1"}, expired: []int64{1, 2, 3, 4, 7}, refs: []string{"tag"}},
	} {
		t.Run(name, func(t *testing.T) {
			now := time.Now()
			verdict := must(planRetention(history(t, now, c.props, c.ref...), c.opts, now))
			assert.Equal(t, c.expired, verdict.expiredIDs())
			assert.Equal(t, c.refs, verdict.expiredRefs)
			assert.Len(t, verdict.kept, 8-len(c.expired))
		})
	}
}

func TestRetentionRefusesPropertiesThatForbidItOrAreUnclear(t *testing.T) {
	for key, value := range map[string]string{tablemeta.GCEnabledKey: "false", tablemeta.MaxSnapshotAgeMsKey: "30d", tablemeta.MinSnapshotsToKeepKey: "-1"} {
		_, err := planRetention(history(t, time.Now(), iceberg.Properties{key: value}), job.ExpireOptions{}, time.Now())
		assert.ErrorContains(t, err, key)
	}
}
