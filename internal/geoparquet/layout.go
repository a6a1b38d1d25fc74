package geoparquet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// layout says what a file's columns mean.
type layout struct {
	leaves      []*parquetrow.Leaf
	setGeometry geometrySetter
	srid        int
	properties  []*node
	// partition has the values that the file's folders give to all its rows.
	partition []feature.Value
	// names are those of the properties and then of the partition. id is the index of the one that gives ids, or -1.
	names []string
	id    int
	// wanted leaves out the boxes.
	wanted []*parquetrow.Leaf
}

// geoMetadata is the footer's "geo" entry.
type geoMetadata struct {
	Primary string `json:"primary_column"`
	Columns map[string]struct {
		Encoding string
		CRS      json.RawMessage
		Covering struct{ BBox map[string][]string }
	}
}

// footer is what a file says of itself.
type footer struct {
	geo     geoMetadata
	entries map[string]string
	columns []*node
	names   []string
}

func footerOf(file *parquetrow.File) (*footer, error) {
	f := &footer{entries: map[string]string{}, columns: new(treeBuilder).fields(file.Footer().Schema.Root(), 0, 0)}
	f.names = namesOf(f.columns)
	for _, entry := range file.Footer().KeyValueMetadata() {
		f.entries[entry.Key] = entry.GetValue()
	}
	if text, ok := f.entries["geo"]; ok {
		if err := json.Unmarshal([]byte(text), &f.geo); err != nil {
			return nil, damaged(fmt.Errorf("its geo metadata cannot be read: %w", err))
		}
	}
	return f, nil
}

func layoutOf(file *parquetrow.File, source *feature.Source) (*layout, error) {
	f, err := footerOf(file)
	if err != nil {
		return nil, err
	}
	if f.isOfTable() && !source.NamesColumns() {
		return nil, &feature.Refusal{NoGeometry: true, Reason: "it is a data file of an Iceberg table, and may have rows that the table " +
			"has deleted or has again. Export the table instead, or pass --geometry-column to load the file as it is"}
	}
	l := &layout{leaves: file.Shape().Leaves}
	spatial, err := f.findGeometry(l, source.Options)
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok && len(f.candidates()) == 0 && f.geo.Columns == nil {
		refusal.NoGeometry = true
	}
	if err != nil {
		return nil, err
	}
	for _, n := range f.columns {
		if isSpatial := slices.Contains(spatial, n); isSpatial || !f.isBox(n) {
			if l.wanted = append(l.wanted, l.leaves[n.from:n.to]...); !isSpatial {
				l.properties = append(l.properties, n)
			}
		}
	}
	l.names = feature.UniqueNames(namesOf(l.properties))
	l.id = slices.Index(l.names, feature.IDColumn)
	l.addPartition(source.Name, f.names)
	return l, nil
}

// isOfTable keeps a warehouse that lies in a folder of sources from being loaded into itself.
func (f *footer) isOfTable() bool {
	_, ours := f.entries[parquetrow.RunKey]
	return ours || f.entries["iceberg.schema"] != ""
}

// findGeometry sets the layout's geometry and SRID, and returns the columns that this takes.
func (f *footer) findGeometry(l *layout, opts feature.Options) ([]*node, error) {
	if opts.XColumn != "" {
		x, errX := feature.FindColumn(f.names, "--x-column", opts.XColumn)
		y, errY := feature.FindColumn(f.names, "--y-column", opts.YColumn)
		err := cmp.Or(errX, errY)
		if err == nil {
			l.setGeometry, err = pointSetter(f.columns[x], f.columns[y])
		}
		if err != nil {
			return nil, err
		}
		return []*node{f.columns[x], f.columns[y]}, nil
	}
	n, err := f.geometryColumn(opts.GeometryColumn)
	if err == nil {
		l.setGeometry, err = setterOf(n, f.geo.Columns[n.name].Encoding)
	}
	if err == nil {
		l.srid, err = f.sridOf(n, opts)
	}
	return []*node{n}, err
}

func (f *footer) geometryColumn(wanted string) (*node, error) {
	if wanted != "" {
		i, err := feature.FindColumn(f.names, "--geometry-column", wanted)
		if err != nil {
			return nil, err
		}
		return f.columns[i], nil
	}
	candidates := f.candidates()
	names := namesOf(candidates)
	switch primary := slices.Index(names, cmp.Or(f.geo.Primary, "geometry")); {
	case primary >= 0:
		return candidates[primary], nil
	case len(candidates) == 1:
		return candidates[0], nil
	case len(candidates) > 1:
		return nil, &feature.Refusal{Reason: "it has several geometry columns: " + feature.ListNames(names) + ". Pick one with --geometry-column"}
	}
	return nil, &feature.Refusal{Reason: fmt.Sprintf("it is Parquet without a geometry column. If it has WKB, WKT or coordinates, pass %s. Its columns are %s",
		feature.ColumnFlags, feature.ListNames(f.names))}
}

// candidates are the columns that are marked as geometries, or if there is none, the binary ones that are named so.
func (f *footer) candidates() []*node {
	var marked, named []*node
	for _, n := range f.columns {
		_, listed := f.geo.Columns[n.name]
		if _, native := n.nativeCRS(); listed || native {
			marked = append(marked, n)
		} else if n.isBytes() && !n.isText() && feature.NamesGeometry(n.name) {
			named = append(named, n)
		}
	}
	if len(marked) > 0 {
		return marked
	}
	return named
}

// sridOf lets --srid replace the default of longitude and latitude, which some writers leave on any data.
func (f *footer) sridOf(n *node, opts feature.Options) (int, error) {
	column, listed := f.geo.Columns[n.name]
	stated, native := n.nativeCRS()
	if key, ok := strings.CutPrefix(stated, "projjson:"); ok {
		stated = cmp.Or(f.entries[key], stated)
	}
	switch {
	case len(column.CRS) > 0 && (stated == "" || string(column.CRS) != "null"):
		stated = string(column.CRS)
	case stated == "" && (listed || native):
		return cmp.Or(opts.SRID, geometry.WGS84), nil
	}
	return opts.SRIDOf(stated)
}

// isBox is true of a geometry's covering, and of the same struct in files from before GeoParquet could say so.
func (f *footer) isBox(n *node) bool {
	if n.kind != structNode || slices.ContainsFunc(n.children, func(child *node) bool { return !child.isFloat() }) {
		return false
	}
	for _, column := range f.geo.Columns {
		if path := column.Covering.BBox["xmin"]; len(path) == 2 && path[0] == n.name && len(n.children) == len(column.Covering.BBox) {
			return true
		}
	}
	edges := strings.Join(slices.Sorted(slices.Values(namesOf(n.children))), " ")
	return n.name == "bbox" && (edges == "xmax xmin ymax ymin" || edges == "maxx maxy minx miny")
}
