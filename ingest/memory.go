package ingest

import (
	"errors"
	"math"
	"slices"

	"github.com/geoberg/geoberg/ingest/internal/source"
	"github.com/geoberg/geoberg/internal/job"
)

// errWidened has a batch read again, with more memory.
var errWidened = errors.New("the job has more memory now")

func isForProgram(c *source.Content) bool { return c.Format != nil && c.Format.ProgramShare > 0 }

// sizeFor takes what memory other jobs can spare for a batch of open files, and for the table where rows are matched against it.
func (r *run) sizeFor(t *target, files []*source.File) {
	// A program that reads a format takes as much memory to start as the rows of a file of programBytes.
	const usualExpansion, programBytes = 10, 8 << 20
	var bytes int64
	for _, f := range source.Ungroup(files...) {
		bytes += f.Size
		for _, content := range f.Contents {
			if isForProgram(content) {
				bytes += programBytes
			}
			switch {
			case !content.Streaming() || content.Size() > 0:
				bytes += max(content.Size()-f.Size, 0)
			case f.Size > 0:
				bytes += usualExpansion * f.Size
			default:
				bytes += math.MaxInt32 // Standard input tells no size.
			}
		}
	}
	if r.opts.Mode == job.Upsert || r.opts.TakesExtracts() {
		bytes = max(bytes, t.Table.StatedBytes())
	}
	r.env = r.env.Sized(bytes)
}

// widen takes all the memory that the job can ever have, and reports whether that is more than it had.
// What other jobs hold just now must not decide whether a file is refused.
func (r *run) widen(what string) (bool, error) {
	had := r.env.Memory
	widest, err := r.env.Widest(what)
	r.env = widest
	return widest.Memory > had, err
}

// widenForProgram gives a program that has refused a file all the memory, since it may only have run out of it.
func (r *run) widenForProgram(b *batch) error {
	if !slices.ContainsFunc(b.contents, func(c *content) bool { return c.refusal != nil && !c.refusal.Unfinished && isForProgram(c.Content) }) {
		return nil
	}
	wider, err := r.widen("a file that GDAL could not read")
	if wider {
		return errWidened
	}
	return err
}
