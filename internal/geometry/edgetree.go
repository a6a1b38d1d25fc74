package geometry

import (
	"math/rand/v2"
	"slices"
)

// edgeTree keeps the edges that a sweep meets, from south to north. It is a treap, whose nodes are numbered as the edges are.
type edgeTree struct {
	nodes []edgeNode
	// The tree lies in two halves between take and put, and is otherwise all in the first.
	south, north int32
}

type edgeNode struct {
	south, north int32
	rank         uint32
}

func (t *edgeTree) reset(edges int) {
	t.nodes, t.south, t.north = slices.Grow(t.nodes[:0], edges)[:edges], none, none
}

// take removes the edges through a point and appends them to on. It also returns the nearest ones on either side.
// The function gives 1 for an edge that the point lies north of, and -1 for one that it lies south of.
func (t *edgeTree) take(on []int32, side func(edge int32) int) (_ []int32, south, north int32) {
	t.south, t.north = t.split(t.south, side, &on)
	south, north = t.south, t.north
	for south != none && t.nodes[south].north != none {
		south = t.nodes[south].north
	}
	for north != none && t.nodes[north].south != none {
		north = t.nodes[north].south
	}
	return on, south, north
}

func (t *edgeTree) split(root int32, side func(int32) int, on *[]int32) (south, north int32) {
	if root == none {
		return none, none
	}
	switch n := &t.nodes[root]; side(root) {
	case 1:
		n.north, north = t.split(n.north, side, on)
		return root, north
	case -1:
		south, n.south = t.split(n.south, side, on)
		return south, root
	default:
		south, _ = t.split(n.south, side, on)
		*on = append(*on, root)
		_, north = t.split(n.north, side, on)
		return south, north
	}
}

// put fills the gap that take left.
func (t *edgeTree) put(edges []int32) {
	for _, edge := range edges {
		t.nodes[edge] = edgeNode{none, none, rand.Uint32()}
		t.south = t.join(t.south, edge)
	}
	t.south, t.north = t.join(t.south, t.north), none
}

func (t *edgeTree) join(south, north int32) int32 {
	switch {
	case south == none:
		return north
	case north == none:
		return south
	case t.nodes[south].rank > t.nodes[north].rank:
		t.nodes[south].north = t.join(t.nodes[south].north, north)
		return south
	}
	t.nodes[north].south = t.join(south, t.nodes[north].south)
	return north
}
