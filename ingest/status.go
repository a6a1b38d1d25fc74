package ingest

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/geoberg/geoberg/ingest/internal/source"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
)

// checkBadShare refuses a text of which no feature, or too small a share, can be stored.
func checkBadShare(t tally, first job.QuarantinedFeature, maxBadShare *float64) *feature.Refusal {
	total := t.rows + t.quarantined
	var verdict string
	switch {
	case t.quarantined == 0:
		return nil
	case total == 1:
		verdict = "its only feature cannot be stored"
	case t.rows == 0:
		verdict = fmt.Sprintf("none of its %s features can be stored", humanize.Comma(total))
	case maxBadShare != nil && float64(t.quarantined)/float64(total) > *maxBadShare:
		verdict = fmt.Sprintf("%s of its %s features cannot be stored, which is more than --max-bad-share %v allows",
			humanize.Comma(t.quarantined), humanize.Comma(total), *maxBadShare)
	default:
		return nil
	}
	return &feature.Refusal{Reason: fmt.Sprintf("%s (%s: %s)", verdict, first.Place(), first.Reason)}
}

// isUnrelated is true of something else that came along with the data, such as a readme, and whose name claims
// no format; and of a table without geometry, unless its name claims another.
func (c *content) isUnrelated(inDrop bool) bool {
	if c.refusal == nil || !c.refusal.Foreign && !c.refusal.NoGeometry {
		return false
	}
	claimants := formats
	if c.refusal.NoGeometry {
		claimants = slices.DeleteFunc(slices.Clone(formats), func(f *feature.Format) bool { return f == c.Format })
	}
	surely, maybe := claimants.Claim(path.Base(c.Name[strings.LastIndexByte(c.Name, '!')+1:]))
	if c.InArchive {
		return !surely && !(c.refusal.Unfinished && maybe)
	}
	return c.file.Folder != "" && !inDrop && !maybe
}

// decide gives every file and text its status. A file loads whole or not at all,
// and of equal texts only one that can load does: the first, or in an upsert the last.
func (b *batch) decide() {
	lastWins := b.opts.NeedsIDs()
	loading := map[source.Hash]*content{}
	for _, f := range b.files {
		refusal := f.refusal(b.sources.IsDrop() && (b.sync == nil || len(b.files) == 1))
		switch {
		case refusal == nil:
			f.status, f.reason = job.Loaded, ""
		case refusal.Postponed && b.sources.ShouldWait(f.File, refusal):
			f.status, f.reason = job.Waiting, refusal.Error()
		case b.sources.ShouldWait(f.File, refusal):
			f.status, f.reason = job.Waiting, "it may still be being written"
		case f.retried != nil:
			f.status, f.reason = job.Skipped, refusal.Error()
		default:
			f.status, f.reason = job.Refused, refusal.Error()
		}
		for _, c := range f.contents {
			switch {
			case f.status != job.Loaded:
				c.status = f.status
			case c.refusal != nil:
				c.status = job.Skipped
			case c.duplicate || c.pass.loadedBefore > 0 && c.pass.isEmpty() || loading[c.Hash] != nil && !lastWins:
				c.status = job.Duplicate
			default:
				if earlier := loading[c.Hash]; earlier != nil {
					earlier.status = job.Duplicate
				}
				c.status, loading[c.Hash] = job.Loaded, c
			}
		}
	}
}

func (f *file) refusal(inDrop bool) *feature.Refusal {
	if f.Unreadable != nil {
		return f.Unreadable
	}
	usable := false
	for _, c := range f.contents {
		switch {
		case c.refusal == nil:
			usable = true
		case c.isUnrelated(inDrop):
			usable = usable || !c.InArchive
		case c.InArchive:
			return &feature.Refusal{Reason: fmt.Sprintf("member %s: %v", strings.TrimPrefix(c.Name, f.Name()+"!"), c.refusal), Postponed: c.refusal.Postponed}
		case c.refusal.Foreign && !c.refusal.Unfinished && !c.Format.Binary:
			explained := *c.refusal
			explained.Reason += fmt.Sprintf(". Send it as %s", formats)
			return &explained
		default:
			return c.refusal
		}
	}
	switch {
	case usable:
		return nil
	case len(f.contents) == 0:
		return &feature.Refusal{Reason: "empty: the archive holds no files"}
	}
	return &feature.Refusal{Reason: fmt.Sprintf("no member of the archive is %s (%s: %v)", formats, f.contents[0].Name, f.contents[0].refusal)}
}
