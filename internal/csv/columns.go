package csv

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/lazy"
	"github.com/geoberg/geoberg/internal/wkt"
)

// place says which columns have the geometry: x and y, or x alone as WKT or WKB if y is negative.
type place struct {
	x, y int
	// degrees is set for columns that are named as longitude and latitude.
	degrees bool
}

func (p place) isPair() bool { return p.y >= 0 }

// header is a row that may name the columns, with the rows after it.
type header struct {
	names []string
	rows  []sampleRow
}

// locate finds the geometry by the options or by the names of columns. It returns false if these tell nothing.
func (h header) locate(opts feature.Options) (_ place, found bool, err error) {
	switch {
	case opts.GeometryColumn != "":
		x, err := feature.FindColumn(h.names, "--geometry-column", opts.GeometryColumn)
		return place{x: x, y: -1}, err == nil, err
	case opts.XColumn != "":
		x, errX := feature.FindColumn(h.names, "--x-column", opts.XColumn)
		y, errY := feature.FindColumn(h.names, "--y-column", opts.YColumn)
		if err := cmp.Or(errX, errY); err != nil {
			return place{}, false, err
		}
		return place{x, y, axisOf(h.names[x]).degrees && axisOf(h.names[y]).degrees}, true, nil
	}
	pairs, named := h.pairs(), slices.IndexFunc(h.names, feature.NamesGeometry)
	if len(pairs) == 0 && named < 0 {
		return place{}, false, nil
	}
	if p, found, err := h.geometryColumn(); found {
		return p, true, err
	}
	if len(pairs) == 0 {
		return place{x: named, y: -1}, true, nil
	}
	p, err := h.choosePair(pairs, opts)
	return p, true, err
}

// idColumn also takes ID and Id, but not with repeats: ArcGIS gives every new layer an Id full of zeros.
func (h header) idColumn() int {
	i := feature.IndexOfName(h.names, feature.IDColumn)
	if i < 0 || h.names[i] == feature.IDColumn {
		return i
	}
	seen := map[string]bool{}
	for _, row := range h.rows {
		id := string(row.cell(i))
		if seen[id] && id != h.names[i] {
			return -1
		}
		seen[id] = id != ""
	}
	return i
}

// geometryColumn finds the geometry by what the cells hold.
func (h header) geometryColumn() (_ place, found bool, err error) {
	var columns []int
	for i := range h.names {
		if p := (place{x: i, y: -1}); h.shows(p) {
			columns = append(columns, i)
		}
	}
	if len(columns) == 0 {
		return place{}, false, nil
	}
	var names []string
	for _, i := range columns {
		names = append(names, h.names[i])
	}
	if named := slices.DeleteFunc(slices.Clone(columns), func(i int) bool { return !feature.NamesGeometry(h.names[i]) }); len(named) == 1 {
		columns = named
	} else if len(columns) > 1 {
		err = &feature.Refusal{Reason: "several of its columns hold geometries: " + feature.ListNames(names) + ". Pick one with --geometry-column"}
	}
	return place{x: columns[0], y: -1}, true, err
}

// shows reports whether the rows have geometries in a place: some for coordinates, and for text at least half of the
// cells that are not empty, since a remark or a code may look like one.
func (h header) shows(p place) bool {
	if p.isPair() {
		return slices.ContainsFunc(h.rows, func(row sampleRow) bool { _, _, ok := row.position(p); return ok })
	}
	geometries, others := 0, 0
	for _, row := range h.rows {
		if cell := row.cell(p.x); wkt.Begins(cell) {
			geometries++
		} else if classify(cell, false) != missingCell {
			others++
		}
	}
	return geometries > 0 && (geometries >= others || feature.NamesGeometry(h.names[p.x]))
}

