package ingest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/geoberg/geoberg/internal/job"
)

// shownExamples is how many quarantined features a result shows.
const shownExamples = 5

func (b *batch) report() {
	result := &b.result
	for _, f := range b.files {
		if f.status != job.Loaded {
			source := job.SourceResult{Source: f.name(), Status: f.status, Reason: f.reason}
			if f.retried != nil {
				source.Quarantined = f.retried.features
				result.Quarantined += source.Quarantined
			}
			b.record(source)
			continue
		}
		for _, c := range f.contents {
			source := job.SourceResult{Source: c.name, Status: c.status}
			if c.status == job.Skipped {
				source.Reason = c.refusal.Error()
			} else if p := c.pass; c.status == job.Loaded {
				source.Rows, source.Quarantined = p.rows, p.quarantined
				result.Rows, result.Quarantined, result.Verified = result.Rows+p.rows, result.Quarantined+p.quarantined, result.Verified+p.verified.Load()
				result.Notes.Add(p.notes)
				result.Examples = append(result.Examples, p.examples[:min(len(p.examples), shownExamples-len(result.Examples))]...)
				b.pretended[c.hash] = b.env.DryRun && b.opts.Mode != job.Upsert
				if c.loadedBefore > 0 {
					source.Reason = fmt.Sprintf("it begins with a source that was loaded before, so only features from %s on were new", humanize.Comma(c.loadedBefore+1))
				}
			}
			b.record(source)
		}
	}
	done := b.outcome
	if done.committed {
		result.Commits++
	}
	result.Companion = cmp.Or(done.untidy, result.Companion)
	result.TableCreated = result.TableCreated || done.created
	result.FilesWritten += done.filesWritten
	result.Rows -= done.superseded
	result.Replaced, result.Superseded = result.Replaced+done.replaced, result.Superseded+done.superseded
	result.NewKeys = slices.Compact(slices.Sorted(slices.Values(append(result.NewKeys, done.newKeys...))))
}
