package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/filter/syntax"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// binder turns an Expr into nodes. It moves each NOT down into the tests, where a null fails a test and its
// opposite alike. That is SQL's logic of three values, with no need to tell false from unknown.
type binder struct {
	*Filter
	properties *parquetrow.StringMap
}

func (b *binder) expr(e *syntax.Expr, not bool) (node, error) {
	return join(e.Any, not, func(c syntax.Conjunction) (node, error) {
		return join(c.All, !not, func(f syntax.Factor) (node, error) {
			not := not != (len(f.Nots)%2 == 1)
			if f.Group != nil {
				return b.expr(f.Group, not)
			}
			return b.test(f.Test, not != (f.Test.Not || f.Test.IsNot))
		})
	})
}

// join binds some parts, of which all must match or else one.
func join[T any](parts []T, all bool, bind func(T) (node, error)) (_ node, err error) {
	nodes := make([]node, len(parts))
	for i, part := range parts {
		if nodes[i], err = bind(part); err != nil {
			return nil, err
		}
	}
	if len(nodes) == 1 {
		return nodes[0], nil
	}
	return junction{nodes, all}, nil
}

var operators = map[string]signs{
	"<": below, "<=": below | equal, "=": equal, "==": equal, ">=": equal | above, ">": above, "<>": below | above, "!=": below | above,
}

func (b *binder) test(t *syntax.Test, not bool) (node, error) {
	subject, err := b.term(t.Subject)
	switch {
	case err != nil:
		return nil, err
	case t.Null:
		return nullTest{subject, !not}, nil
	case t.Operator != "":
		return b.compare(subject, operators[t.Operator].negatedIf(not), t.Other)
	case t.Between != nil:
		return join([]int{0, 1}, !not, func(end int) (node, error) {
			return b.compare(subject, [...]signs{equal | above, below | equal}[end].negatedIf(not), t.Between[end])
		})
	case t.In != nil:
		return b.in(subject, t.In, not)
	case t.Like != "":
		return newLike(subject, t.Pattern, t.Like == "ILIKE", not)
	}
	return b.compare(subject, equal.negatedIf(not), syntax.Operand{Form: syntax.Boolean, Text: "true"})
}

func (b *binder) compare(left *term, wanted signs, right syntax.Operand) (node, error) {
	other, err := b.term(right)
	switch {
	case err != nil:
		return nil, err
	case left.Form == syntax.Null || right.Form == syntax.Null:
		return never, nil
	case left.IsConstant() && !other.IsConstant():
		left, other, wanted = other, left, wanted.mirrored()
	}
	if left.IsConstant() || !other.IsConstant() {
		return newPair(left, other, wanted)
	}
	if wanted == equal {
		return b.newSet(left, []syntax.Operand{other.Operand}, false)
	}
	scale, err := left.scaleFor(other.Form)
	if err != nil {
		return nil, err
	}
	constant, err := scale.constantOf(other.Operand)
	return &comparison{scale, constant, wanted}, err
}

// in makes one set of the constants of each form, as a map's text is read anew for each.
func (b *binder) in(subject *term, list []syntax.Operand, not bool) (node, error) {
	var groups [][]syntax.Operand
	places := map[syntax.Form]int{}
	for _, item := range list {
		at, found := places[item.Form]
		if !found || !item.IsConstant() || subject.IsConstant() {
			at, groups = len(groups), append(groups, nil)
		}
		places[item.Form], groups[at] = at, append(groups[at], item)
	}
	return join(groups, not, func(group []syntax.Operand) (node, error) {
		if len(group) == 1 || group[0].Form == syntax.Null {
			return b.compare(subject, equal.negatedIf(not), group[0])
		}
		return b.newSet(subject, group, not)
	})
}

func (b *binder) term(o syntax.Operand) (*term, error) {
	t := &term{Operand: o}
	if o.IsConstant() {
		return t, nil
	}
	if o.Form == syntax.Name {
		t.leaf = tabledef.LeafFor(b.dataset, o.Text)
		_, isField := b.dataset.Schema.FindFieldByName(o.Text)
		if t.leaf == nil && isField || t.leaf != nil && t.leaf.Repeated {
			return nil, fmt.Errorf("%q is a struct, list or map, or lies in one of the last two; name a single value, "+
				"such as a struct's field after a dot", o.Text)
		}
	}
	switch {
	case t.leaf != nil:
		b.need(t.leaf)
		b.divide(t)
	case b.properties == nil:
		return nil, unknownName(b.dataset, o.Text, nil)
	default:
		t.properties = b.properties
		b.need(b.properties.Key, b.properties.Value)
		if !slices.Contains(b.keys, o.Text) {
			b.keys = append(b.keys, o.Text)
		}
	}
	if len(b.keys) > MaxKeys {
		return nil, fmt.Errorf("the filter names more than %d properties, such as %.40q; put text in 'single' quotes", MaxKeys, strings.Join(b.keys[:3], ", "))
	}
	return t, nil
}

func (b *binder) need(leaves ...*parquetrow.Leaf) {
	for _, leaf := range leaves {
		if !slices.Contains(b.leaves, leaf) {
			b.leaves = append(b.leaves, leaf)
		}
	}
}
