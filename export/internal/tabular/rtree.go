package tabular

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/export/internal/btree"
	"github.com/geoberg/geoberg/internal/geometry"
)

// SQLite's R-tree takes longer to insert a box than the layer takes for a feature. The features come in spatial
// order, so the tree is packed from the bottom, and its nodes are written straight into the tables that hold it.
const (
	// A node has the tree's depth if it is the root, a count, and that many cells: an id and four floats.
	nodeHeader, cellBytes, nodeCells = 4, 24, 51
	nodeBytes                        = nodeHeader + nodeCells*cellBytes
	rootNode                         = 1
)

// cell is a feature or a node, with its box.
type cell struct {
	id  int64
	box geometry.Box
}

// packedIndex is the tree, as far as it has come.
type packedIndex struct {
	// nodes has each node's data, leafOf each feature's node, and parentOf each node's.
	nodes, leafOf, parentOf *btree.Table
	// pending is the features that fill no leaf yet.
	pending, leaves []cell
	// next is the id of the next node, and data that of the latest.
	next   int64
	data   [nodeBytes]byte
	row    btree.Row
	record []byte
}

func (x *packedIndex) start(nodes, leafOf, parentOf *btree.Table) {
	x.nodes, x.leafOf, x.parentOf, x.next = nodes, leafOf, parentOf, rootNode
	x.addNode(nil) // The root has the first id, but is known last.
}

func (x *packedIndex) add(feature cell) {
	if east, north := feature.box.Centre(); feature.box.IsEmpty() || math.IsNaN(east+north) {
		return
	}
	x.link(x.leafOf, feature.id, x.next)
	if x.pending = append(x.pending, feature); len(x.pending) == nodeCells {
		x.endLeaf()
	}
}

func (x *packedIndex) endLeaf() {
	x.leaves, x.pending = append(x.leaves, x.addNode(x.pending)), x.pending[:0]
}

func (x *packedIndex) link(table *btree.Table, id, node int64) {
	x.row.Null()
	x.row.Int(node)
	x.record = x.row.AppendTo(x.record[:0])
	table.Add(id, x.record)
}

func (x *packedIndex) addNode(cells []cell) cell {
	node := cell{x.next, x.encode(0, cells)}
	x.row.Null()
	x.row.Blob(nil, x.data[:])
	x.record, x.next = x.row.AppendTo(x.record[:0]), x.next+1
	x.nodes.Add(node.id, x.record)
	return node
}

// encode puts a node in x.data, and returns its box.
func (x *packedIndex) encode(depth int, cells []cell) geometry.Box {
	be, box := binary.BigEndian, geometry.EmptyBox()
	data := be.AppendUint16(be.AppendUint16(x.data[:0], uint16(depth)), uint16(len(cells)))
	for _, c := range cells {
		data, box = be.AppendUint64(data, uint64(c.id)), box.Union(c.box)
		for _, side := range [...]float32{roundDown(c.box.MinX), -roundDown(-c.box.MaxX), roundDown(c.box.MinY), -roundDown(-c.box.MaxY)} {
			data = be.AppendUint32(data, math.Float32bits(side))
		}
	}
	clear(x.data[len(data):])
	return box
}

func roundDown(value float64) float32 {
	if float64(float32(value)) > value {
		return math.Nextafter32(float32(value), float32(math.Inf(-1)))
	}
	return float32(value)
}

// finish adds the levels above the leaves, and leaves the root in x.data.
func (x *packedIndex) finish() {
	if len(x.pending) > 0 {
		x.endLeaf()
	}
	level, depth := x.leaves, min(len(x.leaves), 1)
	for ; len(level) > nodeCells; depth++ {
		var parents []cell
		for children := range slices.Chunk(level, nodeCells) {
			x.adopt(children, x.next)
			parents = append(parents, x.addNode(children))
		}
		level = parents
	}
	x.adopt(level, rootNode)
	x.encode(depth, level)
}

func (x *packedIndex) adopt(children []cell, parent int64) {
	for _, child := range children {
		x.link(x.parentOf, child.id, parent)
	}
}

// indexName names the index, or with a suffix one of the tables that hold it.
func (g *geoPackage) indexName(suffix string) string {
	return "rtree_" + g.layer + "_" + g.geom + suffix
}

func (g *geoPackage) indexTable(suffix string) string { return quoteName(g.indexName(suffix)) }

func (g *geoPackage) createIndex(ctx context.Context) error {
	return cmp.Or(
		g.exec(ctx, "CREATE VIRTUAL TABLE "+g.indexTable("")+" USING rtree(id, minx, maxx, miny, maxy)"),
		g.exec(ctx, "INSERT INTO gpkg_extensions VALUES (?, ?, 'gpkg_rtree_index', 'http://www.geopackage.org/spec120/#extension_rtree', 'write-only')", g.layer, g.geom),
	)
}

// completeIndex writes the root, and the triggers that keep the index right when the layer is edited.
func (g *geoPackage) completeIndex(ctx context.Context) error {
	return cmp.Or(
		g.exec(ctx, "UPDATE "+g.indexTable("_node")+" SET data = ? WHERE nodeno = ?", g.index.data[:], rootNode),
		g.exec(ctx, g.triggers()))
}

// triggers are the six that GeoPackage 1.3 prescribes.
func (g *geoPackage) triggers() string {
	const (
		placed   = "(NEW.{geom} NOTNULL AND NOT ST_IsEmpty(NEW.{geom}))"
		unplaced = "(NEW.{geom} ISNULL OR ST_IsEmpty(NEW.{geom}))"
		enter    = "INSERT OR REPLACE INTO {index} VALUES (NEW.{fid}, ST_MinX(NEW.{geom}), ST_MaxX(NEW.{geom}), ST_MinY(NEW.{geom}), ST_MaxY(NEW.{geom}));"
		remove   = "DELETE FROM {index} WHERE id = OLD.{fid};"
	)
	names := strings.NewReplacer("{layer}", quoteName(g.layer), "{geom}", quoteName(g.geom), "{fid}", quoteName(g.fid), "{index}", g.indexTable(""))
	var text strings.Builder
	for _, t := range []struct{ name, event, condition, action string }{
		{"_insert", "INSERT", placed, enter},
		{"_update1", "UPDATE OF {geom}", "OLD.{fid} = NEW.{fid} AND " + placed, enter},
		{"_update2", "UPDATE OF {geom}", "OLD.{fid} = NEW.{fid} AND " + unplaced, remove},
		{"_update3", "UPDATE", "OLD.{fid} != NEW.{fid} AND " + placed, remove + " " + enter},
		{"_update4", "UPDATE", "OLD.{fid} != NEW.{fid} AND " + unplaced, "DELETE FROM {index} WHERE id IN (OLD.{fid}, NEW.{fid});"},
		{"_delete", "DELETE", "OLD.{geom} NOTNULL", remove},
	} {
		text.WriteString("CREATE TRIGGER " + g.indexTable(t.name) + names.Replace(" AFTER "+t.event+" ON {layer} WHEN "+t.condition+" BEGIN "+t.action+" END;"))
	}
	return text.String()
}
