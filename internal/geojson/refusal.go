package geojson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// Refusal says why nothing of a source may be loaded.
type Refusal struct {
	Reason string
	// Foreign is set if the source is something other than GeoJSON, and not just faulty.
	Foreign bool
	// Unfinished is set if the source could be the start of a good one.
	Unfinished   bool
	Line, Offset int64
	located      bool
}

func notGeoJSON(reason string) *Refusal { return &Refusal{Reason: reason, Foreign: true} }

func truncated(where string, offset int64) *Refusal {
	return &Refusal{Reason: "truncated: the text ends " + where + ". Send the whole file again", Unfinished: true, Offset: offset, located: true}
}

func (r *Refusal) Error() string {
	if r.located {
		return fmt.Sprintf("line %d, byte offset %d: %s", r.Line, r.Offset, r.Reason)
	}
	return r.Reason
}

func (s *scan) locate(err error) error {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok || !refusal.located {
		return err
	}
	lines := Lines{Text: s.source}
	if refusal.Line, err = lines.At(refusal.Offset); err != nil {
		return err
	}
	return refusal
}

// Lines turns ascending offsets into line numbers. Only faults need them, so scans do not count.
type Lines struct {
	Text           io.ReaderAt
	offset, breaks int64
	buffer         []byte
}

// At returns the number, from 1, of the line that holds offset.
func (l *Lines) At(offset int64) (int64, error) {
	if l.buffer == nil {
		l.buffer = make([]byte, 64<<10)
	}
	for l.offset < offset {
		part := l.buffer[:min(int64(len(l.buffer)), offset-l.offset)]
		if n, err := l.Text.ReadAt(part, l.offset); n < len(part) {
			return 0, fmt.Errorf("read: %w", err)
		}
		l.offset += int64(len(part))
		l.breaks += int64(bytes.Count(part, []byte{'\n'}))
	}
	return l.breaks + 1, nil
}
