package parquetrow

import "github.com/apache/iceberg-go"

// Pair is a named field of a struct, or an entry of a map.
type Pair struct {
	Key, Value any
}

// Instant is a timestamp with a zone. iceberg-go has one literal for timestamps with and without.
type Instant struct {
	iceberg.Literal
	typ iceberg.Type
}

// Type is the column's type.
func (i Instant) Type() iceberg.Type { return i.typ }

// Value assembles a top-level column of any type. The result is nil, an
// iceberg.Literal, []any for a list, or []Pair for a struct, variant or map.
func (s *Shape) Value(column string, row Row) any {
	n := s.column(column)
	if n == nil {
		return nil
	}
	cursors := assembly{}
	for _, l := range n.Leaves() {
		cursor := &levelCursor{reps: []byte{0}, defs: row[l.slot : l.slot+1]}
		if l.Repeated {
			cursor.reps, cursor.defs, cursor.values = splitRepeated(l.cell(row))
		} else {
			cursor.values, _ = l.Bytes(row)
		}
		cursors[l] = cursor
	}
	return cursors.value(n)
}

type levelCursor struct {
	reps, defs, values []byte
}

func (c *levelCursor) advance() { c.reps, c.defs = c.reps[1:], c.defs[1:] }

type assembly map[*Leaf]*levelCursor

func (a assembly) value(n *Node) any {
	leaves := n.Leaves()
	first := a[leaves[0]]
	def := first.defs[0]
	if def < n.Def || def == n.Def && isCollection(n.Field.Type) {
		for _, l := range leaves {
			a[l].advance()
		}
		if def < n.Def {
			return nil
		}
		return a.entries(n, first, false)
	}
	switch {
	case n.Leaf != nil:
		stored := first.values
		if n.Leaf.Repeated {
			stored, first.values = n.Leaf.nextValue(stored)
		}
		first.advance()
		switch n.Leaf.Type.(type) {
		case iceberg.TimestampTzType, iceberg.TimestampTzNsType:
			return Instant{n.Leaf.literal(stored), n.Leaf.Type}
		}
		return n.Leaf.literal(stored)
	case isCollection(n.Field.Type):
		return a.entries(n, first, true)
	}
	fields := make([]Pair, len(n.Children))
	for i, child := range n.Children {
		fields[i] = Pair{child.Field.Name, a.value(child)}
	}
	return fields
}

func (a assembly) entries(n *Node, first *levelCursor, more bool) any {
	_, isList := n.Field.Type.(*iceberg.ListType)
	elements, pairs := []any{}, []Pair{}
	for ; more; more = len(first.reps) > 0 && first.reps[0] > n.rep {
		if isList {
			elements = append(elements, a.value(n.Children[0]))
		} else {
			pairs = append(pairs, Pair{a.value(n.Children[0]), a.value(n.Children[1])})
		}
	}
	if isList {
		return elements
	}
	return pairs
}
