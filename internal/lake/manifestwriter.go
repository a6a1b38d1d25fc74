package lake

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// pendingManifest is a manifest to write.
type pendingManifest struct {
	// key is equal for manifests of equal content, across the attempts of a commit.
	key   string
	kind  manifestKind
	added bool
	// files has the entries. If it is empty, they are read from sources while the manifest is written.
	files   [][]*manifest.File
	sources []manifest.Manifest
}

// maxAddedFiles keeps a new manifest to a few megabytes.
const maxAddedFiles = 10_000

func kindOf(f *manifest.File) manifestKind {
	if f.IsData() {
		return manifestKind{f.SpecID, iceberg.ManifestContentData}
	}
	return manifestKind{f.SpecID, iceberg.ManifestContentDeletes}
}

// writeManifests returns the manifests of the new snapshot: those of added
// files, then the parent's in their order, rewritten where need be.
func (c *commit) writeManifests(ctx context.Context, fresh *Table, parent *parentSnapshot, rewrites [][]int, removed map[manifest.FileID]*manifest.File) ([]manifest.Manifest, error) {
	var pending []pendingManifest
	for _, files := range groupBy(c.Add, kindOf) {
		for chunk := range slices.Chunk(files, maxAddedFiles) {
			key := fmt.Sprint(fresh.Metadata().Version(), chunk[0].ID(), c.keptSequence == nil)
			pending = append(pending, pendingManifest{key: key, kind: kindOf(chunk[0]), added: true, files: [][]*manifest.File{chunk}})
		}
	}
	slots := make([]string, len(pending), len(pending)+len(parent.list))
	for i, d := range pending {
		slots[i] = d.key
	}
	for _, m := range parent.list {
		c.manifests[m.Path] = m
		slots = append(slots, m.Path)
	}
	parentSlots := slots[len(pending):]
	for _, group := range rewrites {
		for _, i := range group {
			parentSlots[i] = ""
		}
		if d := parent.replacement(fresh, group, removed); len(d.files)+len(d.sources) > 0 {
			pending, parentSlots[group[0]] = append(pending, d), d.key
		}
	}

	pending = slices.DeleteFunc(pending, func(d pendingManifest) bool { return c.manifests[d.key].Path != "" })
	written := make([]manifest.Manifest, len(pending))
	for i := range written {
		written[i].Path = c.newPath(fresh, "%[1]s-m%[2]d.avro")
	}
	err := parallel.IO(ctx, pending, func(ctx context.Context, i int, d pendingManifest) (err error) {
		written[i], err = c.writeManifest(ctx, fresh, written[i].Path, d, removed)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, d := range pending {
		c.manifests[d.key] = written[i]
	}
	var list []manifest.Manifest
	for _, key := range slots {
		if key != "" {
			list = append(list, c.manifests[key])
			c.used[c.manifests[key].Path] = true
		}
	}
	return list, nil
}

// replacement describes the manifest that takes the place of a group of the parent's.
func (p *parentSnapshot) replacement(fresh *Table, group []int, removed map[manifest.FileID]*manifest.File) pendingManifest {
	d := pendingManifest{kind: manifestKind{p.list[group[0]].SpecID, p.list[group[0]].Content}}
	key := fmt.Append(nil, fresh.Metadata().Version())
	for _, i := range group {
		key = fmt.Append(key, fresh.manifestKey(&p.list[i]))
		if p.files == nil {
			d.sources = append(d.sources, p.list[i])
		} else if len(p.files[i]) > 0 {
			d.files = append(d.files, p.files[i])
		}
	}
	for _, files := range d.files {
		for position, file := range files {
			if removed[file.ID()] != nil {
				key = fmt.Append(key, " ", position)
			}
		}
		key = append(key, ';')
	}
	d.key = string(key)
	return d
}

// newPath names a metadata file after the operation and a running number.
func (c *commit) newPath(fresh *Table, pattern string) string {
	path := pathname.Join(fresh.MetadataFolder(), fmt.Sprintf(pattern, c.operationID, len(c.written)))
	c.written = append(c.written, path)
	return path
}

// writeManifest returns the new manifest's line for the list.
func (c *commit) writeManifest(ctx context.Context, fresh *Table, path string, d pendingManifest, removed map[manifest.FileID]*manifest.File) (manifest.Manifest, error) {
	spec, err := fresh.partitionSpec(d.kind.specID)
	if err != nil {
		return manifest.Manifest{}, err
	}
	header := manifest.Header{Spec: spec, Content: d.kind.content, SnapshotID: c.snapshotID, Sequence: c.keptSequence}
	m, data, err := manifest.Encode(fresh.Metadata(), header, func(add manifest.AddEntry) error {
		write := func(file *manifest.File) error {
			switch {
			case d.added:
				return add(file, iceberg.EntryStatusADDED)
			case removed[file.ID()] != nil && c.Scrub:
				bare := *file
				bare.Columns = nil
				return add(&bare, iceberg.EntryStatusDELETED)
			case removed[file.ID()] != nil:
				return add(file, iceberg.EntryStatusDELETED)
			}
			return add(file, iceberg.EntryStatusEXISTING)
		}
		if len(d.sources) > 0 {
			return fresh.streamManifests(ctx, d.sources, write)
		}
		return visitAll(d.files, write)
	})
	if err != nil {
		return m, err
	}
	m.Path = path
	return m, fresh.Storage().WriteFile(ctx, path, data)
}

// writeList writes the manifest list of a snapshot, and names it there.
func (c *commit) writeList(ctx context.Context, fresh *Table, snapshot *tablemeta.Snapshot, list []manifest.Manifest) error {
	data, err := manifest.EncodeList(fresh.Metadata(), snapshot, list)
	if err != nil {
		return err
	}
	snapshot.ManifestList = c.newPath(fresh, "snap-"+fmt.Sprint(c.snapshotID)+"-%[2]d-%[1]s.avro")
	c.used[snapshot.ManifestList] = true
	return fresh.Storage().WriteFile(ctx, snapshot.ManifestList, data)
}
