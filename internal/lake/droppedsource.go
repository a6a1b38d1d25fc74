package lake

import (
	"context"
	"slices"

	"github.com/apache/iceberg-go"
)

// Once a partition field's source column is dropped, Java takes its values as each manifest happens to type
// them, and fails every scan if a delete file and its data file disagree. The type may have been
// widened since, or be in no schema any more, so such a spec's manifests are only ever written together.

// hasDroppedSource reports whether a spec has a field whose type only its manifests tell.
func (t *Table) hasDroppedSource(specID int) bool {
	spec := t.Metadata().PartitionSpecByID(specID)
	if spec == nil {
		return false
	}
	for _, field := range spec.Fields() {
		switch field.Transform.(type) {
		case iceberg.IdentityTransform, iceberg.TruncateTransform:
			if _, found := t.Metadata().CurrentSchema().FindTypeByID(field.SourceID()); !found {
				return true
			}
		}
	}
	return false
}

// withDroppedSources adds to the groups of manifests to rewrite those that must keep the same types.
func (c *commit) withDroppedSources(ctx context.Context, fresh *Table, parent *parentSnapshot, groups [][]int) (_ [][]int, err error) {
	written, hasDeletes, due := map[int]bool{}, map[int]bool{}, map[int]bool{}
	for _, file := range c.Add {
		written[file.SpecID] = true
		hasDeletes[file.SpecID] = hasDeletes[file.SpecID] || !file.IsData()
	}
	for _, i := range slices.Concat(groups...) {
		written[parent.list[i].SpecID], due[i] = true, true
	}
	for _, m := range parent.list {
		hasDeletes[m.SpecID] = hasDeletes[m.SpecID] || m.Content == iceberg.ManifestContentDeletes
	}
	for specID := range written {
		written[specID] = hasDeletes[specID] && fresh.hasDroppedSource(specID)
	}
	count := len(groups)
	for i, m := range parent.list {
		if written[m.SpecID] && !due[i] {
			groups = append(groups, []int{i})
		}
	}
	if len(groups) > count {
		parent.files, err = fresh.readManifests(ctx, parent.list)
	}
	return groups, err
}
