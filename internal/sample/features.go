// Package sample generates seeded features, clustered like towns, for the demo,
// the tests and the benchmark.
package sample

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/geoberg/geoberg/internal/geometry"
)

// Kind is a mix of geometries.
type Kind string

// The kinds of data.
const (
	// Mixed is 95% footprints, 4.9% roads and 0.1% regions up to 40° wide.
	Mixed      Kind = "mixed"
	Footprints Kind = "footprints"
	Points     Kind = "points"
	Lines      Kind = "lines"
	// City is footprints and roads in one dense city.
	City Kind = "city"
	// Coasts are polygons of 10,000 vertices.
	Coasts Kind = "coasts"
)

// Feature is one generated geometry: a point, a line, or a polygon's closed ring.
type Feature struct {
	Type      string
	Positions [][2]float64
}

// Box returns the feature's bounds.
func (f Feature) Box() geometry.Box {
	box := geometry.EmptyBox()
	for _, p := range f.Positions {
		box = box.Union(geometry.Box{MinX: p[0], MinY: p[1], MaxX: p[0], MaxY: p[1]})
	}
	return box
}

type town struct{ x, y, radius float64 }

// Generator draws features. All seeds share the same towns, so that several
// samples overlap as successive drops do.
type Generator struct {
	kind      Kind
	random    *rand.Rand
	towns     []town
	positions [][2]float64
}

// NewGenerator starts a sample. No kind means Mixed.
func NewGenerator(kind Kind, seed uint64) (*Generator, error) {
	g := &Generator{kind: kind, random: rand.New(rand.NewPCG(seed, 1))}
	switch kind {
	case City:
		g.towns = []town{{8.54, 47.37, 0.12}}
	case "", Mixed, Footprints, Points, Lines, Coasts:
		places := rand.New(rand.NewPCG(0, 0))
		for range 2000 {
			g.towns = append(g.towns, town{places.Float64()*280 - 130, places.Float64()*105 - 42, 0.02 + places.Float64()*0.1})
		}
	default:
		return nil, fmt.Errorf("%q is not a kind of sample; use mixed, footprints, points, lines, city or coasts", kind)
	}
	return g, nil
}

// Next returns a feature that is valid until the next call.
func (g *Generator) Next() Feature {
	// Cubing gives a few large towns and many small ones.
	t := g.towns[int(math.Pow(g.random.Float64(), 3)*float64(len(g.towns)))]
	x, y := t.x+g.random.NormFloat64()*t.radius, t.y+g.random.NormFloat64()*t.radius
	g.positions = g.positions[:0]
	draw := g.random.Float64()
	mixed := g.kind == Mixed || g.kind == ""
	switch {
	case g.kind == Points:
		return Feature{"Point", append(g.positions, [2]float64{x, y})}
	case g.kind == Coasts:
		return g.ring(x, y, 0.05, 10_000)
	case mixed && draw < 0.001:
		return g.ring(x, y, 0.5*math.Pow(40, g.random.Float64()), 24)
	case g.kind == Lines || g.kind != Footprints && draw < 0.05:
		return g.road(x, y)
	}
	return g.ring(x, y, 0.0001+0.0002*g.random.Float64(), 4+2*g.random.IntN(3))
}

func (g *Generator) ring(x, y, radius float64, corners int) Feature {
	turn := g.random.Float64() * 2 * math.Pi
	for i := range corners {
		sin, cos := math.Sincos(turn + 2*math.Pi*float64(i)/float64(corners))
		r := radius * (0.8 + 0.2*g.random.Float64())
		g.positions = append(g.positions, [2]float64{x + r*cos, y + r*sin})
	}
	g.positions = append(g.positions, g.positions[0])
	return Feature{"Polygon", g.positions}
}

func (g *Generator) road(x, y float64) Feature {
	heading, step := g.random.Float64()*2*math.Pi, 0.0005*math.Pow(20, g.random.Float64())
	for range 5 + g.random.IntN(16) {
		g.positions = append(g.positions, [2]float64{x, y})
		heading += g.random.NormFloat64() * 0.3
		x, y = x+step*math.Cos(heading), y+step*math.Sin(heading)
	}
	return Feature{"LineString", g.positions}
}
