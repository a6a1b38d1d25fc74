package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/pairing"
	"github.com/geoberg/geoberg/internal/parallel"
)

// difference is what makes the table equal to an extract.
type difference struct {
	job.Difference
	// inScope counts the table's rows, and superseded the features left out for a later one of their id.
	inScope, superseded int64
	// unmatched counts the quarantined features whose rows, if they have any, are not known.
	unmatched int64
	// inTwoFiles counts the ids that came in more than one file.
	inTwoFiles int64
	// replaced and removed are the places of the rows that go, with and without a successor.
	replaced, removed []int64
	// listed has tags of the writer's rows: those to write if listsWritten, or else those not to. That keeps it short.
	listed       []uint64
	listsWritten bool
}

// writes reports whether a row that the writer has, of a content that loads, is part of the difference.
func (d *difference) writes(tag uint64) bool {
	_, listed := slices.BinarySearch(d.listed, tag)
	return listed == d.listsWritten
}

// pairer is one worker's share of a difference.
type pairer struct {
	difference
	batch *batch
	// rows and features are those of one id, and spared says that a quarantined feature has it.
	rows, features []pairing.Record
	spared         bool
}

// takesUnchanged counts the usual group, a row and the feature that equals it, and declines any other.
func (p *pairer) takesUnchanged(group []pairing.Record) bool {
	if len(group) != 2 {
		return false
	}
	row, feature := group[0], group[1]
	if feature.Mark() == rowInScope {
		row, feature = feature, row
	}
	if row.Mark() != rowInScope || feature.Mark() != knownFeature || row.Digest != feature.Digest || !p.batch.isLoading(feature.Place) {
		return false
	}
	p.inScope++
	p.Unchanged++
	return true
}

func (p *pairer) sort(group []pairing.Record) {
	p.rows, p.features, p.spared = p.rows[:0], p.features[:0], false
	for _, r := range group {
		switch {
		case r.Mark() == rowInScope || r.Mark() == rowOutside:
			if p.rows = append(p.rows, r); r.Mark() == rowInScope {
				p.inScope++
			}
		case !p.batch.isLoading(r.Place):
		case r.Mark() == quarantinedFeature:
			p.spared = true
		default:
			p.features = append(p.features, r)
		}
	}
	if len(p.features) > 1 {
		slices.SortFunc(p.features, func(a, b pairing.Record) int { return cmp.Compare(a.Place, b.Place) })
		if p.batch.contentOf(p.features[0].Place).file != p.batch.contentOf(p.features[len(p.features)-1].Place).file {
			p.inTwoFiles++
		}
	}
}

var errUnwritten = errors.New("a feature was taken for a row that the table does not have. Nothing was committed; please report this as a bug")

func (p *pairer) decide(feature pairing.Record, write bool) error {
	if feature.Mark() == knownFeature && write {
		return errUnwritten
	}
	if feature.Mark() == newFeature && write == p.listsWritten {
		p.listed = append(p.listed, feature.Place)
	}
	return nil
}

func (p *pairer) remove(rows []pairing.Record) {
	for _, row := range rows {
		if row.Mark() == rowInScope {
			p.removed = append(p.removed, int64(row.Place))
		}
	}
}

// byID leaves one row for an id, that of its last feature.
func (p *pairer) byID() error {
	if len(p.features) == 0 {
		if !p.spared {
			p.remove(p.rows)
		}
		return nil
	}
	last := p.features[len(p.features)-1]
	for _, earlier := range p.features[:len(p.features)-1] {
		p.superseded++
		_ = p.decide(earlier, false) // Only writing can fail.
	}
	same := slices.IndexFunc(p.rows, func(row pairing.Record) bool { return row.Mark() == rowInScope && row.Digest == last.Digest })
	switch {
	case same >= 0:
		p.Unchanged++
	case len(p.rows) == 0:
		p.Added++
	default:
		p.Changed++
	}
	for i, row := range p.rows {
		if i != same {
			p.replaced = append(p.replaced, int64(row.Place))
		}
	}
	p.Removed += int64(max(len(p.rows)-1, 0))
	return p.decide(last, same < 0)
}

// byContent leaves as many equal rows as there are equal features.
func (p *pairer) byContent() error {
	kept := min(len(p.rows), len(p.features))
	p.remove(p.rows[kept:])
	missing := len(p.features) - kept
	p.Unchanged, p.Added = p.Unchanged+int64(kept), p.Added+int64(missing)
	for _, feature := range p.features {
		write := missing > 0 && feature.Mark() == newFeature
		if _ = p.decide(feature, write); write {
			missing--
		}
	}
	if missing > 0 {
		return errUnwritten
	}
	return nil
}

