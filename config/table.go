package config

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/spatial"
)

// Table holds the settings of one table, or of all that match a pattern such as gis.*.
type Table struct {
	Name    string          `yaml:"name"`
	Columns spatial.Columns `yaml:"columns"`
	// ExpectDropsEvery is the longest that the drop folder should go without a drop, or 0.
	ExpectDropsEvery job.Duration `yaml:"expect_drops_every"`
	// Sections are by their keys, which the table of jobs gives.
	Sections map[string]*Section `yaml:"-"`
}

// Section is a job's schedule, and a pointer to its options.
type Section struct {
	Schedule Schedule `yaml:"schedule"`
	Options  any      `yaml:",inline"`
}

// section returns a job's section, which it adds if the entry has none.
func (t *Table) section(of jobspec.Job) *Section {
	traits := of.Describe()
	key := traits.OwnKey()
	if t.Sections == nil {
		t.Sections = map[string]*Section{}
	}
	if t.Sections[key] == nil {
		t.Sections[key] = &Section{Options: traits.SectionsOf(of.NewOptions())[key]}
	}
	return t.Sections[key]
}

// sectionFields returns what the decoder is to fill for each job's key.
func (t *Table) sectionFields() map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for _, each := range jobs.All {
		switch traits := each.Describe(); traits.Config {
		case jobspec.Scheduled:
			fields[traits.OwnKey()] = reflect.ValueOf(t.section(each)).Elem()
		case jobspec.Configured:
			fields[traits.OwnKey()] = reflect.ValueOf(t.section(each).Options).Elem()
		}
	}
	return fields
}

// IsPattern reports whether the entry covers many tables.
func (t Table) IsPattern() bool { return strings.ContainsAny(t.Name, "*?[") }

// Defaults returns the entry's options for every job.
func (t Table) Defaults() jobspec.Sections {
	defaults := jobspec.Sections{}
	for key, section := range t.Sections {
		defaults[key] = section.Options
	}
	return defaults
}

// Ingest returns the entry's options for ingest, which name its drop folder.
func (t Table) Ingest() job.IngestOptions { return *jobspec.Find[job.IngestOptions](t.Defaults()) }

// defaultSchedules gives weekly maintenance to a table that schedules none, polling to a drop folder, and a daily run to a retention period.
func (t *Table) defaultSchedules() {
	weekly := slices.DeleteFunc(slices.Clone(jobs.All), func(j jobspec.Job) bool { return j.Describe().Weekly == "" })
	if !slices.ContainsFunc(weekly, func(j jobspec.Job) bool { return t.section(j).Schedule.fires() }) {
		for _, each := range weekly {
			section := t.section(each)
			section.Schedule = cmp.Or(section.Schedule, Schedule(each.Describe().Weekly))
		}
	}
	if ingest := t.section(jobs.Of(job.Ingest)); t.Ingest().Drop != "" {
		ingest.Schedule = cmp.Or(ingest.Schedule, "@every 1m")
	}
	if retention := t.section(jobs.Of(job.Retention)); jobspec.Find[job.RetentionOptions](t.Defaults()).Keep != 0 {
		retention.Schedule = cmp.Or(retention.Schedule, "0 2 * * *")
	}
}

// Schedules returns the entry's schedules that fire.
func (t Table) Schedules() map[job.Kind]Schedule {
	schedules := map[job.Kind]Schedule{}
	for _, each := range jobs.All {
		traits := each.Describe()
		if section := t.Sections[traits.OwnKey()]; traits.Config == jobspec.Scheduled && section != nil && section.Schedule.fires() {
			schedules[traits.Kind] = section.Schedule
		}
	}
	return schedules
}
