package geometry

import (
	"cmp"
	"slices"
)

// sweep checks the rings of a polygon or a multipolygon. A line moves over their vertices from west to east, and keeps
// the edges that it meets in order. Two edges are neighbours in that order before they cross, so only neighbours are
// compared, and the edge beneath a ring's first vertex says which ring it lies in.
type sweep struct {
	vertices []vertex
	rings    []ring
	// shell is that of the polygon whose rings are being added.
	shell int32

	order  []int32
	active edgeTree
	// arriving and leaving are the edges on either side of the current point, from south to north.
	arriving, leaving []int32
	open              []int32
	// cut is the first place at which a polygon's interior falls apart.
	cut Invalidity
}

// vertex also stands for the edge that starts at it.
type vertex struct {
	xy
	ring, previous, next int32
}

// none is no ring, and no edge.
const none = -1

type ring struct {
	start, shell int32
	// parent is the innermost ring around this one. It and counterclockwise are set once the ring is met.
	parent                int32
	met, counterclockwise bool
	// joined leads to the one ring that stands for all those of a polygon that touch.
	joined int32
	// visitedAt and touchedAt number the last point at which the ring was seen, and for a shell any ring of its polygon.
	visitedAt, touchedAt int
	touchedBy            int32
	isOpen               bool
}

func (s *sweep) reset() { s.vertices, s.rings = s.vertices[:0], s.rings[:0] }

func (s *sweep) addRing(p part) Invalidity {
	number, start := int32(len(s.rings)), int32(len(s.vertices))
	if p.ring == 1 {
		s.shell = none
	}
	if found := checkPath(p); found.Fault != "" || p.count == 0 {
		return found
	}
	if p.ring == 1 {
		s.shell = number
	} else if s.shell == none {
		return p.position(0).has(HoleOutsideShell)
	}
	s.rings = append(s.rings, ring{start: start, shell: s.shell, joined: number})
	for i := range int(p.count) - 1 {
		if at, n := p.position(i), int32(len(s.vertices)); at != p.position(i+1) {
			s.vertices = append(s.vertices, vertex{at, number, n - 1, n + 1})
		}
	}
	last := int32(len(s.vertices)) - 1
	s.vertices[start].previous, s.vertices[last].next = last, start
	return Invalidity{}
}

// ends returns an edge's ends in the order of the sweep, and whether its ring runs that way.
func (s *sweep) ends(edge int32) (west, east xy, forward bool) {
	from, to := s.vertices[edge].xy, s.vertices[s.vertices[edge].next].xy
	if compareXY(from, to) > 0 {
		return to, from, false
	}
	return from, to, true
}

func (s *sweep) east(edge int32) xy {
	_, east, _ := s.ends(edge)
	return east
}

func (s *sweep) run() Invalidity {
	s.order, s.cut = s.order[:0], Invalidity{}
	for i := range s.vertices {
		s.order = append(s.order, int32(i))
	}
	slices.SortFunc(s.order, func(a, b int32) int { return compareXY(s.vertices[a].xy, s.vertices[b].xy) })
	s.active.reset(len(s.vertices))
	for rest := s.order; len(rest) > 0; {
		at, n := s.vertices[rest[0]].xy, 1
		for n < len(rest) && s.vertices[rest[n]].xy == at {
			n++
		}
		if found := s.pass(at, rest[:n], len(rest)); found.Fault != "" {
			return found
		}
		rest = rest[n:]
	}
	return cmp.Or(s.checkNesting(), s.cut)
}

// pass moves the line over a point, at which some vertices lie. The stamp differs for each point, and is not 0.
func (s *sweep) pass(at xy, vertices []int32, stamp int) Invalidity {
	var south, north int32
	s.arriving, south, north = s.active.take(s.arriving[:0], func(edge int32) int {
		west, east, _ := s.ends(edge)
		return orientation(west, east, at)
	})
	if !s.findLeaving(at, vertices) {
		return at.has(SelfIntersection)
	}
	if len(s.arriving)+len(s.leaving) > 2 {
		if fault := s.checkMeeting(at, stamp); fault != "" {
			return at.has(fault)
		}
	}
	s.active.put(s.leaving)
	if len(s.leaving) == 0 {
		return s.checkCrossing(south, north)
	}
	beneath := south
	for _, edge := range s.leaving {
		s.place(edge, beneath)
		beneath = edge
	}
	return cmp.Or(s.checkCrossing(south, s.leaving[0]), s.checkCrossing(beneath, north))
}

