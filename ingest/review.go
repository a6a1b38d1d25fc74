package ingest

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

const (
	defaultListed = 50
	listedText    = 1000
	// A listed feature takes listedOverhead bytes besides its texts, and listedCopies times its size on its way to the user.
	listedOverhead = 300
	listedCopies   = 8
)

// review visits the chosen features until visit has had enough, and counts them.
// It goes on past damaged ones, so that the rest can be saved, and then fails.
func review(ctx context.Context, env job.Env, t *lake.Table, opts job.QuarantineOptions, visit visitor) (*job.QuarantineResult, error) {
	l, err := ledger.Open(ctx, env, t)
	if err != nil {
		return nil, err
	}
	quarantine, err := l.Quarantine(ctx)
	if err != nil {
		return nil, err
	}
	defer quarantine.Close()
	result := &job.QuarantineResult{}
	var damage error
	for _, held := range quarantine.Held {
		q := quarantined{Held: held, table: t.Name()}
		if err := q.read(ctx, opts.Source, visit); errors.Is(err, errEnough) {
			visit = nil
		} else if fault.ClassOf(err) == fault.Corrupt {
			damage = cmp.Or(damage, err)
		} else if err != nil {
			return nil, err
		}
		result.Quarantined += q.features
	}
	if damage != nil {
		return nil, damage
	}
	return result, nil
}

// CountQuarantined counts a table's quarantined features from their summaries, without reading them.
func CountQuarantined(ctx context.Context, env job.Env, t *lake.Table) (int64, error) {
	result, err := review(ctx, env, t, job.QuarantineOptions{}, nil)
	if err != nil {
		return 0, err
	}
	return result.Quarantined, nil
}

// VerifyLedger reads a table's whole ledger and quarantine, and changes nothing.
// Damage gives an error of the class fault.Corrupt, which names the remedy.
func VerifyLedger(ctx context.Context, env job.Env, t *lake.Table) error {
	l, err := ledger.Open(ctx, env, t)
	if err == nil {
		err = l.Verify(ctx)
	}
	if err == nil {
		_, err = review(ctx, env, t, job.QuarantineOptions{}, func(job.QuarantinedFeature, io.Reader) error { return nil })
	}
	return err
}

// ListQuarantine counts a table's quarantined features and describes the oldest.
func ListQuarantine(ctx context.Context, env job.Env, t *lake.Table, opts job.QuarantineOptions) (*job.QuarantineResult, error) {
	var features []job.QuarantinedFeature
	room := env.Memory / listedCopies
	result, err := review(ctx, env, t, opts, func(f job.QuarantinedFeature, text io.Reader) error {
		start, err := io.ReadAll(io.LimitReader(text, listedText))
		if err != nil {
			return err
		}
		f.Text = strings.ToValidUTF8(string(start), "\ufffd")
		if room -= int64(listedOverhead + len(f.Text) + len(f.Source) + len(f.Reason)); room < 0 {
			return fault.Errorf(fault.Usage, "a list of more than %d features does not fit in memory; "+
				"lower --limit, raise --memory, or take them all with `geoberg quarantine export %s`", len(features), t.Name())
		}
		if features = append(features, f); len(features) >= cmp.Or(opts.Limit, defaultListed) {
			return errEnough
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	result.Features = features
	return result, nil
}

// ExportQuarantine writes the source text of quarantined features, one a line, to be mended and ingested.
func ExportQuarantine(ctx context.Context, env job.Env, t *lake.Table, opts job.QuarantineOptions) (*job.QuarantineResult, error) {
	out := bufio.NewWriter(env.Stdout)
	result, err := review(ctx, env, t, opts, func(f job.QuarantinedFeature, text io.Reader) error {
		return writeLine(out, f, text)
	})
	if ledger.IsQuarantineDamage(err) {
		err = fault.WithRemedy(err, "The features that are whole were written; keep them with `> FILE`, as -o keeps nothing after an error. "+
			"Then restore what is damaged, or run `geoberg quarantine clear %s`", t.Name())
	}
	return result, cmp.Or(out.Flush(), err)
}

// ClearQuarantine deletes quarantined features. With no choice of source, that includes damaged ones.
func ClearQuarantine(ctx context.Context, env job.Env, t *lake.Table, opts job.QuarantineOptions) (*job.QuarantineResult, error) {
	l, err := openLedger(ctx, env, t)
	if err != nil {
		return nil, err
	}
	quarantine, err := l.Quarantine(ctx)
	if err != nil {
		return nil, err
	}
	defer quarantine.Close()
	result, all := &job.QuarantineResult{}, opts.Source == ""
	var ids []ledger.Hash
	for _, held := range quarantine.Held {
		q := quarantined{Held: held, table: t.Name()}
		if err := q.read(ctx, opts.Source, nil); all && fault.ClassOf(err) == fault.Corrupt {
			result.DamagedSources++
		} else if err != nil {
			return nil, err
		}
		if all || q.features > 0 {
			result.Quarantined, ids = result.Quarantined+q.features, append(ids, q.ID)
		}
	}
	if !env.DryRun {
		result.Companion, err = l.Clear(ctx, ids, all)
	}
	return result, err
}
