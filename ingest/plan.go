package ingest

import (
	"encoding/hex"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
)

// A batch is one commit. Its files are open, and unpacked, all at once.
const batchBytes = 4 << 30

func planBatches(files []*file, maxBytes int64) (batches [][]*file) {
	var size int64
	batchFiles := filesPerBatch()
	for _, f := range files {
		if last := len(batches) - 1; last < 0 || len(batches[last]) == batchFiles || size+f.size > maxBytes {
			batches, size = append(batches, nil), 0
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], f)
		size += f.size
	}
	return batches
}

// content is one text in a file: the unit that lands exactly once.
type content struct {
	file *file
	name string
	text *io.SectionReader
	hash contentHash
	// arrival stands in for text and hash until the first scan is over.
	arrival *arrival
	// undecoded is set for a re-encoded text, whose bytes may have been loaded as UTF-8 before.
	undecoded ledger.Text
	// inBundle is set for a member of an archive.
	inBundle bool
	// origins places the features that are tried again in their first source.
	origins []origin

	// clues is set in a copy that is read only to look for its features in the table.
	clues *clues

	// The rest is the outcome of the latest attempt at the batch.
	past
	// index is the text's place in the batch.
	index int
	// loadedBefore counts the features before past.from, and digests has one for each row of a resent text.
	loadedBefore int64
	digests      []uint64
	pass         *pass
	refusal      *feature.Refusal
	status       job.SourceStatus
}

func (c *content) source() feature.Bytes {
	if c.arrival != nil {
		return c.arrival
	}
	return feature.Whole{SectionReader: c.text}
}

// size is 0 while it is not known.
func (c *content) size() int64 {
	if c.arrival != nil {
		return 0
	}
	return c.text.Size()
}

// idPrefix starts a derived id. It waits for the whole text.
func (c *content) idPrefix() []byte {
	hash := c.hash
	if c.arrival != nil && c.arrival.await() == nil {
		hash = c.arrival.hash
	}
	return append(hex.AppendEncode(nil, hash[:8]), '-')
}

func tooLarge(c *content) *feature.Refusal {
	if c.size() > maxOffset {
		return &feature.Refusal{Reason: "its text is larger than the limit of 1 TiB; split it"}
	}
	return nil
}

// tally is what reading a text, or a chunk of one, found.
type tally struct {
	rows, quarantined int64
	notes             job.IngestNotes
	// srid is that of the first row, and mixed says that another row's differs.
	srid  int
	mixed bool
	// outsize says that some geometry is very large.
	outsize bool
}

func (t *tally) add(other tally) {
	t.rows, t.quarantined = t.rows+other.rows, t.quarantined+other.quarantined
	t.notes.Add(other.notes)
	t.mixed, t.outsize = t.mixed || other.mixed, t.outsize || other.outsize
	t.noteSRID(other.srid)
}

func (t *tally) noteSRID(srid int) {
	if t.srid == 0 {
		t.srid = srid
	}
	t.mixed = t.mixed || srid != 0 && srid != t.srid
}

// judge refuses a text of which no feature, or too small a share, can be stored.
func judge(t tally, first job.QuarantinedFeature, maxBadShare *float64) *feature.Refusal {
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
	return &feature.Refusal{Reason: fmt.Sprintf("%s (feature %d, line %d: %s)", verdict, first.Feature, first.Line, first.Reason)}
}

// isBystander is true of something else that came along with GeoJSON, such as a readme, and does not claim to be GeoJSON.
func (c *content) isBystander(inDrop bool) bool {
	if c.refusal == nil || !c.refusal.Foreign {
		return false
	}
	name := strings.ToLower(path.Base(c.name[strings.LastIndexByte(c.name, '!')+1:]))
	if c.inBundle {
		return !strings.Contains(name, ".geojson") && !(c.refusal.Unfinished && strings.Contains(name, "json"))
	}
	return c.file.folder != "" && !inDrop && !strings.Contains(name, "json")
}

// decide gives every file and text its status. A file loads whole or not at all,
// and of equal texts only one that can load does: the first, or the last if lastWins.
func decide(files []*file, inDrop, lastWins bool, mayBeUnfinished func(*file) bool) {
	loading := map[contentHash]*content{}
	for _, f := range files {
		refusal := f.refusal(inDrop)
		switch {
		case refusal == nil:
			f.status, f.reason = job.Loaded, ""
		case inDrop && (refusal == stillChanging || refusal == vanished || refusal.Unfinished && mayBeUnfinished(f)):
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
			case c.duplicate || c.loadedBefore > 0 && c.pass.isEmpty() || loading[c.hash] != nil && !lastWins:
				c.status = job.Duplicate
			default:
				if earlier := loading[c.hash]; earlier != nil {
					earlier.status = job.Duplicate
				}
				c.status, loading[c.hash] = job.Loaded, c
			}
		}
	}
}

func (f *file) refusal(inDrop bool) *feature.Refusal {
	if f.unreadable != nil {
		return f.unreadable
	}
	hasGeoJSON := false
	for _, c := range f.contents {
		switch {
		case c.refusal == nil:
			hasGeoJSON = true
		case c.isBystander(inDrop):
			hasGeoJSON = hasGeoJSON || !c.inBundle
		case c.inBundle:
			return &feature.Refusal{Reason: fmt.Sprintf("member %s: %v", strings.TrimPrefix(c.name, f.name()+"!"), c.refusal)}
		default:
			return c.refusal
		}
	}
	switch {
	case hasGeoJSON:
		return nil
	case len(f.contents) == 0:
		return &feature.Refusal{Reason: "empty: the archive holds no files"}
	}
	return &feature.Refusal{Reason: fmt.Sprintf("no member of the archive is GeoJSON (%s: %v)", f.contents[0].name, f.contents[0].refusal)}
}
