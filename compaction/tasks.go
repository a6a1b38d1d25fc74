package compaction

import (
	"context"
	"time"

	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/sortkeys"
)

// Tasks are what a worker runs for a compaction on Spark.
var Tasks = []cluster.Handler{rewriteTask, sampleTask, scatterTask, gatherTask}

type rewriteInput struct {
	Files  []*manifest.File      `json:"files"`
	Order  sortkeys.Order        `json:"order"`
	Within sortkeys.Surroundings `json:"within"`
	// NotAfter, unless zero, is when it becomes too late to start.
	NotAfter time.Time `json:"not_after,omitzero"`
}

type rewriteOutput struct {
	Files   []*manifest.File `json:"files"`
	TooLate bool             `json:"too_late"`
}

var rewriteTask = cluster.Task[rewriteInput, rewriteOutput]{
	Name: "rewrite",
	Do: func(ctx context.Context, w cluster.Worker, in rewriteInput) (rewriteOutput, error) {
		if !in.NotAfter.IsZero() && time.Now().After(in.NotAfter) {
			return rewriteOutput{TooLate: true}, nil
		}
		files, err := w.Dataset.Rewrite(ctx, in.Files, datafile.WriteOptions{Budget: w.Env.Budget(), Progress: w.Env.ReportRows, Order: in.Order, Within: in.Within}, nil)
		return rewriteOutput{Files: files}, err
	},
}

type sampleInput struct {
	Files []*manifest.File `json:"files"`
	Every int64            `json:"every"`
}

var sampleTask = cluster.Task[sampleInput, []geometry.Box]{
	Name: "sample",
	Do: func(ctx context.Context, w cluster.Worker, in sampleInput) ([]geometry.Box, error) {
		return w.Dataset.Sample(ctx, w.Env.Budget(), in.Files, in.Every)
	},
}

type scatterInput struct {
	Files   []*manifest.File `json:"files"`
	Regions sortkeys.Regions `json:"regions"`
}

var scatterTask = cluster.Task[scatterInput, map[int][]*manifest.File]{
	Name: "scatter",
	Do: func(ctx context.Context, w cluster.Worker, in scatterInput) (map[int][]*manifest.File, error) {
		return w.Dataset.Scatter(ctx, in.Files, datafile.WriteOptions{Budget: w.Env.Budget(), Progress: w.Env.ReportRows}, in.Regions, w.Scratch+"/regions")
	},
}

type gatherInput struct {
	Files []*manifest.File `json:"files"`
	Order sortkeys.Order   `json:"order"`
	Run   string           `json:"run"`
}

var gatherTask = cluster.Task[gatherInput, []*manifest.File]{
	Name: "gather",
	Do: func(ctx context.Context, w cluster.Worker, in gatherInput) ([]*manifest.File, error) {
		return w.Dataset.Rewrite(ctx, in.Files, datafile.WriteOptions{Budget: w.Env.Budget(), Progress: w.Env.ReportRows, Order: in.Order, Run: in.Run}, nil)
	},
}