// pair works out the difference, once all features have been read.
func (s *syncer) pair(ctx context.Context, b *batch) error {
	s.listsWritten = s.known.forgot.Load()
	s.known.close()
	pairers := make([]*pairer, parallel.Workers())
	for i := range pairers {
		pairers[i] = &pairer{batch: b, listsWritten: s.listsWritten}
	}
	err := s.pairs.Visit(ctx, func(worker int, group []pairing.Record) error {
		p := pairers[worker]
		if p.takesUnchanged(group) {
			return nil
		}
		if p.sort(group); s.opts.Mode == job.Replace {
			return p.byContent()
		}
		return p.byID()
	})
	s.pairs.Close()
	for _, p := range pairers {
		s.Add(p.Difference)
		s.inScope, s.superseded, s.inTwoFiles = s.inScope+p.inScope, s.superseded+p.superseded, s.inTwoFiles+p.inTwoFiles
		s.replaced, s.removed, s.listed = append(s.replaced, p.replaced...), append(s.removed, p.removed...), append(s.listed, p.listed...)
	}
	slices.Sort(s.listed)
	return err
}

// compare settles what an extract that has been read changes, or refuses it.
func (b *batch) compare(ctx context.Context) error {
	s := b.sync
	if !b.shareFate() {
		return nil
	}
	if err := s.pair(ctx, b); err != nil {
		return err
	}
	contents := b.loading()
	largest := slices.MaxFunc(contents, func(x, y *content) int { return cmp.Compare(x.pass.rows, y.pass.rows) })
	if s.extract.Loose && 2*s.inTwoFiles > largest.pass.rows {
		return errSeveralExtracts
	}
	if s.extract.Loose && s.opts.Mode == job.Replace && len(b.files) > 1 && s.inScope > 0 && 2*(s.Added+s.Unchanged) > 3*s.inScope {
		// Without ids, two nights that share no feature look like two parts.
		b.turnAway(job.Refused, "it came with other files that together hold far more than the table, and they may be several extracts. "+
			"If they are one, drop them in a folder or an archive; if not, put their dates in their names")
		return nil
	}
	if err := s.spareBySigns(ctx, contents); err != nil {
		return err
	}
	if why := b.whyIncomplete(); why != "" && len(s.removed) > 0 {
		if s.opts.Mode == job.Replace {
			b.turnAway(job.Refused, why+", so it cannot replace rows; mend the extract")
			return nil
		}
		s.Withheld, s.WithheldBecause, s.removed = int64(len(s.removed)), why, nil
		s.unmatched = min(s.unmatched, s.last.Unmatched) // They must not pass for usual tomorrow.
	}
	s.Removed += int64(len(s.removed))
	if s.removesTooMuch(0) {
		b.turnAway(job.Refused, s.describeLoss())
	} else if s.outdated != "" && s.changesRows() {
		b.env.Log.Warn("the table goes back to an older extract", "extract", s.extract.edition.Name, "cause", s.outdated)
	}
	return nil
}

// loss is how many rows would go, with some still to be counted, and their share. In a replace
// a changed feature is a removed row and an added one, so only the shortfall counts.
func (s *syncer) loss(pending int) (rows int64, share float64) {
	if rows = s.Removed + int64(pending); s.opts.Mode == job.Replace {
		rows -= s.Added
	}
	return rows, float64(rows) / float64(max(s.inScope, 1))
}

func (s *syncer) maxRemoveShare() float64 {
	return *cmp.Or(s.opts.MaxRemoveShare, new(job.DefaultMaxRemoveShare))
}

// removesTooMuch guards against an extract that was cut short, or is of other data.
func (s *syncer) removesTooMuch(pending int) bool {
	_, share := s.loss(pending)
	return !(min(share, 1) <= s.maxRemoveShare())
}

func (s *syncer) describeLoss() string {
	lost, share := s.loss(0)
	hint := ""
	switch {
	case s.opts.Mode == job.Sync && s.Added > 0 && s.Changed+s.Unchanged == 0:
		hint = "None of its ids is in the table: check --id-property, and that it is not one part of an extract. "
	case s.extract.Loose:
		hint = "If it is one part of an extract, drop all parts together, in a folder or an archive. "
	}
	return fmt.Sprintf("it would remove %s of %s (%.1f%%), and --max-remove-share is %v; it has %s added, %s changed and %s unchanged. "+
		"Nothing was changed. %sIf the rows should go, give it to `geoberg ingest` with --max-remove-share %v",
		humanize.Comma(lost), display.Count(s.inScope, "row"), 100*share, s.maxRemoveShare(),
		humanize.Comma(s.Added), humanize.Comma(s.Changed), humanize.Comma(s.Unchanged), hint, min(math.Ceil(100*share)/100, 1))
}
