package ingest

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

const (
	defaultListed = 50
	listedText    = 1000
	// abandonedAge is when a quarantine file can no longer be waiting for its commit.
	abandonedAge = 24 * time.Hour
)

// review visits the chosen features, and returns their count and the files that hold them or have been abandoned.
func review(
	ctx context.Context, t *lake.Table, opts job.QuarantineOptions, visit func(job.QuarantinedFeature, io.Reader) error,
) (result *job.QuarantineResult, paths []string, err error) {
	files, err := listQuarantine(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	result = &job.QuarantineResult{}
	for _, q := range files {
		if q.counts {
			if err := q.read(ctx, opts.Source, visit); err != nil {
				return nil, nil, err
			}
		}
		if q.features > 0 || !q.counts && opts.Source == "" && time.Since(q.ModTime) > abandonedAge {
			result.Quarantined, paths = result.Quarantined+q.features, append(paths, q.Path)
		}
	}
	return result, paths, nil
}

// ListQuarantine counts a table's quarantined features and describes the oldest.
func ListQuarantine(ctx context.Context, _ job.Env, t *lake.Table, opts job.QuarantineOptions) (*job.QuarantineResult, error) {
	var features []job.QuarantinedFeature
	result, _, err := review(ctx, t, opts, func(feature job.QuarantinedFeature, text io.Reader) error {
		if len(features) >= cmp.Or(opts.Limit, defaultListed) {
			return errEnough
		}
		start, err := io.ReadAll(io.LimitReader(text, listedText))
		feature.Text = strings.ToValidUTF8(string(start), "\ufffd")
		features = append(features, feature)
		return err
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
	result, _, err := review(ctx, t, opts, func(feature job.QuarantinedFeature, text io.Reader) error {
		return writeLine(out, feature, text)
	})
	if err != nil {
		return nil, err
	}
	return result, out.Flush()
}

// ClearQuarantine deletes quarantined features.
func ClearQuarantine(ctx context.Context, env job.Env, t *lake.Table, opts job.QuarantineOptions) (*job.QuarantineResult, error) {
	result, paths, err := review(ctx, t, opts, func(job.QuarantinedFeature, io.Reader) error { return errEnough })
	if err != nil || env.DryRun {
		return result, err
	}
	return result, t.Storage().Delete(ctx, paths...)
}
