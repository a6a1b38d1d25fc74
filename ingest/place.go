package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/proj"
	"github.com/geoberg/geoberg/internal/reproject"
)

// place returns a feature as the table will hold it, and its SRID there. The source's own stays as it is, for the quarantine.
func (m *rowMaker) place(source *feature.Feature) (f *feature.Feature, srid int, problem string) {
	f, srid = source, cmp.Or(source.SRID, geometry.WGS84)
	if srid == crs.Unread {
		return f, srid, m.postpone(fmt.Errorf("its crs has no EPSG code, and reading it needs PROJ: %w", cmp.Or(proj.Check(), crs.ErrNoPROJ)))
	} else if f.Problem != "" {
		return f, srid, f.Problem
	}
	problem = m.checkCoordinates(f, srid)
	if wanted := m.pass.wantedSRID; wanted != 0 && srid != wanted && !m.opts.AllowMixedSRID {
		if problem == "" {
			problem = m.move(source, srid, wanted)
		}
		if problem != "" && source.SRID == 0 {
			problem = fmt.Sprintf("it has no crs, and the table's SRID is %d. If it is in %[1]d, pass --srid %[1]d. Taken as 4326: %s", wanted, problem)
		}
		f, srid = &m.moved, wanted
	} else if problem == "" && m.target.extent == nil {
		problem = m.checkReach(f.Box, srid)
	}
	if problem != "" {
		return source, srid, problem
	}
	return f, srid, m.checkExtent(f.Box)
}

func (m *rowMaker) checkCoordinates(f *feature.Feature, srid int) (problem string) {
	err := geometry.CheckCoordinates(f.Box, srid)
	if err == nil {
		return ""
	}
	if geometry.CheckCoordinates(f.Box.Swapped(), srid) == nil {
		return fmt.Sprintf("%v, at %s. If latitude comes first, pass --swap-axes; if these are projected coordinates, --srid", err, describe(f.Box))
	}
	problem = fmt.Sprintf("%v, at %s. If these are projected coordinates, pass --srid", err, describe(f.Box))
	if f.SRID == 0 && !errors.Is(err, geometry.ErrNotFinite) {
		m.misplace(problem)
	}
	return problem
}

// checkReach holds a feature that stays in its system to the range that reprojection would, unless --extent gives another.
func (m *rowMaker) checkReach(box geometry.Box, srid int) (problem string) {
	if m.reaches.Hold(box, srid) {
		return ""
	}
	remedy := "Check the coordinates and their crs, or if they are right, pass an --extent that covers them"
	if m.reaches.Hold(box.Swapped(), srid) {
		remedy = "If its axes are swapped, pass --swap-axes; if they are right, an --extent that covers it"
	}
	return fmt.Sprintf("it lies at %s, outside the valid range of %s. %s", describe(box), crs.EPSG(srid), remedy)
}

// move reprojects a feature into m.moved.
func (m *rowMaker) move(f *feature.Feature, from, to int) (problem string) {
	if f.SRID == 0 && m.pass.content.Format != geojson.Format {
		return m.misplace("only GeoJSON is in longitude and latitude by default, so pass --srid 4326 to have it reprojected")
	}
	result, err := m.mover.Apply(f.WKB, from, to)
	switch {
	case err == nil:
		m.moved = *f
		m.moved.WKB, m.moved.Box, m.operation = result.WKB, result.Box, result.Operation
		return ""
	case errors.Is(err, crs.ErrNoPROJ):
		return m.postpone(err)
	case errors.Is(err, reproject.ErrUnfit):
		return m.misplace(err.Error())
	}
	if _, swappedErr := m.mover.Apply(geometry.AppendPoint(nil, f.Box.MinY, f.Box.MinX), from, to); swappedErr == nil {
		return fmt.Sprintf("%v. If its axes are swapped, pass --swap-axes", err)
	}
	return fmt.Sprintf("%v. Check the coordinates and their crs", err)
}

// postpone ends the scan, as Accept will return the error.
func (m *rowMaker) postpone(err error) (problem string) {
	m.rejectErr = cmp.Or(m.rejectErr, err)
	return err.Error()
}

func (m *rowMaker) misplace(problem string) string {
	m.tally.misplaced, m.tally.whyMisplaced = m.tally.misplaced+1, cmp.Or(m.tally.whyMisplaced, problem)
	return problem
}

// misplacedLead is how far misplaced features must outnumber the stored ones for a source to be refused before its end.
const misplacedLead = 10_000

// checkMisplaced refuses a source that needs an option or a grid for most of its features. The few others may pass by chance, as 0, 0 does.
func (p *pass) checkMisplaced(lead int64) *feature.Refusal {
	if p.misplaced <= p.rows+p.loadedBefore+lead || p.content.file.retried != nil {
		return nil
	}
	return &feature.Refusal{Reason: "most of its features cannot be stored: " + p.whyMisplaced}
}

func (m *rowMaker) checkExtent(box geometry.Box) (problem string) {
	if extent := m.target.extent; extent != nil && !box.IsEmpty() && !box.MeetsWindow(*extent) {
		problem = fmt.Sprintf("it lies at %s, outside the expected extent %s", describe(box), m.opts.Extent)
		if box.Swapped().MeetsWindow(*extent) {
			problem += ". If its axes are swapped, pass --swap-axes"
		}
	}
	return problem
}

func describe(box geometry.Box) string {
	corner := func(x, y float64) string {
		return string(feature.AppendFloat(append(feature.AppendFloat(nil, x), ", "...), y))
	}
	if box.MinX == box.MaxX && box.MinY == box.MaxY {
		return corner(box.MinX, box.MinY)
	}
	return corner(box.MinX, box.MinY) + " to " + corner(box.MaxX, box.MaxY)
}

// notePlace counts the system of a stored feature, and how it came there.
func (m *rowMaker) notePlace(f *feature.Feature, srid int) {
	if m.tally.noteSRID(srid); crs.IsCustom(srid) {
		m.tally.customs = withCustoms(m.tally.customs, crs.Custom(srid))
	}
	if f == &m.moved {
		m.tally.reprojected.Count(m.operation)
	}
}

// rejectInItsSystem is reject, with the definition of a system that has no EPSG code.
func (m *rowMaker) rejectInItsSystem(f *feature.Feature, problem string) {
	if m.reject(f, problem); isDefined(crs.Custom(f.SRID)) {
		m.rejected[len(m.rejected)-1].CRS = crs.Custom(f.SRID)
	}
}

func isDefined(srid crs.Custom) bool {
	return crs.IsCustom(int(srid)) && crs.PROJJSON(int(srid)) != nil
}

// withCustoms adds those SRIDs to a set that stand for a definition.
func withCustoms(set []crs.Custom, srids ...crs.Custom) []crs.Custom {
	for _, srid := range srids {
		if i, found := slices.BinarySearch(set, srid); !found && isDefined(srid) {
			set = slices.Insert(set, i, srid)
		}
	}
	return set
}

// metOther reports whether a pass that knew no SRID of the table had features of another than this.
// It may have rejected them for lying outside an extent that is not in their coordinates.
func (p *pass) metOther(srid int) bool {
	return p.mixed || cmp.Or(p.srid, srid) != srid ||
		slices.ContainsFunc(p.examples, func(f job.QuarantinedFeature) bool { return cmp.Or(f.SRID, geometry.WGS84) != srid })
}
