package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// Sieve takes features out of a table's quarantine, for a delete. It must be closed.
type Sieve struct {
	env        job.Env
	ledger     *ledger.Ledger
	quarantine *ledger.Quarantine
}

// OpenSieve finds the quarantined features that count, or with all, every one that is still stored.
func OpenSieve(ctx context.Context, env job.Env, t *lake.Table, all bool) (_ *Sieve, err error) {
	s := &Sieve{env: env}
	if s.ledger, err = openLedger(ctx, env, t); err != nil {
		return nil, err
	}
	if all {
		s.quarantine, err = s.ledger.Stored(ctx)
	} else {
		s.quarantine, err = s.ledger.Quarantine(ctx)
	}
	return s, err
}

// Close frees what was fetched.
func (s *Sieve) Close() { s.quarantine.Close() }

// Companion returns the name of the table that holds the quarantine, if there is one.
func (s *Sieve) Companion(ctx context.Context) (string, error) { return s.ledger.FindCompanion(ctx) }

// Sources names the sources of the features.
func (s *Sieve) Sources(ctx context.Context) (names []string, err error) {
	for _, held := range s.quarantine.Held {
		q := &quarantined{Held: held, table: s.ledger.Table().Name()}
		if err := q.read(ctx, "", nil); err != nil {
			return nil, err
		}
		names = append(names, q.source)
	}
	return names, nil
}

// Remove deletes the features that pick takes, in one commit to the companion, and counts them.
func (s *Sieve) Remove(ctx context.Context, pick func(job.HeldFeature) bool) (removed int64, err error) {
	writers := map[ledger.Hash]func(io.Writer) error{}
	for _, held := range s.quarantine.Held {
		q := &quarantined{Held: held, table: s.ledger.Table().Name()}
		picked, err := q.pick(ctx, pick)
		if err != nil {
			return 0, err
		}
		if removed += int64(len(picked)); int64(len(picked)) == q.features {
			writers[q.ID] = nil
		} else if len(picked) > 0 {
			writers[q.ID] = func(out io.Writer) error { return q.copyWithout(ctx, out, picked) }
		}
	}
	if s.env.DryRun {
		return removed, nil
	}
	return removed, s.ledger.Edit(ctx, writers)
}

// pick returns the places of the features that pass a test.
func (q *quarantined) pick(ctx context.Context, test func(job.HeldFeature) bool) (picked map[int]bool, err error) {
	picked, place := map[int]bool{}, 0
	err = q.read(ctx, "", func(f job.QuarantinedFeature, text io.Reader) error {
		held := job.HeldFeature{Source: q.source, Time: f.Time, Text: make([]byte, f.Size), IDProperty: q.options.IDProperty}
		held.DayOf = func(property func(string) []byte) time.Time {
			if day, err := parseDay([]byte(cmp.Or(q.options.PartitionDate, string(property(q.options.PartitionDateProperty)))), q.options.Options); err == nil {
				return time.Unix(0, 0).UTC().AddDate(0, 0, int(day))
			}
			return f.Time
		}
		if _, err := io.ReadFull(text, held.Text); err != nil {
			return err
		}
		if test(held) {
			picked[place] = true
		}
		place++
		return nil
	})
	return picked, err
}

// copyWithout writes the features as the quarantine stores them, except those at some places.
func (q *quarantined) copyWithout(ctx context.Context, out io.Writer, without map[int]bool) error {
	encoder := json.NewEncoder(out)
	if err := encoder.Encode(quarantineHeader{quarantineVersion, q.source, q.features - int64(len(without)), q.options}); err != nil {
		return err
	}
	place := -1
	return q.read(ctx, "", func(f job.QuarantinedFeature, text io.Reader) error {
		if place++; without[place] {
			return nil
		}
		return writeQuarantined(out, f, text)
	})
}

// writeQuarantined writes one feature as the quarantine stores it.
func writeQuarantined(out io.Writer, f job.QuarantinedFeature, text io.Reader) error {
	if err := json.NewEncoder(out).Encode(f); err != nil {
		return err
	}
	if _, err := io.CopyN(out, text, f.Size); err != nil {
		return err
	}
	_, err := io.WriteString(out, "\n")
	return err
}