// findLeaving is false if two edges leave in the same direction.
func (s *sweep) findLeaving(at xy, vertices []int32) (apart bool) {
	s.leaving = s.leaving[:0]
	add := func(edge int32) {
		if s.east(edge) != at {
			s.leaving = append(s.leaving, edge)
		}
	}
	for _, edge := range s.arriving {
		add(edge)
	}
	for _, v := range vertices {
		add(v)
		add(s.vertices[v].previous)
	}
	// A sort must have compared every two edges that end up as neighbours.
	apart = true
	slices.SortFunc(s.leaving, func(a, b int32) int {
		side := orientation(at, s.east(b), s.east(a))
		apart = apart && side != 0
		return side
	})
	return apart
}

func (s *sweep) checkCrossing(a, b int32) Invalidity {
	if a == none || b == none {
		return Invalidity{}
	}
	v, w := &s.vertices[a], &s.vertices[b]
	if at, crosses := crossing(v.xy, s.vertices[v.next].xy, w.xy, s.vertices[w.next].xy); crosses {
		return at.has(SelfIntersection)
	}
	return Invalidity{}
}

// checkMeeting walks around a point that several stretches of boundary share. Rings that only touch there
// come up like nested brackets.
func (s *sweep) checkMeeting(at xy, stamp int) (fault Fault) {
	slices.Reverse(s.arriving)
	s.arriving, s.open = append(s.arriving, s.leaving...), s.open[:0]
	for _, edge := range s.arriving {
		number := s.vertices[edge].ring
		switch r := &s.rings[number]; {
		case r.visitedAt != stamp:
			r.visitedAt, r.isOpen, s.open = stamp, true, append(s.open, number)
			s.touch(number, at, stamp)
		case !r.isOpen:
			return RingSelfIntersection
		default:
			if s.open[len(s.open)-1] != number {
				fault = SelfIntersection
			}
			r.isOpen, s.open = false, s.open[:len(s.open)-1]
		}
	}
	return fault
}

// touch joins a ring to those of its polygon at the same point. A loop of touching rings encloses a part of the interior.
func (s *sweep) touch(number int32, at xy, stamp int) {
	shell := &s.rings[s.rings[number].shell]
	if shell.touchedAt != stamp {
		shell.touchedAt, shell.touchedBy = stamp, number
		return
	}
	a, b := s.group(number), s.group(shell.touchedBy)
	if s.rings[a].joined = b; a == b {
		s.cut = cmp.Or(s.cut, at.has(DisconnectedInterior))
	}
}

func (s *sweep) group(number int32) int32 {
	for r := &s.rings[number]; r.joined != number; r = &s.rings[number] {
		r.joined = s.rings[r.joined].joined
		number = r.joined
	}
	return number
}

// place finds the parent of a ring by its first edge, which has the ring's inside to its north.
func (s *sweep) place(edge, beneath int32) {
	r := &s.rings[s.vertices[edge].ring]
	if r.met {
		return
	}
	_, _, r.counterclockwise = s.ends(edge)
	if r.met, r.parent = true, none; beneath == none {
		return
	}
	r.parent = s.vertices[beneath].ring
	if _, _, forward := s.ends(beneath); forward != s.rings[r.parent].counterclockwise {
		r.parent = s.rings[r.parent].parent
	}
}

// checkNesting requires each hole to lie right inside its shell, and each shell inside nothing or a hole.
func (s *sweep) checkNesting() Invalidity {
	var holes, shells Invalidity
	for i, r := range s.rings {
		at, isHole := s.vertices[r.start].xy, r.shell != int32(i)
		switch {
		case !isHole && r.parent != none && s.rings[r.parent].shell == r.parent:
			shells = cmp.Or(shells, at.has(NestedShells))
		case !isHole || r.parent == r.shell:
		case r.parent == none:
			return at.has(HoleOutsideShell)
		case s.rings[r.parent].shell == r.shell:
			holes = cmp.Or(holes, at.has(NestedHoles))
		default:
			holes = cmp.Or(holes, at.has(HoleOutsideShell))
		}
	}
	return cmp.Or(holes, shells)
}
