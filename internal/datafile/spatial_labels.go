package datafile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/geometry"
)

// label is what a footer says of one geometry column beyond what the table says of it.
// The file is the only record of that, so a rewrite carries it over.
type label struct {
	node *node
	// crs is a name as package crs gives it. It and edges are empty where the footer adds nothing.
	crs, edges string
	// logical is Parquet's GEOMETRY or GEOGRAPHY type, or nil.
	logical schema.LogicalType
	// definition is the footer entry that the logical type's CRS refers to.
	definition struct{ key, value string }
	// members are the column's GeoParquet members, less those that are measured from its rows.
	members map[string]json.RawMessage
	primary bool
}

// key is equal for labels that mean the same, however each writer spelled the CRS.
func (l *label) key() string {
	members := maps.Clone(l.members)
	if crs.OfPROJJSON(members["crs"]) == l.crs || string(members["crs"]) == "null" {
		delete(members, "crs")
	}
	text, _ := json.Marshal(members) // They were parsed as JSON.
	return fmt.Sprintf("%d %q %q %T %t %s;", l.node.field.ID, l.crs, l.edges, l.logical, l.primary, text)
}

// labelsOf reads a footer's labels, and leaves out what the writer would state by itself.
func (f *Dataset) labelsOf(p *parquetFile) []*label {
	geo := readGeoParquet(p)
	var labels []*label
	for _, n := range f.root.children {
		if name, stored := p.storedName(n); stored && geo.Columns[name] != nil && n.leaf == nil {
			labels = append(labels, f.newLabel(p, n, geo, name))
		}
	}
	for _, leaf := range f.Leaves {
		source := p.sources[leaf.index]
		if source.missing || leaf.ID < 0 || !isGeometry(leaf) {
			continue
		}
		column := p.meta.Schema.Column(source.column)
		l := f.newLabel(p, leaf.node, geo, column.Path())
		l.takeLogicalType(p, column.LogicalType())
		if leaf != f.Geometry && !leaf.IsNative() {
			if l.logical != nil || geo.Columns[column.Path()] != nil {
				labels = append(labels, l)
			}
		} else if f.dropImplied(p, l); l.crs+l.edges != "" || l.logical != nil || len(l.members) > 0 || l.primary {
			labels = append(labels, l)
		}
	}
	return labels
}

// storedName returns the name that a top-level column has in a file.
func (p *parquetFile) storedName(n *node) (string, bool) {
	for _, leaf := range n.leaves() {
		if source := p.sources[leaf.index]; !source.missing {
			return p.meta.Schema.ColumnRoot(source.column).Name(), true
		}
	}
	return "", false
}

func (f *Dataset) newLabel(p *parquetFile, n *node, geo geoParquet, storedName string) *label {
	l := &label{node: n, members: map[string]json.RawMessage{}}
	members, described := geo.Columns[storedName]
	if !described {
		return l
	}
	maps.Copy(l.members, members)
	l.crs, l.primary = crs.OfPROJJSON(members["crs"]), geo.PrimaryColumn == storedName && n.leaf != f.Geometry
	if json.Unmarshal(members["edges"], &l.edges) != nil || l.edges == PlanarEdges {
		l.edges = ""
	}
	for _, measured := range []string{"geometry_types", "bbox", "edges", "covering"} {
		delete(l.members, measured)
	}
	if n.leaf != nil {
		delete(l.members, "encoding") // Bytes are always WKB.
	}
	if covering := f.renameCovering(p, n, members["covering"]); covering != nil {
		l.members["covering"] = covering
	}
	return l
}

