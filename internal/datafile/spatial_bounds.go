package datafile

import (
	"math"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/manifest"
)

// FileBox returns the box that the manifest gives a file's rows, or false if it gives none.
func (s *Spatial) FileBox(file *manifest.File) (geometry.Box, bool) {
	if s.MinX == nil {
		box, ok := s.nativeFileBox(file)
		return box.Unwrapped(), ok
	}
	return s.boxFrom(file.Rows, func(l *Leaf) manifest.ColumnStats { return file.Columns.Of(l.ID) })
}

// groupBox returns the box that a footer gives a row group's rows.
func (s *Spatial) groupBox(file *parquetFile, group int) (geometry.Box, bool) {
	if s.MinX == nil {
		box, ok := s.nativeGroupBox(file, group)
		return box.Unwrapped(), ok
	}
	return s.boxFrom(file.meta.RowGroups[group].NumRows, func(l *Leaf) manifest.ColumnStats { return file.stats(group, l) })
}

func (s *Spatial) boxFrom(rows int64, statsOf func(*Leaf) manifest.ColumnStats) (geometry.Box, bool) {
	minX, ok1 := FloatBound(statsOf(s.MinX).Lower)
	minY, ok2 := FloatBound(statsOf(s.MinY).Lower)
	maxX, ok3 := FloatBound(statsOf(s.MaxX).Upper)
	maxY, ok4 := FloatBound(statsOf(s.MaxY).Upper)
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

// FloatBound decodes a bound of a float or double column. Its size tells which the column then was.
func FloatBound(bound []byte) (float64, bool) {
	if len(bound) != 4 && len(bound) != 8 {
		return 0, false
	}
	value := storedFloat(bound, len(bound))
	return value, !math.IsNaN(value)
}

// nativeFileBox returns the manifest's bounds of the native column. They may cross the antimeridian.
func (s *Spatial) nativeFileBox(file *manifest.File) (geometry.Box, bool) {
	if s.Native() == nil {
		return geometry.EmptyBox(), false
	}
	stats := file.Columns.Of(s.Native().ID)
	isPoint := func(bound []byte) bool { return len(bound) == 16 || len(bound) == 24 || len(bound) == 32 }
	if !isPoint(stats.Lower) || !isPoint(stats.Upper) {
		return geometry.EmptyBox(), false
	}
	box := geometry.Box{
		MinX: storedFloat(stats.Lower, 8), MinY: storedFloat(stats.Lower[8:], 8),
		MaxX: storedFloat(stats.Upper, 8), MaxY: storedFloat(stats.Upper[8:], 8),
	}
	return box, !box.Unwrapped().IsEmpty()
}

// nativeGroupBox returns a row group's geospatial statistics. They may cross the antimeridian.
func (s *Spatial) nativeGroupBox(file *parquetFile, group int) (geometry.Box, bool) {
	if s.Native() == nil || file.sources[s.Native().index].missing {
		return geometry.EmptyBox(), false
	}
	stats := file.meta.RowGroups[group].Columns[file.sources[s.Native().index].column].MetaData.GeospatialStatistics
	if stats == nil || stats.Bbox == nil {
		return geometry.EmptyBox(), false
	}
	box := geometry.Box{MinX: stats.Bbox.Xmin, MinY: stats.Bbox.Ymin, MaxX: stats.Bbox.Xmax, MaxY: stats.Bbox.Ymax}
	return box, !box.Unwrapped().IsEmpty()
}

// Claims are what a manifest says of a file, or a footer of a row group. Readers skip rows on their word.
type Claims struct {
	Rows int64
	// Box has the statistics of each of Spatial.BoxLeaves.
	Box []manifest.ColumnStats
	// Native bounds the native column, if HasNative is set, and may cross the antimeridian.
	Native    geometry.Box
	HasNative bool
}

// FileClaims returns what the manifest says of a file.
func (s *Spatial) FileClaims(file *manifest.File) Claims {
	claims := Claims{Rows: file.Rows}
	for _, l := range s.BoxLeaves() {
		claims.Box = append(claims.Box, file.Columns.Of(l.ID))
	}
	claims.Native, claims.HasNative = s.nativeFileBox(file)
	return claims
}

// GroupClaims returns what the footer says of a batch's row group.
func (s *Spatial) GroupClaims(b *Batch) Claims {
	claims := Claims{Rows: b.source.meta.RowGroups[b.Group].NumRows}
	for _, l := range s.BoxLeaves() {
		claims.Box = append(claims.Box, b.source.stats(b.Group, l))
	}
	claims.Native, claims.HasNative = s.nativeGroupBox(b.source, b.Group)
	return claims
}

// FileAsStored returns the true row count and size of a batch's file, whatever its manifest says.
func (b *Batch) FileAsStored() (rows, size int64) {
	last := len(b.source.firstRows) - 1
	return b.source.firstRows[last] + b.source.meta.RowGroups[last].NumRows, b.source.source.Size()
}

// lacksBounds reports whether a file's writer left out bounds by which readers skip.
func (s *Spatial) lacksBounds(file *parquetFile) bool {
	_, hasBox := s.FileBox(file.file)
	_, hasNative := s.nativeFileBox(file.file)
	if s.MinX != nil && !hasBox || s.Native() != nil && !hasNative {
		return true
	}
	for group := range file.meta.RowGroups {
		if _, ok := s.nativeGroupBox(file, group); !ok && s.Native() != nil {
			return true
		}
	}
	return false
}
