// Package jobs is the table of all kinds of job, and the requests for them.
package jobs

import (
	"slices"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
)

// All has every kind of job. Those that fall due together run in this order.
var All = []jobspec.Job{
	ingestJob,
	compactJob,
	expireJob,
	auditJob,
	retentionJob,
	exportJob,
	inspectJob,
	statusJob,
	mapJob,
	createJob,
	alterJob,
	listQuarantineJob,
	exportQuarantineJob,
	clearQuarantineJob,
	deleteJob,
	historyJob,
	diffJob,
	rollbackJob,
	tagJob,
	listTagsJob,
	renameJob,
	dropJob,
	registerJob,
	relocateJob,
	addFilesJob,
}

// Groups says what the commands that only hold others are for.
var Groups = map[string]string{
	"table":      "Create, change, roll back, tag, rename, drop or register a table",
	"quarantine": "See, take out and clear the features that ingest could not store",
}

// The exit codes that a result can call for.
const (
	exitRefused     = 1
	exitQuarantined = 3
	exitFindings    = 4
)

// Of returns the job of a kind, or nil.
func Of(kind job.Kind) jobspec.Job {
	if i := slices.IndexFunc(All, func(j jobspec.Job) bool { return j.Describe().Kind == kind }); i >= 0 {
		return All[i]
	}
	return nil
}

// Scheduled returns the kinds that can have a schedule, in the order of All.
func Scheduled() (kinds []job.Kind) {
	for _, each := range All {
		if traits := each.Describe(); traits.Config == jobspec.Scheduled {
			kinds = append(kinds, traits.Kind)
		}
	}
	return kinds
}
