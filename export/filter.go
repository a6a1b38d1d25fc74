package export

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
)

// filter chooses rows: by their SRID, by their boxes, and then by their exact shape.
type filter struct {
	// srid is 0 to take all. mainSRID is that of the rows which state none.
	srid, mainSRID int
	windows        []geometry.Box
	region         *geometry.Region
}

var errArcs = fault.Errorf(fault.Usage, "--intersects tests straight edges, and those of a geography are arcs; use --bbox")

// windowSRID returns the SRID in which a window's numbers are meant. They cannot be meant in two.
func windowSRID(table string, rows datafile.Tally) (int, error) {
	if len(rows) > 1 {
		return 0, fault.Errorf(fault.Usage, "table %s has rows in %s, a window is in one CRS, and geoberg does not reproject; "+
			"export the rows of one SRID at a time with --srid, and give the window in its coordinates",
			table, strings.Join(slices.Sorted(maps.Keys(rows)), " and "))
	}
	srid, _ := crs.SRID(rows.Commonest())
	return srid, nil
}

func newFilter(dataset *datafile.Dataset, srid int, opts job.ExportOptions) (f filter, err error) {
	f.srid = opts.SRID
	if opts.BBox != "" {
		window, err := opts.BBox.Box()
		if err != nil {
			return f, fault.Errorf(fault.Usage, "%w", err)
		}
		if window.Wraps() && !geometry.InDegrees(srid) {
			return f, fault.Errorf(fault.Usage, "window %s has MINX above MAXX, and SRID %d has no antimeridian to cross", opts.BBox, srid)
		}
		f.windows = append(f.windows, window)
	}
	if opts.Intersects != "" {
		if dataset.Spherical {
			return f, errArcs
		}
		if f.region, err = geometry.ParseRegion(opts.Intersects); err != nil {
			return f, fault.Errorf(fault.Usage, "%w", err)
		}
		f.windows = append(f.windows, f.region.Box)
	}
	return f, nil
}

func (f *filter) meets(box geometry.Box) bool {
	for _, window := range f.windows {
		if !box.MeetsWindow(window) {
			return false
		}
	}
	return true
}

// wants tests a row of the file that s describes.
func (f *filter) wants(s *spatial.Profile, row parquetrow.Row) (bool, error) {
	if f.srid != 0 {
		srid := s.SRIDOf(row)
		if srid == 0 && s.FileCRS == "" {
			srid = f.mainSRID
		}
		if srid != f.srid {
			return false, nil
		}
	}
	if len(f.windows) == 0 {
		return true, nil
	}
	box := s.Box(row)
	if box.IsEmpty() { // The box may be yet to be filled, or the geometry unreadable.
		extent, err := s.Extent(row)
		if err != nil && !errors.Is(err, spatial.ErrNullGeometry) {
			return false, err
		}
		box = extent.Unwrapped()
	}
	if box.IsEmpty() || !f.meets(box) {
		return false, nil
	}
	if f.region == nil {
		return true, nil
	}
	wkb, err := s.WKB(row)
	if err != nil {
		return false, err
	}
	return f.region.Intersects(wkb)
}
