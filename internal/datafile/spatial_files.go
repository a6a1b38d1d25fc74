package datafile

import (
	"context"
	"strings"
	"sync"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
)

// fileSpatials remembers each file's description. Files with equal labels share one.
type fileSpatials struct {
	byPath, byLabels sync.Map
}

// SpatialOf describes the spatial columns of a batch's file: the table's, with what the footer adds.
func (f *Dataset) SpatialOf(b *Batch) *Spatial { return f.spatialOf(b.source) }

func (f *Dataset) spatialOf(p *parquetFile) *Spatial {
	known, ok := f.files.byPath.Load(p.file.Path)
	if !ok {
		s := f.withLabels(f.labelsOf(p))
		var key strings.Builder
		for _, leaf := range f.Leaves {
			// Walking the schema gives one order, wherever a label came from.
			for n := leaf.node; n != nil; n = n.parent {
				if l := s.labelOf(n); l != nil {
					key.WriteString(l.key())
				}
			}
		}
		s.labelKey = key.String()
		known, _ = f.files.byLabels.LoadOrStore(s.labelKey, s)
		f.files.byPath.Store(p.file.Path, known)
	}
	return known.(*Spatial)
}

// FileSpatials describes each file as SpatialOf does. A file that cannot be read gets
// the table's description: the job that needs its rows reports it.
func (f *Dataset) FileSpatials(ctx context.Context, files []*manifest.File) ([]*Spatial, error) {
	all := make([]*Spatial, len(files))
	return all, parallel.Each(ctx, len(files), FooterReaders(), func(ctx context.Context, _, i int) error {
		if known, ok := f.files.byPath.Load(files[i].Path); ok {
			all[i] = known.(*Spatial)
			return nil
		}
		p, err := openParquet(ctx, f.Table, files[i], f.Shape)
		if err != nil {
			all[i] = &f.Spatial
			return skipUnreadable(files[i], err)
		}
		defer p.close()
		all[i] = f.spatialOf(p)
		return nil
	})
}
