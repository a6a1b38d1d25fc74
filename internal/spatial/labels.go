package spatial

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
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// label is what a footer says of one geometry column beyond what the table says of it.
// The file is the only record of that, so a rewrite carries it over.
type label struct {
	node *parquetrow.Node
	// crs is a name as package crs gives it. It and edges are empty where the footer adds nothing.
	crs, edges string
	// logical is Parquet's GEOMETRY or GEOGRAPHY type, or nil.
	logical schema.LogicalType
	// definition is the footer entry that the logical type's CRS refers to.
	definition struct{ key, value string }
	// members are the column's GeoParquet members, less those that are measured from its rows.
	members map[string]json.RawMessage
	primary bool
	// visible is set if every reader of GeoParquet could see the label.
	visible bool
}

// key is equal for labels that mean the same, however each writer spelled the CRS.
func (l *label) key() string {
	members := maps.Clone(l.members)
	if crs.OfPROJJSON(members["crs"]) == l.crs || string(members["crs"]) == "null" {
		delete(members, "crs")
	}
	text, _ := json.Marshal(members) // They were parsed as JSON.
	return fmt.Sprintf("%d %q %q %T %t %t %s;", l.node.Field.ID, l.crs, l.edges, l.logical, l.primary, l.visible, text)
}

// OfFile describes one file: the table's columns, with what the footer adds.
func (s *Profile) OfFile(p *parquetrow.File, entry parquetrow.StatsByField) *Profile {
	file := s.withLabels(s.labelsOf(p, entry))
	var key strings.Builder
	for _, leaf := range p.Shape().Leaves {
		// Walking the schema gives one order, wherever a label came from.
		for n := leaf.Node; n != nil; n = n.Parent {
			if l := file.labelOf(n); l != nil {
				key.WriteString(l.key())
			}
		}
	}
	file.LabelKey = key.String()
	return file
}

// labelsOf reads a footer's labels, and leaves out what the writer would state by itself.
func (s *Profile) labelsOf(p *parquetrow.File, entry parquetrow.StatsByField) []*label {
	geo := readGeoParquet(p)
	var labels []*label
	for _, n := range p.Shape().Root.Children {
		if name, stored := storedName(p, n); stored && geo.Columns[name] != nil && n.Leaf == nil {
			labels = append(labels, s.newLabel(p, n, geo, name))
		}
	}
	for _, leaf := range p.Shape().Leaves {
		index, stored := p.StoredColumn(leaf)
		if !stored || leaf.ID < 0 || !MayBeGeometry(leaf) {
			continue
		}
		column := p.Footer().Schema.Column(index)
		l := s.newLabel(p, leaf.Node, geo, column.Path())
		l.takeLogicalType(p, column.LogicalType())
		if leaf != s.Geometry && !leaf.IsNative() {
			if l.logical != nil || geo.Columns[column.Path()] != nil {
				labels = append(labels, l)
			}
		} else if s.dropImplied(p, entry, l); l.crs+l.edges != "" || l.logical != nil || len(l.members) > 0 || l.primary {
			labels = append(labels, l)
		}
	}
	return labels
}

// storedName returns the name that a top-level column has in a file.
func storedName(p *parquetrow.File, n *parquetrow.Node) (string, bool) {
	for _, leaf := range n.Leaves() {
		if index, stored := p.StoredColumn(leaf); stored {
			return p.Footer().Schema.ColumnRoot(index).Name(), true
		}
	}
	return "", false
}

func (s *Profile) newLabel(p *parquetrow.File, n *parquetrow.Node, geo geoParquet, name string) *label {
	l := &label{node: n, members: map[string]json.RawMessage{}}
	members, described := geo.Columns[name]
	if !described {
		return l
	}
	maps.Copy(l.members, members)
	l.visible = slices.Contains(geo.visible, name)
	l.crs, l.primary = crs.OfPROJJSON(members["crs"]), geo.PrimaryColumn == name && n.Leaf != s.Geometry
	if json.Unmarshal(members["edges"], &l.edges) != nil || l.edges == PlanarEdges {
		l.edges = ""
	}
	for _, measured := range []string{"geometry_types", "bbox", "edges", "covering"} {
		delete(l.members, measured)
	}
	if n.Leaf != nil {
		delete(l.members, "encoding") // Bytes are always WKB.
	}
	if covering := renameCovering(p, n, members["covering"]); covering != nil {
		l.members["covering"] = covering
	}
	return l
}

func (l *label) takeLogicalType(p *parquetrow.File, logical schema.LogicalType) {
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
	if native, ok := l.node.Leaf.Type.(interface{ CRS() string }); ok && edges == edgesOf(l.node.Leaf) &&
		(stated == "" || name == crs.Canonical(native.CRS())) {
		return
	}
	if key, refers := strings.CutPrefix(stated, "projjson:"); refers {
		if value := p.Footer().KeyValueMetadata().FindValue(key); value != nil {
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
func (s *Profile) dropImplied(p *parquetrow.File, entry parquetrow.StatsByField, l *label) {
	leaf := l.node.Leaf
	implied, _ := sridOf(leaf)
	edges := edgesOf(leaf)
	if leaf == s.Geometry {
		implied = cmp.Or(s.soleSRID(p, entry), s.TableSRID)
		if s.Spherical {
			edges = SphericalEdges
		}
		if string(l.members["covering"]) == string(s.covering()) {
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
func (s *Profile) soleSRID(p *parquetrow.File, entry parquetrow.StatsByField) (srid int) {
	if s.SRID == nil {
		return 0
	}
	if srid, ok := entry(s.SRID.ID).OnlyInt(); ok {
		return srid
	}
	for group := range p.Footer().RowGroups {
		value, ok := p.Stats(group, s.SRID).OnlyInt()
		if !ok || group > 0 && value != srid {
			return 0
		}
		srid = value
	}
	return srid
}

// edgesOf returns a native geography's edge algorithm, and is empty for any other column.
func edgesOf(l *parquetrow.Leaf) string {
	if t, ok := l.Type.(iceberg.GeographyType); ok {
		return t.Algorithm()
	}
	return ""
}

func (s *Profile) labelOf(n *parquetrow.Node) *label {
	if i := slices.IndexFunc(s.labels, func(l *label) bool { return l.node == n }); i >= 0 {
		return s.labels[i]
	}
	return nil
}

// withLabels returns the description of the files that have these labels.
func (s Profile) withLabels(labels []*label) *Profile {
	s.labels, s.geometries = labels, slices.Clone(s.geometries)
	for _, l := range labels {
		if leaf := l.node.Leaf; leaf != nil && !slices.Contains(s.geometries, leaf) {
			s.geometries = append(s.geometries, leaf)
		}
	}
	main := s.labelOf(s.Geometry.Node)
	if main == nil {
		return &s
	}
	s.FileCRS = main.crs
	s.fileSRID, _ = crs.SRID(main.crs)
	if main.edges != "" && !s.edgesStated {
		s.Spherical, s.FileEdges = true, main.edges
	}
	if s.Mirror != nil && s.labelOf(s.Mirror.Node) == nil {
		// The native column has its own CRS and edges, and will outlive the old one.
		members := maps.Clone(main.members)
		if delete(members, "crs"); len(members) > 0 {
			s.labels = append(slices.Clone(labels), &label{node: s.Mirror.Node, members: members})
		}
	}
	return &s
}

// FileCRSs names, by column, the CRSs that only the file's footer states.
func (s *Profile) FileCRSs() map[string]string {
	names := map[string]string{}
	for _, l := range s.labels {
		if l.crs != "" {
			names[l.node.Name] = l.crs
		}
	}
	return names
}
