package ingest

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/job"
)

// A text's quarantined features are stored as a header line, then for each
// feature a line that describes it, its GeoJSON, and a line break.
const quarantineVersion = 1

type quarantineHeader struct {
	Version  int         `json:"v"`
	Source   string      `json:"source"`
	Features int64       `json:"features"`
	Options  readOptions `json:"reading"`
}

// quarantined is the features of one text that could not be stored.
type quarantined struct {
	ledger.Held
	table string
	// The rest is set by read.
	source   string
	features int64
	options  readOptions
	// origins places the features in their first source, once they are tried again.
	origins []origin
}

// visitor takes a quarantined feature and its text.
type visitor func(job.QuarantinedFeature, io.Reader) error

// errEnough ends the reading of quarantined features early.
var errEnough = errors.New("enough")

// read visits the features, if their source's name contains filter. With no visit it reads only their header.
func (q *quarantined) read(ctx context.Context, filter string, visit visitor) error {
	stored, err := q.Open(ctx)
	if err != nil {
		return err
	}
	defer stored.Close()
	in := bufio.NewReader(stored)
	var header quarantineHeader
	if err := q.decodeLine(in, &header); err != nil {
		return err
	}
	if header.Version != quarantineVersion {
		return fmt.Errorf("the quarantine has version %d, which this geoberg cannot read; upgrade it", header.Version)
	}
	if !strings.Contains(header.Source, filter) {
		return nil
	}
	if q.source, q.features, q.options = header.Source, header.Features, header.Options; visit == nil {
		return nil
	}
	for range header.Features {
		var f job.QuarantinedFeature
		if err := cmp.Or(q.decodeLine(in, &f), ctx.Err()); err != nil {
			return err
		}
		if f.Size < 0 || f.Size > q.Size {
			return q.damaged(io.ErrUnexpectedEOF)
		}
		text := &io.LimitedReader{R: in, N: f.Size}
		err := visit(f, text)
		if err == nil {
			_, err = in.Discard(int(text.N) + 1)
		}
		if err != nil {
			return q.cutShort(err)
		}
	}
	return nil
}

func (q *quarantined) decodeLine(in *bufio.Reader, into any) error {
	line, err := in.ReadBytes('\n')
	if err != nil {
		return q.cutShort(err)
	}
	if err := json.Unmarshal(line, into); err != nil {
		return q.damaged(err)
	}
	return nil
}

// cutShort tells the early end of a text from a failure to fetch it.
func (q *quarantined) cutShort(err error) error {
	if fault.ClassOf(err) == fault.Failed && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		return q.damaged(io.ErrUnexpectedEOF)
	}
	return err
}

func (q *quarantined) damaged(cause error) error {
	return ledger.DamagedQuarantine(q.table, fmt.Errorf("the features of %s: %w", cmp.Or(q.source, "a source"), cause))
}

// writeLine writes a quarantined feature as one line that can be ingested, with the crs that its file gave it.
func writeLine(out io.Writer, f job.QuarantinedFeature, text io.Reader) error {
	line := make([]byte, f.Size, f.Size+1)
	if _, err := io.ReadFull(text, line); err != nil {
		return err
	}
	line = geojson.OnOneLine(line)
	if crs := geojson.AppendCRS([]byte{'{'}, f.SRID); f.SRID > 0 && bytes.HasPrefix(line, crs[:1]) && !bytes.HasPrefix(line, crs) {
		if _, err := out.Write(crs); err != nil {
			return err
		}
		line = line[1:]
	}
	_, err := out.Write(append(line, '\n'))
	return err
}
