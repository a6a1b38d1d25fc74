package lake

import (
	"context"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// parentSnapshot is what an attempt knows of the snapshot that it builds on.
type parentSnapshot struct {
	list []manifest.Manifest
	// files has the live files of each manifest. An append does without.
	files [][]*manifest.File
	// merges are the groups of manifests, by index, that each become one.
	merges [][]int
	totals totals
}

// tidyMergeCount is how many small manifests make a commit of its own worthwhile.
const tidyMergeCount = 16

// compactedManifest is the size up to which a compaction joins manifests, since a query pays for each that it opens.
const compactedManifest = 256 << 10

// readParent reads as little as the change allows: for an append, mostly just the manifest list.
func (c *commit) readParent(ctx context.Context, fresh *Table) (*parentSnapshot, error) {
	snapshot := fresh.Metadata().CurrentSnapshot()
	list, _, err := fresh.readList(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	p := &parentSnapshot{list: slices.DeleteFunc(list, func(m manifest.Manifest) bool { return m.OnlyRemovals() })}
	if c.Operation == tablemeta.OpAppend {
		err = p.check(ctx, fresh, snapshot)
	} else if p.files, err = fresh.readManifests(ctx, p.list); err == nil {
		p.totals = totals{}
		for _, files := range p.files {
			p.totals.add(files)
		}
	}
	if err != nil {
		return nil, err
	}
	props := fresh.Metadata().Properties()
	target := int64(props.GetInt(tablemeta.ManifestTargetSizeBytesKey, tablemeta.ManifestTargetSizeBytesDefault))
	if c.tidy != nil {
		p.merges = planMerges(p.list, tidyMergeCount, target)
	} else if props.GetBool(tablemeta.ManifestMergeEnabledKey, true) {
		p.merges = planMerges(p.list, props.GetInt(tablemeta.ManifestMinMergeCountKey, tablemeta.ManifestMinMergeCountDefault), target)
		if len(p.merges) == 0 && c.Operation == tablemeta.OpReplace {
			p.merges = planMerges(p.list, 2, min(target, compactedManifest))
		}
	}
	return p, nil
}

// check finds the totals for an append, and reads the manifests that nothing vouches for. It keeps no file.
func (p *parentSnapshot) check(ctx context.Context, fresh *Table, snapshot *tablemeta.Snapshot) error {
	var known bool
	if p.totals, known = totalsOf(snapshot); known && p.totals.agreesWith(p.list) {
		return parallel.IO(ctx, fresh.unverified(ctx, snapshot, p.list), func(ctx context.Context, _, i int) error {
			return fresh.scanManifest(ctx, &p.list[i], func(*manifest.File) error { return nil })
		})
	}
	var mu sync.Mutex
	p.totals = totals{}
	filled := map[string]bool{}
	err := parallel.IO(ctx, p.list, func(ctx context.Context, _ int, m manifest.Manifest) error {
		return fresh.scanManifest(ctx, &m, func(file *manifest.File) error {
			mu.Lock()
			defer mu.Unlock()
			p.totals.add([]*manifest.File{file})
			filled[m.Path] = true
			return nil
		})
	})
	p.list = slices.DeleteFunc(p.list, func(m manifest.Manifest) bool { return !filled[m.Path] })
	return err
}

type manifestKind struct {
	specID  int
	content iceberg.ManifestContent
}

// planMerges packs small manifests of one kind into groups of up to target
// bytes, once there are minCount of them. Those over an eighth of the target
// stay as they are, so that a merge does not grow with the table.
func planMerges(list []manifest.Manifest, minCount int, target int64) (merges [][]int) {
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
func (p *parentSnapshot) rewrites(removed map[manifest.FileID]*manifest.File, scrub bool) [][]int {
	groups := slices.Clone(p.merges)
	merged := make([]bool, len(p.list))
	for _, i := range slices.Concat(groups...) {
		merged[i] = true
	}
	isRemoved := func(f *manifest.File) bool { return removed[f.ID()] != nil }
	for i, m := range p.list {
		if !merged[i] && (m.Uncounted() || scrub && m.DeletedFiles > 0 || len(removed) > 0 && slices.ContainsFunc(p.files[i], isRemoved)) {
			groups = append(groups, []int{i})
		}
	}
	return groups
}
