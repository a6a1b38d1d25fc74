package status

import (
	"context"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/layout"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/sortkeys"
)

// forecastScores arranges the table's boxes as rewrites of all of it would: without partitions, with its own, and without their buckets.
func forecastScores(ctx context.Context, env job.Env, dataset *datafile.Dataset, measured *layout.Measurement, order sortkeys.Order, s *job.TableStatus) (err error) {
	meta := dataset.Table.Metadata()
	spec := meta.PartitionSpec()
	terms := tabledef.PartitionTerms(spec, meta.CurrentSchema())
	s.Partitioning = tabledef.FormatPartitioning(terms)
	under := func(spec iceberg.PartitionSpec, apart func(datafile.FileLayout) string) (float64, error) {
		forecasts, err := layout.Forecast(ctx, dataset, env.Budget(), order, spec, trialsBy(measured.Files, apart), measured.Windows, nil)
		var read, rows float64
		for _, forecast := range forecasts {
			read, rows = read+forecast.RowsRead, rows+float64(forecast.Rows)
		}
		return min(read/max(rows, 1), 1), err
	}
	byLabels := func(file datafile.FileLayout) string { return file.Labels }
	if s.BestScore, err = under(*iceberg.UnpartitionedSpec, byLabels); err != nil {
		return err
	}
	s.PartitionedScore = s.BestScore
	if !spec.IsUnpartitioned() {
		settled := !slices.ContainsFunc(measured.Files, func(file datafile.FileLayout) bool { return file.File.SpecID != spec.ID() })
		s.PartitionedScore, err = under(spec, func(file datafile.FileLayout) string {
			if settled {
				return file.File.PartitionKey() + " " + file.Labels
			}
			return file.Labels
		})
		if err != nil {
			return err
		}
	}
	// Finer row groups than a rewrite would start from, or partitions that follow the map, can beat the forecast.
	s.BestScore = min(s.BestScore, s.PartitionedScore, s.LayoutScore)

	unbucketed, buckets := withoutBuckets(spec)
	if buckets == 1 {
		return nil
	}
	s.Buckets = buckets
	s.Unbucketed = tabledef.FormatPartitioning(tabledef.PartitionTerms(unbucketed, meta.CurrentSchema()))
	without := s.BestScore
	if !unbucketed.IsUnpartitioned() {
		without, err = under(unbucketed, byLabels)
	}
	if without > 0 {
		s.BucketCost = s.PartitionedScore / without
	}
	return err
}

// trialsBy puts the files with the same key together.
func trialsBy(files []datafile.FileLayout, key func(datafile.FileLayout) string) (trials []layout.Trial) {
	index := map[string]int{}
	for _, file := range files {
		k := key(file)
		if _, seen := index[k]; !seen {
			index[k], trials = len(trials), append(trials, layout.Trial{})
		}
		trials[index[k]].Files = append(trials[index[k]].Files, file)
	}
	return trials
}

// withoutBuckets also returns into how many hash buckets the partitioning splits the rows of one place.
func withoutBuckets(spec iceberg.PartitionSpec) (rest iceberg.PartitionSpec, buckets int) {
	buckets = 1
	var fields []iceberg.PartitionField
	for i := range spec.NumFields() {
		if bucket, ok := spec.Field(i).Transform.(iceberg.BucketTransform); ok {
			buckets *= bucket.NumBuckets
		} else {
			fields = append(fields, spec.Field(i))
		}
	}
	return iceberg.NewPartitionSpec(fields...), buckets
}
