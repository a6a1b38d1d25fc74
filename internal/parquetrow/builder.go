package parquetrow

import (
	"fmt"
	"math"
	"slices"

	"github.com/apache/iceberg-go"
)

// unset marks a leaf that must be given a value: no level could say that it is null.
const unset = 0xff

// nullCell is a repeated leaf whose outermost optional ancestor is null.
var nullCell = slices.Grow([]byte{1, 0, 0, 0, 0, 0}, shortBytes)

// Builder makes rows. It keeps the slices that it is given until AppendTo.
type Builder struct {
	shape *Shape
	head  []byte
	// cells has one for each variable leaf, and scratch for each leaf.
	cells, scratch [][]byte
	blankHead      []byte
	blankCells     [][]byte
	mandatory      []*Leaf
	// structs are the optional structs outside lists and maps.
	structs []optionalStruct
}

type optionalStruct struct {
	node   *Node
	leaves []*Leaf
}

// NewBuilder returns a builder in the state that Reset gives.
func (s *Shape) NewBuilder() *Builder {
	b := &Builder{
		shape: s, head: make([]byte, s.headSize),
		cells: make([][]byte, len(s.variable)), scratch: make([][]byte, len(s.Leaves)),
	}
	for _, l := range s.Leaves {
		b.SetNull(l)
		if l.isMandatory() {
			b.mandatory = append(b.mandatory, l)
		}
		if value := l.Node.Field.WriteDefault; value != nil && l.Node.Parent == s.Root {
			stored, err := l.defaultValue(value)
			if err == nil {
				b.SetBytes(l, stored)
			} else {
				b.head[l.slot] = unset
				b.mandatory = append(b.mandatory, l)
			}
		}
	}
	b.findStructs(s.Root)
	b.blankHead, b.blankCells = slices.Clone(b.head), slices.Clone(b.cells)
	return b
}

func (b *Builder) findStructs(parent *Node) {
	for _, n := range parent.Children {
		if n.Leaf != nil || isCollection(n.Field.Type) {
			continue
		}
		if !n.Field.Required {
			b.structs = append(b.structs, optionalStruct{n, n.Leaves()})
		}
		b.findStructs(n)
	}
}

// Reset makes every column null, or its write default.
func (b *Builder) Reset() {
	copy(b.head, b.blankHead)
	copy(b.cells, b.blankCells)
}

// Load starts from an existing row.
func (b *Builder) Load(row Row) {
	copy(b.head, row)
	for _, l := range b.shape.variable {
		b.cells[l.cellIndex] = l.cell(row)
	}
}

// SetNull clears a leaf. A struct whose leaves are all cleared is null.
func (b *Builder) SetNull(l *Leaf) {
	if b.head[l.slot] = 0; l.Repeated {
		b.cells[l.cellIndex] = nullCell
		return
	}
	if !l.isFixed() {
		b.cells[l.cellIndex] = nil
	}
	if l.isMandatory() {
		b.head[l.slot] = unset
	}
}

// SetBytes sets a leaf to a stored value, as Leaf.Bytes returns it.
func (b *Builder) SetBytes(l *Leaf, value []byte) {
	b.head[l.slot] = l.maxDef
	if width := l.physical.width; width > 0 {
		copy(b.head[l.slot+1:l.slot+1+width], value)
	} else {
		b.cells[l.cellIndex] = value
	}
}

// Bytes returns what a leaf was last set to.
func (b *Builder) Bytes(l *Leaf) []byte {
	if width := l.physical.width; width > 0 {
		return b.head[l.slot+1 : l.slot+1+width]
	}
	return b.cells[l.cellIndex]
}

// SetFloat sets a double leaf, or a float leaf to the nearest value.
func (b *Builder) SetFloat(l *Leaf, value float64) {
	if l.physical.width == 4 {
		b.SetInt(l, int64(math.Float32bits(float32(value))))
	} else {
		b.SetInt(l, int64(math.Float64bits(value)))
	}
}

// SetInt sets a leaf that is stored as a 32- or 64-bit integer.
func (b *Builder) SetInt(l *Leaf, value int64) {
	if l.physical.width == 4 {
		slot := b.head[l.slot : l.slot+5 : l.slot+5]
		slot[0] = l.maxDef
		le.PutUint32(slot[1:], uint32(value))
	} else {
		slot := b.head[l.slot : l.slot+9 : l.slot+9]
		slot[0] = l.maxDef
		le.PutUint64(slot[1:], uint64(value))
	}
}

