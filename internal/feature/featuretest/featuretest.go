// Package featuretest runs a format on some bytes, for the tests of formats.
package featuretest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
)

// Scan returns each record as a line, such as `[1,2] {"name":"a"} id 7 in 4326`, or as its problem after "! ".
func Scan(t testing.TB, format *feature.Format, data []byte, opts feature.Options) ([]string, error) {
	return ScanSource(t, format, SourceOf(t, data, opts))
}

// ScanSource is Scan for any source.
func ScanSource(t testing.TB, format *feature.Format, source *feature.Source) (lines []string, err error) {
	for err = feature.ErrScanAgain; errors.Is(err, feature.ErrScanAgain); {
		lines = nil
		_, err = format.NewScanner(3).Scan(t.Context(), source, func(int) feature.Chunk { return &chunk{all: &lines} })
	}
	return lines, err
}

// SourceOf makes a source of bytes.
func SourceOf(t testing.TB, data []byte, opts feature.Options) *feature.Source {
	return &feature.Source{
		Bytes:   feature.Whole{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))},
		Options: opts, Memory: 256 << 20, SpillDir: os.TempDir(),
		Path: func(context.Context) (string, error) {
			path := filepath.Join(t.TempDir(), "source")
			return path, os.WriteFile(path, data, 0o600)
		},
	}
}

type chunk struct {
	all     *[]string
	pending []string
}

func (c *chunk) Add(f *feature.Feature) {
	if f.Problem != "" {
		c.pending = append(c.pending, "! "+f.Problem)
		return
	}
	line, _ := geojson.AppendGeometry(nil, f.WKB, &geojson.ParsedExtra{}) // Its text shows a fault.
	if position, ok := bytes.CutPrefix(line, []byte(`{"type":"Point","coordinates":`)); ok {
		line = bytes.TrimSuffix(position, []byte("}"))
	}
	line = append(line, " {"...)
	for _, p := range f.Properties {
		line = append(geojson.AppendValue(append(geojson.AppendString(line, p.Key.Name), ':'), p.Value), ',')
	}
	if line = geojson.CloseList(line, '}'); f.ID.Kind != feature.Absent {
		line = geojson.AppendValue(append(line, " id "...), f.ID)
	}
	if f.SRID != 0 {
		line = fmt.Appendf(line, " in %d", f.SRID)
	}
	c.pending = append(c.pending, string(line))
}

func (c *chunk) Accept(before, _ int64) error {
	if before != int64(len(*c.all)) {
		return errors.New("chunks out of order")
	}
	*c.all = append(*c.all, c.pending...)
	return nil
}

func (c *chunk) Deliver() error { return nil }

// Damage scans so many seeded mutations of a good source. Each must load or be refused, and so not panic.
func Damage(t *testing.T, format *feature.Format, good []byte, rounds int) {
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	for round := range rounds {
		data := slices.Clone(good)
		for range 1 + random.IntN(3) {
			// Most of some formats is padding.
			at := random.IntN(len(data))
			for tries := 0; data[at] == 0 && tries < 20; tries++ {
				at = random.IntN(len(data))
			}
			switch random.IntN(4) {
			case 0:
				data[at] ^= 1 << random.IntN(8)
			case 1:
				data[at] = byte(random.Uint32())
			case 2:
				data[at] = good[random.IntN(len(good))]
			default:
				from := random.IntN(len(good))
				copy(data[at:], good[from:min(from+random.IntN(16), len(good))])
			}
		}
		_, err := Scan(t, format, data, feature.Options{SRID: 4326})
		if _, ok := errors.AsType[*feature.Refusal](err); ok {
			refused++
		} else {
			require.NoError(t, err, "round %d", round)
		}
	}
	require.Positive(t, refused)
	require.Less(t, refused, rounds)
}

// Discard is a Chunk that keeps nothing.
type Discard struct{}

// Add does nothing.
func (Discard) Add(*feature.Feature) {}

// Accept does nothing.
func (Discard) Accept(_, _ int64) error { return nil }

// Deliver does nothing.
func (Discard) Deliver() error { return nil }

// RequireFewAllocations scans a source of so many rows, which must take far fewer allocations than that.
func RequireFewAllocations(t *testing.T, format *feature.Format, data []byte, rows int) {
	allocations := testing.AllocsPerRun(1, func() {
		summary, err := format.NewScanner(2).Scan(t.Context(), SourceOf(t, data, feature.Options{}), func(int) feature.Chunk { return Discard{} })
		require.NoError(t, err)
		require.EqualValues(t, rows, summary.Records)
	})
	require.Less(t, allocations, float64(rows)/4)
}