func (l *label) takeLogicalType(p *parquetFile, logical schema.LogicalType) {
	var stated, edges string
	switch t := logical.(type) {
	case schema.GeometryLogicalType:
		stated = t.Crs
	case schema.GeographyLogicalType:
		stated, edges = t.Crs, strings.ToLower(string(t.EdgeInterpolationAlgorithm()))
	default:
		return
	}
	name := crs.Canonical(cmp.Or(stated, iceberg.DefaultGeoCRS))
	if native, ok := l.node.leaf.Type.(interface{ CRS() string }); ok && edges == l.node.leaf.edges() &&
		(stated == "" || name == crs.Canonical(native.CRS())) {
		return
	}
	if key, refers := strings.CutPrefix(stated, "projjson:"); refers {
		if value := p.meta.KeyValueMetadata().FindValue(key); value != nil {
			l.definition.key, l.definition.value, stated, name = key, *value, *value, crs.Canonical(*value)
		}
	}
	if l.crs == "" {
		l.members["crs"] = crs.ForGeoParquet(cmp.Or(stated, iceberg.DefaultGeoCRS))
		maps.DeleteFunc(l.members, func(_ string, value json.RawMessage) bool { return value == nil })
	}
	l.logical, l.crs, l.edges = logical, cmp.Or(name, l.crs), cmp.Or(edges, l.edges)
}

// dropImplied clears what the table itself says of its main geometry or of a native column.
// Files with and without such metadata can then be merged.
func (f *Dataset) dropImplied(p *parquetFile, l *label) {
	leaf := l.node.leaf
	implied, _ := leaf.srid()
	edges := leaf.edges()
	if leaf == f.Geometry {
		implied = cmp.Or(f.soleSRID(p), f.TableSRID)
		if f.Spherical {
			edges = SphericalEdges
		}
		if string(l.members["covering"]) == string(f.covering()) {
			delete(l.members, "covering")
		}
	}
	if l.logical != nil {
		return
	}
	if l.edges == edges {
		l.edges = ""
	}
	if l.crs == "" || l.crs == crs.EPSG(implied) && (implied == geometry.WGS84 || crs.PROJJSON(implied) != nil) {
		l.crs = ""
		delete(l.members, "crs")
	}
}

// soleSRID returns the value of the SRID column if statistics show that all of a file's rows have it, or else 0.
func (f *Dataset) soleSRID(p *parquetFile) (srid int) {
	if f.SRID == nil {
		return 0
	}
	if srid, ok := onlyValue(p.file.Columns.Of(f.SRID.ID)); ok {
		return srid
	}
	for group := range p.meta.RowGroups {
		value, ok := onlyValue(p.stats(group, f.SRID))
		if !ok || group > 0 && value != srid {
			return 0
		}
		srid = value
	}
	return srid
}

// edges returns a native geography's edge algorithm, and is empty for any other column.
func (l *Leaf) edges() string {
	if t, ok := l.Type.(iceberg.GeographyType); ok {
		return t.Algorithm()
	}
	return ""
}

func (s *Spatial) labelOf(n *node) *label {
	if i := slices.IndexFunc(s.labels, func(l *label) bool { return l.node == n }); i >= 0 {
		return s.labels[i]
	}
	return nil
}

// withLabels returns the description of the files that have these labels.
func (s Spatial) withLabels(labels []*label) *Spatial {
	s.labels, s.geometries = labels, slices.Clone(s.geometries)
	for _, l := range labels {
		if leaf := l.node.leaf; leaf != nil && !slices.Contains(s.geometries, leaf) {
			s.geometries = append(s.geometries, leaf)
		}
	}
	main := s.labelOf(s.Geometry.node)
	if main == nil {
		return &s
	}
	s.FileCRS = main.crs
	s.fileSRID, _ = crs.SRID(main.crs)
	if main.edges != "" && !s.edgesStated {
		s.Spherical, s.fileEdges = true, main.edges
	}
	if s.Mirror != nil && s.labelOf(s.Mirror.node) == nil {
		// The native column has its own CRS and edges, and will outlive the old one.
		members := maps.Clone(main.members)
		if delete(members, "crs"); len(members) > 0 {
			s.labels = append(slices.Clone(labels), &label{node: s.Mirror.node, members: members})
		}
	}
	return &s
}

// FileCRSs names, by column, the CRSs that only the file's footer states.
func (s *Spatial) FileCRSs() map[string]string {
	names := map[string]string{}
	for _, l := range s.labels {
		if l.crs != "" {
			names[l.node.name] = l.crs
		}
	}
	return names
}
