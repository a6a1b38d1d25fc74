package ingest

import (
	"math"

	"github.com/geoberg/geoberg/ingest/internal/source"
	"github.com/geoberg/geoberg/internal/job"
)

// sizeFor takes what memory other jobs can spare for a batch of open files, and for the table where rows are matched against it.
func (r *run) sizeFor(t *target, files []*source.File) {
	const usualExpansion = 10
	var bytes int64
	for _, f := range source.Ungroup(files...) {
		bytes += f.Size
		for _, content := range f.Contents {
			switch {
			case !content.Streaming():
				bytes += max(content.Data.Size()-f.Size, 0)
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
func (r *run) widen() (bool, error) {
	had := r.env.Memory
	widest, err := r.env.Widest("the ids of the upsert")
	r.env = widest
	return widest.Memory > had, err
}