// choosePair takes longitude and latitude beside grid coordinates, as only they can be read without --srid.
func (h header) choosePair(pairs []place, opts feature.Options) (place, error) {
	if filled := slices.DeleteFunc(slices.Clone(pairs), func(p place) bool { return !h.shows(p) }); len(filled) == 0 {
		return pairs[0], nil
	}
	readable := slices.DeleteFunc(slices.Clone(pairs), func(p place) bool { return !p.degrees && h.beyondDegrees(p) })
	switch {
	case len(pairs) == 1:
		return pairs[0], nil
	case len(readable) == 1 && readable[0].degrees && opts.SRID == 0:
		return readable[0], nil
	}
	var names []string
	for _, p := range pairs {
		names = append(names, h.names[p.x]+" and "+h.names[p.y])
	}
	return pairs[0], &feature.Refusal{Reason: fmt.Sprintf("several pairs of its columns could be the coordinates: %s. Pick one with --x-column and --y-column",
		feature.ListNames(names))}
}

func (h header) beyondDegrees(p place) bool {
	return slices.ContainsFunc(h.rows, func(row sampleRow) bool {
		x, y, ok := row.position(p)
		return ok && max(math.Abs(x), math.Abs(y)) > 360
	})
}

// pairs lists the columns whose names differ only in their axis, such as stop_lon and stop_lat.
func (h header) pairs() (pairs []place) {
	const most = 100
	norths := map[axis][]int{}
	axes := make([]axis, len(h.names))
	for i, name := range h.names {
		if axes[i] = axisOf(name); axes[i].direction == north {
			norths[axes[i]] = append(norths[axes[i]], i)
		}
	}
	for x, a := range axes {
		if a.direction != east {
			continue
		}
		a.direction = north
		for _, y := range norths[a] {
			if pairs = append(pairs, place{x, y, a.degrees}); len(pairs) == most {
				return pairs
			}
		}
	}
	return pairs
}

// axis is what a column's name says of it. The stem is the rest of the name.
type axis struct {
	direction direction
	degrees   bool
	stem      string
}

type direction uint8

const (
	east direction = iota + 1
	north
)

var axisWords = func() map[string]axis {
	words := map[string]axis{}
	for list, a := range map[string]axis{
		"lon long lng longitude longitud longitudine längengrad laengengrad": {direction: east, degrees: true},
		"lat latitude latitud latitudine breitengrad":                        {direction: north, degrees: true}, //nolint:misspell // It is Italian.
		"easting eastings rechtswert ostwert":                                {direction: east},
		"northing northings hochwert nordwert":                               {direction: north},
	} {
		for word := range strings.FieldsSeq(list) {
			words[word] = a
		}
	}
	return words
}()

var (
	// Short names stand for many things, so they count only alone or with a word such as "coord".
	// Their stems here keep x from pairing with n.
	shortAxes = map[string]axis{
		"x": {east, false, "xy"}, "y": {north, false, "xy"}, "e": {east, false, "en"}, "n": {north, false, "en"},
		"east": {direction: east}, "north": {direction: north},
	}
	spatialStem = lazy.Regexp(`^(|[ck]oord[a-z]*|point|pos|position|location|centroid|geo|gps|utm|wgs|lv|etrs|epsg|m|\d+| )*$`)
	gluedAxis   = lazy.Regexp(`^([xy])([ck]oord[a-z]*)$|^([ck]oord[a-z]*?|utm|point)([xy])$`)
	nameWord    = lazy.Regexp(`\p{Lu}?\p{Ll}+|\p{Lu}+|\p{L}+|\d+`)
)

func axisOf(name string) (a axis) {
	const longest = 100
	if len(name) > longest {
		return a
	}
	var words []string
	for _, word := range nameWord().FindAllString(name, -1) {
		words = append(words, strings.Fields(gluedAxis().ReplaceAllString(strings.ToLower(word), "$1$3 $2$4"))...)
	}
	for i, word := range words {
		stem := strings.Join(slices.Delete(slices.Clone(words), i, i+1), " ")
		if known, ok := axisWords[word]; ok {
			return axis{known.direction, known.degrees, stem}
		}
		if short, ok := shortAxes[word]; ok && spatialStem().MatchString(stem) {
			a = axis{direction: short.direction, stem: short.stem + stem}
		}
	}
	return a
}
