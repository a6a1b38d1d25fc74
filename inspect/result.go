package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
)

// Result describes all that was scanned.
func (s *Survey) Result(ctx context.Context) (*job.InspectResult, error) {
	if err := s.findRepeats(ctx); err != nil {
		return nil, err
	}
	total := &s.total
	r := &job.InspectResult{
		Features: total.features, Unusable: total.unusable, GeometryTypes: map[string]int64{},
		WithID: total.id.identifying, IDsRepeat: total.id.repeats, CandidateIDs: []string{}, Properties: []job.Property{}, MoreProperties: total.moreKeys,
	}
	if total.unusable > 0 {
		r.Problem = fmt.Sprintf("%s, feature %d: %s", total.problemAt.source, total.problemAt.offset, total.problem)
	}
	for dimensions, kinds := range total.types {
		for kind, count := range kinds {
			if count > 0 {
				r.GeometryTypes[geometry.Type(1000*dimensions+kind).String()] = count
			}
		}
	}
	slices.SortFunc(total.systems, func(a, b system) int { return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.srid, b.srid)) })
	for i, each := range total.systems {
		if i == 0 {
			r.System = each.describe()
		} else {
			r.OtherSystems = append(r.OtherSystems, each.describe())
		}
	}
	for _, c := range total.list() {
		p := job.Property{
			Name: c.name, Type: c.fit.Type(), Filled: c.fit.Filled(), FillRate: float64(c.fit.Filled()) / float64(total.features),
			Examples: append([]string{}, c.examples...), Nested: c.fit.Nested(), Hint: c.fit.Hint(),
		}
		r.Properties = append(r.Properties, p)
		if c.identifying == total.features && p.Filled == total.features && !c.repeats && !c.fit.Measures() {
			r.CandidateIDs = append(r.CandidateIDs, c.name)
		}
	}
	return r, nil
}

func (s system) describe() job.System {
	described := job.System{SRID: s.srid, CRS: crs.EPSG(s.srid), Geometries: s.count}
	if !s.box.IsEmpty() {
		described.Extent = []float64{s.box.MinX, s.box.MinY, s.box.MaxX, s.box.MaxY}
	}
	switch srid := cmp.Or(s.srid, geometry.WGS84); {
	case srid == crs.Unread:
		described.SRID, described.CRS, described.Warning = 0, "", "the crs has no EPSG code, and reading it needs PROJ"
	case !new(crs.Reaches).Hold(s.box, srid):
		described.Warning = "some coordinates are outside the valid range of the CRS; if they are right, ingest needs an --extent that covers them"
	case geometry.CheckCoordinates(s.box, srid) == nil:
	case geometry.CheckCoordinates(s.box.Swapped(), srid) == nil:
		described.Warning = "some coordinates are out of range; if latitude comes first, pass --swap-axes"
	default:
		described.Warning = "some coordinates are out of range; if they are projected, pass --srid"
	}
	return described
}
