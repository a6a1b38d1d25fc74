package datafile

import (
	"context"
	"sync"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/spatial"
)

// fileProfiles remembers each file's description. Files with equal labels share one.
type fileProfiles struct {
	byPath, byLabels sync.Map
}

// ProfileOf describes the spatial columns of a batch's file: the table's, with what the footer adds.
func (d *Dataset) ProfileOf(b *Batch) *spatial.Profile { return d.profileOf(b.source) }

func (d *Dataset) profileOf(p *openFile) *spatial.Profile {
	known, ok := d.files.byPath.Load(p.entry.Path)
	if !ok {
		profile := d.OfFile(p.File, statsOf(p.entry))
		known, _ = d.files.byLabels.LoadOrStore(profile.LabelKey, profile)
		d.files.byPath.Store(p.entry.Path, known)
	}
	return known.(*spatial.Profile)
}

// FileProfiles describes each file as ProfileOf does. A file that cannot be read gets
// the table's description: the job that needs its rows reports it.
func (d *Dataset) FileProfiles(ctx context.Context, files []*manifest.File) ([]*spatial.Profile, error) {
	all := make([]*spatial.Profile, len(files))
	return all, parallel.Each(ctx, len(files), FooterReaders(), func(ctx context.Context, _, i int) error {
		if known, ok := d.files.byPath.Load(files[i].Path); ok {
			all[i] = known.(*spatial.Profile)
			return nil
		}
		p, err := openParquet(ctx, d.Table, files[i], d.Shape)
		if err != nil {
			all[i] = &d.Profile
			return skipUnreadable(files[i], err)
		}
		defer p.close()
		all[i] = d.profileOf(p)
		return nil
	})
}

// FileBox returns the box that the manifest gives a file's rows, or false if it gives none.
func (d *Dataset) FileBox(file *manifest.File) (geometry.Box, bool) {
	return d.ManifestBox(file.Rows, statsOf(file))
}

// FileClaims returns what the manifest says of a file's spatial columns.
func (d *Dataset) FileClaims(file *manifest.File) spatial.Claims {
	return d.ManifestClaims(file.Rows, statsOf(file))
}

// GroupClaims returns what the footer says of them in a batch's row group.
func (d *Dataset) GroupClaims(b *Batch) spatial.Claims { return d.FooterClaims(b.source.File, b.Group) }
