package ingest

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/amend"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// publish commits a batch that was staged on a target, by either engine, and adds it to the run's result.
// It removes the files of a commit that is known not to have landed.
func (r *run) publish(ctx context.Context, t *target, s *staged) (err error) {
	if r.env.DryRun {
		err = s.preview(ctx, t)
	} else if len(s.Sources) > 0 {
		err = s.commit(ctx, t, r.opts)
	}
	if err == nil {
		r.add(s.Result)
	}
	return err
}

// preview fills in what only the commit would tell.
func (s *staged) preview(ctx context.Context, t *target) (err error) {
	s.Result.NewKeys, err = t.ledger.NewKeys(ctx, s.Keys)
	if err == nil && s.upsert != nil && !t.isDraft {
		var doomed amend.Positions
		doomed, err = s.upsert.deletion(nil).Plan(ctx, t.Table)
		s.Result.Replaced = doomed.Rows()
	}
	return err
}

func (s *staged) commit(ctx context.Context, t *target, opts job.IngestOptions) (err error) {
	update := ledger.NewUpdate(s.Keys)
	update.Summary[lake.JobKey] = cmp.Or(opts.Mode, job.Append)
	lake.NoteSources(update.Summary, s.Sources)
	for _, l := range s.Loads {
		update.Add(l.Entry, l.quarantine)
	}
	change := lake.Change{Operation: tablemeta.OpAppend, Add: s.Data, Summary: update.Summary}
	change.Prepare = func(ctx context.Context, fresh *lake.Table) (iceberg.Properties, error) {
		return s.prepare(ctx, t, fresh, update, opts.Force)
	}
	switch {
	case s.upsert != nil:
		s.Result.Replaced, err = s.upsert.deletion(s.Data).Commit(ctx, change)
	case s.sync != nil:
		err = s.sync.commit(ctx, change)
	default:
		_, err = t.Table.Commit(ctx, change)
	}
	if err == nil {
		update.Landed(ctx)
		s.Result.Commits, s.Result.FilesWritten = 1, len(s.Data)
		s.Result.NewKeys, s.Result.Companion = update.NewKeys, update.CompanionToExpire()
	} else if !errors.Is(err, catalog.ErrUnknownOutcome) {
		update.Abandon(ctx)
		t.Table.Discard(ctx, s.Data)
	}
	return err
}

// prepare checks that what the batch relied on still holds, and returns the properties that commit with its data.
func (s *staged) prepare(ctx context.Context, t *target, fresh *lake.Table, update *ledger.Update, force bool) (iceberg.Properties, error) {
	meta := fresh.Metadata()
	current, err := t.ledger.At(ctx, fresh)
	if err != nil {
		return nil, err
	}
	if !force {
		texts := make([]ledger.Text, len(s.Loads))
		for i, l := range s.Loads {
			texts[i] = l.Text
		}
		if err := current.CheckUnseen(ctx, t.ledger, texts); err != nil {
			return nil, err
		}
	}
	if !meta.CurrentSchema().Equals(t.Schema) {
		return nil, ledger.ErrOvertaken
	}
	properties := crs.Properties(s.Customs...)
	switch srid := meta.Properties().GetInt(spatial.SRIDProperty, 0); {
	case srid == 0:
		properties[spatial.SRIDProperty] = strconv.Itoa(s.SRID)
	case srid != s.SRID && srid != t.Table.Metadata().Properties().GetInt(spatial.SRIDProperty, 0):
		return nil, ledger.ErrOvertaken
	}
	recorded, err := update.Prepare(ctx, current)
	maps.Copy(properties, recorded)
	return properties, err
}
