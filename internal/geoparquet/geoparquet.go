// Package geoparquet reads the features of a Parquet file. One goroutine decodes its pages, and all cores share the rows,
// so that neither time nor memory depends on how large its row groups are.
package geoparquet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
)

const magic, encryptedMagic = "PAR1", "PARE"

// Format reads GeoParquet 1.0, 1.1 and 2.0, and Parquet's own GEOMETRY and GEOGRAPHY types.
var Format = &feature.Format{
	Name: "GeoParquet", Extensions: []string{".parquet", ".geoparquet", ".parq", ".pq"}, Binary: true,
	Sniff: sniff, NewScanner: feature.Parallel(cut), FromPath: fromPath,
}

// sniff needs a byte that no text has, as a CSV file may well begin with PARENT.
func sniff(head []byte) bool {
	return (bytes.HasPrefix(head, []byte(magic)) || bytes.HasPrefix(head, []byte(encryptedMagic))) && bytes.IndexByte(head, 0) >= 0
}

func damaged(cause error) error {
	return &feature.Refusal{Reason: fmt.Sprintf("the Parquet file is damaged: %.300v. Send it again, or export it anew", cause)}
}

// explain makes a refusal of whatever parquetrow holds against the file.
func explain(err error) error {
	switch cause := errors.Unwrap(err); {
	case parquetrow.IsUnsupported(err):
		return &feature.Refusal{Reason: cause.Error()}
	case fault.ClassOf(err) == fault.Corrupt:
		return damaged(errors.Unwrap(cause))
	}
	return err
}

func open(source *feature.Source, size int64) (*parquetrow.File, error) {
	var end [len(magic)]byte
	if _, err := source.ReadAt(end[:min(size, int64(len(end)))], max(size-int64(len(end)), 0)); err != nil && size > 0 {
		return nil, err
	}
	if string(end[:]) != encryptedMagic {
		if err := feature.CheckMagic(source, magic, "Parquet"); err != nil {
			return nil, err
		}
		if string(end[:]) != magic || size == int64(len(magic)) {
			return nil, feature.Truncated("before Parquet's footer does")
		}
	}
	file, err := parquetrow.OpenAsStored(parquetrow.NewSource("it", source, size))
	if err != nil {
		return nil, explain(err)
	}
	if len(file.Shape().Leaves) > feature.MaxColumns {
		return nil, feature.ErrTooManyColumns
	}
	return file, checkChunks(file, source.Options)
}

// checkChunks refuses at once a few bytes that stand for billions of values.
func checkChunks(file *parquetrow.File, opts feature.Options) error {
	const perValue, perRow = 8, 64
	decoded := 0.0
	for _, group := range file.Footer().RowGroups {
		decoded += perRow * float64(group.NumRows)
		for _, chunk := range group.Columns {
			if chunk.GetFilePath() != "" {
				return &feature.Refusal{Reason: "it is the summary of other Parquet files, and has no rows of its own", NoGeometry: true}
			}
			decoded += perValue * float64(chunk.MetaData.NumValues)
		}
	}
	return opts.CheckExpansion(int64(min(decoded, math.MaxInt64/2)), file.Size())
}

// scan is the reading of one file.
type scan struct {
	*layout
	file    *parquetrow.File
	options feature.Options
	pieces  *feature.Pieces
	readers []rowReader
	decoded int64
}

func cut(ctx context.Context, source *feature.Source, pieces *feature.Pieces) (err error) {
	s := &scan{options: source.Options, pieces: pieces, readers: make([]rowReader, pieces.Workers())}
	if s.file, err = open(source, source.Reach(math.MaxInt64)); err != nil {
		return err
	}
	if s.layout, err = layoutOf(s.file, source); err != nil {
		return err
	}
	// As many files as there are workers may be read at once.
	reader := parquetrow.Reader{Pages: scratch.Budget{Bytes: source.Memory / int64(4*pieces.Workers()), Dir: source.SpillDir}}
	for _, group := range s.file.Groups() {
		if err := reader.Read(ctx, s.file, []int{group}, s.wanted, s.share); err != nil {
			return explain(err)
		}
	}
	return nil
}

// share hands a batch of rows to a worker.
func (s *scan) share(batch *parquetrow.Batch) error {
	for _, row := range batch.Rows {
		s.decoded += int64(len(row))
	}
	if err := s.options.CheckExpansion(s.decoded, s.file.Size()); err != nil {
		return err
	}
	first := batch.Positions[0]
	done := int64(float64(s.file.Size()) * (float64(first+int64(len(batch.Rows))) / float64(s.file.Rows())))
	take := func(out *feature.Emitter) {
		r := &s.readers[out.Worker]
		out.Buffer, r.ends = out.Buffer[:0], r.ends[:0]
		for _, row := range batch.Rows {
			out.Buffer = append(out.Buffer, row...)
			r.ends = append(r.ends, len(out.Buffer))
		}
	}
	return s.pieces.Go(take, done, func(out *feature.Emitter) error { return s.read(out, first) })
}

func (s *scan) read(out *feature.Emitter, first int64) error {
	r := &s.readers[out.Worker]
	if r.layout == nil {
		r.layout, r.keys, r.cursors = s.layout, out.Keys(s.names), make([]parquetrow.Cursor, len(s.leaves))
	}
	start := 0
	for i, end := range r.ends {
		if r.fill(out, out.Buffer[start:end]); r.misaligned {
			return damaged(fmt.Errorf("the parts of a nested column disagree in row %d", first+int64(i)+1))
		}
		if err := out.Emit(first+int64(i), 0); err != nil {
			return err
		}
		start = end
	}
	return nil
}
