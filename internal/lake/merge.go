package lake

import (
	"context"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// parentSnapshot is what an attempt knows of the snapshot that it builds on.
type parentSnapshot struct {
	list []manifest
	// files has the live files of each manifest that the attempt had to read.
	files [][]*File
	// merges are the groups of manifests, by index, that each become one.
	merges [][]int
	totals totals
}

// tidyMergeCount is how many small manifests make a commit of its own worthwhile.
const tidyMergeCount = 16

// readParent reads as little as the change allows: for an append, the manifest
// list and now and then the small manifests that are due to merge.
func (c *commit) readParent(ctx context.Context, fresh *Table) (*parentSnapshot, error) {
	snapshot := fresh.Metadata().CurrentSnapshot()
	list, _, err := fresh.readList(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	p := &parentSnapshot{list: slices.DeleteFunc(list, func(m manifest) bool { return m.spent() })}
	props := fresh.Metadata().Properties()
	target := int64(props.GetInt(table.ManifestTargetSizeBytesKey, table.ManifestTargetSizeBytesDefault))
	if c.tidy != nil {
		p.merges = planMerges(p.list, tidyMergeCount, target)
	} else if props.GetBool(table.ManifestMergeEnabledKey, true) {
		p.merges = planMerges(p.list, props.GetInt(table.ManifestMinMergeCountKey, table.ManifestMinMergeCountDefault), target)
	}

	var known bool
	if p.totals, known = totalsOf(snapshot); !known || !p.totals.agreesWith(p.list) || c.Operation != table.OpAppend {
		if p.files, err = fresh.readManifests(ctx, p.list); err != nil {
			return nil, err
		}
		p.totals = totals{}
		for _, files := range p.files {
			p.totals.add(files)
		}
		return p, nil
	}
	due := slices.Concat(append(p.rewrites(nil), fresh.unconfirmed(ctx, snapshot, p.list))...)
	if len(due) == 0 {
		return p, nil
	}
	some := make([]manifest, len(due))
	for i, index := range due {
		some[i] = p.list[index]
	}
	files, err := fresh.readManifests(ctx, some)
	if err != nil {
		return nil, err
	}
	p.files = make([][]*File, len(p.list))
	for i, index := range due {
		p.files[index] = files[i]
	}
	return p, nil
}

type manifestKind struct {
	specID  int
	content iceberg.ManifestContent
}

// planMerges packs small manifests of one kind into groups of up to target
// bytes, once there are minCount of them. Those over an eighth of the target
// stay as they are, so that a merge does not grow with the table.
func planMerges(list []manifest, minCount int, target int64) (merges [][]int) {
	small := map[manifestKind][]int{}
	for i, m := range list {
		if kind := (manifestKind{m.SpecID, m.Content}); m.Length < target/8 {
			small[kind] = append(small[kind], i)
		}
	}
	for _, indexes := range small {
		if len(indexes) < minCount {
			continue
		}
		var group []int
		var size int64
		for _, i := range indexes {
			if size+list[i].Length > target {
				merges, group, size = append(merges, group), nil, 0
			}
			group, size = append(group, i), size+list[i].Length
		}
		if len(group) > 1 {
			merges = append(merges, group)
		}
	}
	return merges
}

// rewrites returns the groups of manifests that cannot be carried over as they are.
func (p *parentSnapshot) rewrites(removed map[fileID]*File) [][]int {
	groups := slices.Clone(p.merges)
	merged := make([]bool, len(p.list))
	for _, i := range slices.Concat(groups...) {
		merged[i] = true
	}
	isRemoved := func(f *File) bool { return removed[f.id()] != nil }
	for i, m := range p.list {
		if !merged[i] && (m.uncounted || len(removed) > 0 && slices.ContainsFunc(p.files[i], isRemoved)) {
			groups = append(groups, []int{i})
		}
	}
	return groups
}
