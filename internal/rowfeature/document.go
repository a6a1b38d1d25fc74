package rowfeature

import (
	"io"
	"sync"

	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
)

// flushSize is how much text a worker gathers before it takes its turn at the document.
const flushSize = 256 << 10

// Document is a FeatureCollection, or a sequence of features, to which workers write in turn.
type Document struct {
	To       io.Writer
	Sequence bool
	// Wrote, if set, is told the count of features after each write.
	Wrote func(features int64)

	mu       sync.Mutex
	features int64
}

// Part is the features that one worker has yet to write. Flush it at the end.
type Part struct {
	text     []byte
	features int64
}

// Open starts the document. The SRID must be the OuterSRID of its mappings, and WGS 84 for a sequence.
func (d *Document) Open(srid int) error {
	if d.Sequence {
		return nil
	}
	text := []byte(`{"type":"FeatureCollection",`)
	if srid != geometry.WGS84 {
		text = geojson.AppendCRS(text, srid)
	}
	_, err := d.To.Write(append(text, `"features":[`...))
	return err
}

// Add encodes a row into a part. Its errors are the row's, as it writes nothing.
func (d *Document) Add(part *Part, e *Encoder, file *spatial.Profile, row parquetrow.Row) error {
	// The very first separator loses its first byte.
	separator := ",\n"
	if d.Sequence {
		separator = "\n"
	}
	if part.text == nil {
		part.text = make([]byte, 0, 2*flushSize) // Growing to that would touch five times the memory.
	}
	text, err := e.Append(append(part.text, separator...), file, row)
	if err == nil {
		part.text, part.features = text, part.features+1
	}
	return err
}

// FlushIfFull is to be called after each Add.
func (d *Document) FlushIfFull(part *Part) error {
	if len(part.text) < flushSize {
		return nil
	}
	return d.Flush(part)
}

// Flush writes a part and empties it.
func (d *Document) Flush(part *Part) error {
	if part.features == 0 {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	text := part.text
	if d.features == 0 {
		text = text[1:]
	}
	d.features += part.features
	if part.text, part.features = part.text[:0], 0; cap(text) > 16*flushSize {
		part.text = nil
	}
	if d.Wrote != nil {
		d.Wrote(d.features)
	}
	_, err := d.To.Write(text)
	return err
}

// Features counts those that were flushed.
func (d *Document) Features() int64 { return d.features }

// Close ends the document.
func (d *Document) Close() (err error) {
	if !d.Sequence {
		_, err = io.WriteString(d.To, "\n]}\n")
	} else if d.features > 0 {
		_, err = io.WriteString(d.To, "\n")
	}
	return err
}
