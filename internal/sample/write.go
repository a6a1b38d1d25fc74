package sample

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
)

// Framing is how features stand in a file.
type Framing string

// The framings.
const (
	// Collection is a FeatureCollection with a feature on each line, as GDAL writes it.
	Collection Framing = "collection"
	OneLine    Framing = "one-line"
	Pretty     Framing = "pretty"
	Sequence   Framing = "seq"
)

// Options describe a sample. The zero value of each gives the usual one.
type Options struct {
	Seed     uint64
	Features int
	Kind     Kind
	Framing  Framing
	// FirstID is the number in the first feature's id, as in "a-0".
	FirstID int
	// ExtraProperties are added to the usual four.
	ExtraProperties int
	// AllDigits writes coordinates with up to 17 digits, instead of 7 decimals.
	AllDigits bool
}

// Write writes a sample as GeoJSON.
func Write(w io.Writer, opts Options) error {
	g, err := NewGenerator(opts.Kind, opts.Seed)
	if err != nil {
		return err
	}
	start, between, end := `{"type":"FeatureCollection","features":[`+"\n", ",\n", "\n]}\n"
	switch opts.Framing {
	case "", Collection, Pretty:
	case OneLine:
		start, between, end = start[:len(start)-1], ",", "]}"
	case Sequence:
		start, between, end = "", "\n", "\n"
	default:
		return fmt.Errorf("%q is not a framing; use collection, one-line, pretty or seq", opts.Framing)
	}
	out := bufio.NewWriterSize(w, 1<<20)
	// The writer keeps its first error, and Flush returns it.
	_, _ = out.WriteString(start)
	var text []byte
	var indented bytes.Buffer
	for i := range opts.Features {
		if i > 0 {
			_, _ = out.WriteString(between)
		}
		text = g.appendFeature(text[:0], opts.FirstID+i, opts)
		if opts.Framing == Pretty {
			indented.Reset()
			if err := json.Indent(&indented, text, "", "  "); err != nil {
				return err
			}
			text = append(text[:0], indented.Bytes()...)
		}
		_, _ = out.Write(text)
	}
	_, _ = out.WriteString(end)
	return out.Flush()
}

var uses = []string{"residential", "commercial", "industrial", "school", "utility", "farm"}

func (g *Generator) appendFeature(dst []byte, id int, opts Options) []byte {
	dst = fmt.Appendf(dst, `{"type":"Feature","id":"a-%d","properties":{"name":"Asset %d","use":"%s","height":%.1f,"built":%d`,
		id, g.random.IntN(100_000), uses[g.random.IntN(len(uses))], 3+g.random.Float64()*40, 1900+g.random.IntN(125))
	for i := range opts.ExtraProperties {
		if i%2 == 0 {
			dst = fmt.Appendf(dst, `,"count_%d":%d`, i, g.random.IntN(1000))
		} else {
			dst = fmt.Appendf(dst, `,"class_%d":"%s"`, i, uses[g.random.IntN(len(uses))])
		}
	}
	feature := g.Next()
	depth := map[string]int{"LineString": 1, "Polygon": 2}[feature.Type]
	dst = fmt.Appendf(dst, `},"geometry":{"type":"%s","coordinates":%s`, feature.Type, "[["[:depth])
	for i, position := range feature.Positions {
		if i > 0 {
			dst = append(dst, ',')
		}
		for axis, v := range position {
			if !opts.AllDigits {
				v = math.Round(v*1e7) / 1e7
			}
			dst = strconv.AppendFloat(append(dst, "[,"[axis]), v, 'f', -1, 64)
		}
		dst = append(dst, ']')
	}
	return append(append(dst, "]]"[:depth]...), "}}"...)
}
