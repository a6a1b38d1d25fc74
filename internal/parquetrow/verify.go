package parquetrow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/file"
)

// verifyGroup checks what a read of some columns leaves out of a row group, and another engine may read.
func (r *Reader) verifyGroup(ctx context.Context, view *prefetched, group int, decoded []int) error {
	for column := range view.meta.Schema.NumColumns() {
		_, err := view.bloomFilter(group, column)
		if _, read := slices.BinarySearch(decoded, column); err == nil && !read {
			err = r.verifyChunk(view, group, column)
		}
		// What the job has no need to read, it has no need to refuse.
		if _, refused := errors.AsType[refusal](err); err != nil && !refused {
			return view.source.Blame(fmt.Errorf("column %s: %w", view.meta.Schema.Column(column).Path(), err))
		}
	}
	if group > 0 {
		return context.Cause(ctx)
	}
	start := make([]byte, len(magic))
	err := view.readFull(start, 0)
	if err == nil && string(start) != magic {
		err = errors.New("it does not start as a Parquet file does")
	}
	return view.source.Blame(err)
}

// verifyChunk decodes a chunk only where no seal vouches for it.
func (r *Reader) verifyChunk(view *prefetched, group, column int) error {
	pages := &r.unwanted
	if err := pages.open(view, group, column); err != nil {
		return err
	}
	var reps, defs [maxBatchRows]byte
	for left := view.meta.RowGroups[group].Columns[column].MetaData.NumValues; left > 0; {
		var n int
		var err error
		if view.seal == nil {
			n, _, err = pages.read(reps[:], defs[:])
		} else if err = pages.chunk.next(); pages.chunk.header.kind != file.PageTypeDictionaryPage {
			n = pages.chunk.header.values
		}
		if err != nil {
			return err
		}
		left -= int64(n)
	}
	return nil
}
