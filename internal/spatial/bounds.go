package spatial

import (
	"encoding/binary"
	"math"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

var le = binary.LittleEndian

// ManifestBox returns the box that the manifest gives a file's rows, or false if it gives none.
func (s *Profile) ManifestBox(rows int64, entry parquetrow.StatsByField) (geometry.Box, bool) {
	if s.MinX == nil {
		box, ok := s.nativeManifestBox(entry)
		return box.Unwrapped(), ok
	}
	return s.boxFrom(rows, func(l *parquetrow.Leaf) parquetrow.Stats { return entry(l.ID) })
}

// FooterBox returns the box that a footer gives a row group's rows.
func (s *Profile) FooterBox(file *parquetrow.File, group int) (geometry.Box, bool) {
	if s.MinX == nil {
		box, ok := s.nativeFooterBox(file, group)
		return box.Unwrapped(), ok
	}
	return s.boxFrom(file.Footer().RowGroups[group].NumRows, func(l *parquetrow.Leaf) parquetrow.Stats { return file.Stats(group, l) })
}

func (s *Profile) boxFrom(rows int64, statsOf func(*parquetrow.Leaf) parquetrow.Stats) (geometry.Box, bool) {
	minX, ok1 := parquetrow.FloatBound(statsOf(s.MinX).Lower)
	minY, ok2 := parquetrow.FloatBound(statsOf(s.MinY).Lower)
	maxX, ok3 := parquetrow.FloatBound(statsOf(s.MaxX).Upper)
	maxY, ok4 := parquetrow.FloatBound(statsOf(s.MaxY).Upper)
	nulls := statsOf(s.MinX).Nulls
	if s.DistrustNullBoxes && nulls != nil && *nulls > 0 {
		return geometry.EmptyBox(), false
	}
	if !ok1 || !ok2 || !ok3 || !ok4 {
		return geometry.EmptyBox(), nulls != nil && *nulls == rows
	}
	box := geometry.Box{MinX: minX, MinY: minY, MaxX: maxX, MaxY: maxY}
	return box, !box.IsEmpty()
}

// nativeManifestBox returns the manifest's bounds of the native column. They may cross the antimeridian.
func (s *Profile) nativeManifestBox(entry parquetrow.StatsByField) (geometry.Box, bool) {
	if s.Native() == nil {
		return geometry.EmptyBox(), false
	}
	stats := entry(s.Native().ID)
	isPoint := func(bound []byte) bool { return len(bound) == 16 || len(bound) == 24 || len(bound) == 32 }
	if !isPoint(stats.Lower) || !isPoint(stats.Upper) {
		return geometry.EmptyBox(), false
	}
	double := func(bound []byte) float64 { return math.Float64frombits(le.Uint64(bound)) }
	box := geometry.Box{
		MinX: double(stats.Lower), MinY: double(stats.Lower[8:]),
		MaxX: double(stats.Upper), MaxY: double(stats.Upper[8:]),
	}
	return box, !box.Unwrapped().IsEmpty()
}

// nativeFooterBox returns a row group's geospatial statistics. They may cross the antimeridian.
func (s *Profile) nativeFooterBox(file *parquetrow.File, group int) (geometry.Box, bool) {
	if s.Native() == nil {
		return geometry.EmptyBox(), false
	}
	column, stored := file.StoredColumn(s.Native())
	if !stored {
		return geometry.EmptyBox(), false
	}
	stats := file.Footer().RowGroups[group].Columns[column].MetaData.GeospatialStatistics
	if stats == nil || stats.Bbox == nil {
		return geometry.EmptyBox(), false
	}
	box := geometry.Box{MinX: stats.Bbox.Xmin, MinY: stats.Bbox.Ymin, MaxX: stats.Bbox.Xmax, MaxY: stats.Bbox.Ymax}
	return box, !box.Unwrapped().IsEmpty()
}

// Claims are what a manifest says of a file, or a footer of a row group. Readers skip rows on their word.
type Claims struct {
	Rows int64
	// Box has the statistics of each of Profile.BoxLeaves.
	Box []parquetrow.Stats
	// Native bounds the native column, if HasNative is set, and may cross the antimeridian.
	Native    geometry.Box
	HasNative bool
}

// ManifestClaims returns what the manifest says of a file.
func (s *Profile) ManifestClaims(rows int64, entry parquetrow.StatsByField) Claims {
	claims := Claims{Rows: rows}
	for _, l := range s.BoxLeaves() {
		claims.Box = append(claims.Box, entry(l.ID))
	}
	claims.Native, claims.HasNative = s.nativeManifestBox(entry)
	return claims
}

// FooterClaims returns what the footer says of a row group.
func (s *Profile) FooterClaims(file *parquetrow.File, group int) Claims {
	claims := Claims{Rows: file.Footer().RowGroups[group].NumRows}
	for _, l := range s.BoxLeaves() {
		claims.Box = append(claims.Box, file.Stats(group, l))
	}
	claims.Native, claims.HasNative = s.nativeFooterBox(file, group)
	return claims
}

// LacksBounds reports whether a file's writer left out bounds by which readers skip.
func (s *Profile) LacksBounds(file *parquetrow.File, rows int64, entry parquetrow.StatsByField) bool {
	_, hasBox := s.ManifestBox(rows, entry)
	_, hasNative := s.nativeManifestBox(entry)
	if s.MinX != nil && !hasBox || s.Native() != nil && !hasNative {
		return true
	}
	for group := range file.Footer().RowGroups {
		if _, ok := s.nativeFooterBox(file, group); !ok && s.Native() != nil {
			return true
		}
	}
	return false
}