// SetLiteral sets a leaf to a value of its type, or to null for nil.
func (b *Builder) SetLiteral(l *Leaf, value iceberg.Literal) error {
	if value == nil {
		b.SetNull(l)
		return nil
	}
	stored, err := l.appendLiteral(b.scratch[l.Index][:0], value)
	if err != nil {
		return err
	}
	b.scratch[l.Index] = stored
	b.SetBytes(l, stored)
	return nil
}

// SetMap sets a map to copies of the entries. Where the map's values are
// required, a null entry is left out.
func (b *Builder) SetMap(m *StringMap, entries []Entry) {
	if m.Value.Required {
		entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Null })
	}
	keys := m.startCell(b.scratch[m.Key.Index], len(entries), m.Key.maxDef)
	for i := range entries {
		keys = AppendByteArray(keys, entries[i].Key)
	}
	b.scratch[m.Key.Index] = keys
	b.setMapValues(m, entries)
}

// SetMapAgain is SetMap for entries with the same keys as in the builder's last call of that.
func (b *Builder) SetMapAgain(m *StringMap, entries []Entry) {
	if m.Value.Required {
		b.SetMap(m, entries)
	} else {
		b.setMapValues(m, entries)
	}
}

func (b *Builder) setMapValues(m *StringMap, entries []Entry) {
	n, size := len(entries), 0
	for i := range entries {
		size += 4 + len(entries[i].Value)
	}
	cell := m.startCell(b.scratch[m.Value.Index], n, m.Value.maxDef)
	at := len(cell)
	cell = slices.Grow(cell, size+shortBytes)
	for i := range entries {
		if entry := &entries[i]; entry.Null {
			cell[4+n+i]--
		} else {
			putSize(cell, at, len(entry.Value))
			copyShort(cell, at+4, entry.Value, 0, len(entry.Value))
			at += 4 + len(entry.Value)
		}
	}
	cell = cell[:at]
	b.scratch[m.Value.Index], b.cells[m.Value.cellIndex], b.cells[m.Key.cellIndex] = cell, cell, b.scratch[m.Key.Index]
}

// startCell writes the levels of n entries, all at one definition level.
func (m *StringMap) startCell(buf []byte, n int, def byte) []byte {
	if n == 0 {
		n, def = 1, m.Key.maxDef-1
	}
	cell := slices.Grow(buf[:0], 4+2*n+8)[:4+2*n+8]
	for i := 0; i < n; i += 8 {
		le.PutUint64(cell[4+i:], eachByte)
	}
	for i := 0; i < n; i += 8 {
		le.PutUint64(cell[4+n+i:], eachByte*uint64(def))
	}
	le.PutUint32(cell, uint32(n))
	cell[4] = 0
	return cell[:4+2*n]
}

// AppendByteArray appends a value in Parquet's PLAIN encoding: its length, then its bytes.
func AppendByteArray(dst, value []byte) []byte {
	return appendShort(le.AppendUint32(dst, uint32(len(value))), value)
}

// AppendTo appends the row to buf. With an empty buf, the result is the row.
func (b *Builder) AppendTo(buf []byte) (Row, error) {
	for _, l := range b.mandatory {
		if b.head[l.slot] == unset {
			return buf, errRequired(l)
		}
	}
	for _, s := range b.structs {
		if err := b.alignStruct(s); err != nil {
			return buf, err
		}
	}
	return b.appendRow(buf), nil
}

// Draft returns the row for reading only. A required leaf without a value reads as null.
func (b *Builder) Draft() Row { return b.appendRow(nil) }

func (b *Builder) appendRow(buf []byte) Row {
	head, cells := b.head, b.cells
	end := len(head)
	for i, l := range b.shape.variable[:len(cells)] {
		end += len(cells[i])
		putSize(head, l.slot+1, end)
	}
	row := extend(&buf, end)
	at := copy(row, head)
	for _, cell := range cells {
		at += copy(row[at:], cell)
	}
	return buf
}

func errRequired(l *Leaf) error { return fmt.Errorf("required column %s has no value", l.Name) }

// alignStruct makes a struct's leaves agree that it exists once one of them does.
func (b *Builder) alignStruct(s optionalStruct) error {
	def := func(l *Leaf) byte {
		if l.Repeated {
			_, defs, _ := splitRepeated(b.cells[l.cellIndex])
			return defs[0]
		}
		return b.head[l.slot]
	}
	if !slices.ContainsFunc(s.leaves, func(l *Leaf) bool { return def(l) >= s.node.Def }) {
		return nil
	}
	for _, l := range s.leaves {
		switch {
		case def(l) >= s.node.Def:
		case l.maxDef == s.node.Def:
			return errRequired(l)
		case l.Repeated:
			b.cells[l.cellIndex] = []byte{1, 0, 0, 0, 0, s.node.Def}
		default:
			b.head[l.slot] = s.node.Def
		}
	}
	return nil
}
