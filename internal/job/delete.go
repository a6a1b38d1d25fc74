package job

import (
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/filter/syntax"
	"github.com/geoberg/geoberg/internal/notation"
)

// The jobs that delete rows. The snapshots of both are marked as Delete's.
const (
	Delete    Kind = "delete"
	Retention Kind = "retention"
)

// DeleteOptions choose the rows that meet all of the conditions given.
type DeleteOptions struct {
	IDs []string `json:"ids,omitempty"`
	// Source is a source's name, or its last parts.
	Source string `json:"source,omitempty"`
	// Before is a date or a time, with which DateColumn is compared.
	Before     string `json:"before,omitempty"`
	DateColumn string `json:"date_column,omitempty"`
	Where      string `json:"where,omitempty"`
	// Erase also removes the rows from the table's files and history.
	Erase bool `json:"erase,omitempty"`
}

// Validate checks the options that need no table.
func (o DeleteOptions) Validate() error {
	switch {
	case len(o.IDs) == 0 && o.Source+o.Before+o.Where == "":
		return fault.Errorf(fault.Usage, "no condition says which rows to delete; give --id, --source, --before or --where")
	case slices.Contains(o.IDs, ""):
		return fault.Errorf(fault.Usage, "an --id is empty; give the id of a feature")
	case o.DateColumn != "" && o.Before == "":
		return fault.Errorf(fault.Usage, "--date-column needs --before")
	case o.Before != "":
		if _, err := o.BeforeTime(); err != nil {
			return err
		}
	}
	return checkCondition(o.Where)
}

// checkCondition refuses a filter of white space, which would match every row.
func checkCondition(where string) error {
	condition, err := syntax.Parse(where)
	if err == nil && condition == nil && where != "" {
		return fault.Errorf(fault.Usage, "--where is blank; give a condition, or leave it out")
	}
	return err
}

// BeforeTime reads Before. A date is its midnight in UTC.
func (o DeleteOptions) BeforeTime() (time.Time, error) {
	if m, ok := notation.Calendar(o.Before); ok {
		return m.At, nil
	}
	return time.Time{}, fault.Errorf(fault.Usage, "--before %.60q is not a date or a time; write it like 2027-01-31 or 2027-01-31T12:00:00Z", o.Before)
}

// RetentionOptions say how long a table keeps its rows.
type RetentionOptions struct {
	Keep       Duration `json:"keep,omitempty"        yaml:"keep"`
	DateColumn string   `json:"date_column,omitempty" yaml:"date_column"`
	Where      string   `json:"where,omitempty"       yaml:"where"`
}

// Validate checks that there is a period.
func (o RetentionOptions) Validate() error {
	if o.Keep == 0 {
		return fault.Errorf(fault.Usage, "no retention period is set; give one like 90d, as --keep or as retention.keep in the config")
	}
	return checkCondition(o.Where)
}

// At returns the delete that the period calls for at a time.
func (o RetentionOptions) At(now time.Time) DeleteOptions {
	return DeleteOptions{Before: now.Add(-time.Duration(o.Keep)).UTC().Format(time.RFC3339), DateColumn: o.DateColumn, Where: o.Where}
}

// DeleteResult reports a delete, or in a dry run what it would do.
type DeleteResult struct {
	// Deleted counts the rows that readers saw before, and see no more.
	Deleted int64 `json:"deleted"`
	// QuarantineDeleted counts quarantined features.
	QuarantineDeleted int64 `json:"quarantine_deleted"`
	Commits           int   `json:"commits"`
	// Sources are the first hundred that --source fits, or that erased rows came from.
	Sources []string `json:"sources,omitempty"`
	Erasure *Erasure `json:"erasure,omitempty"`
}

// Erasure reports what an erase did besides deleting rows.
type Erasure struct {
	// Copies counts the rows in the files of all snapshots, deleted ones included.
	Copies         int64 `json:"copies"`
	FilesRewritten int   `json:"files_rewritten"`
	// Snapshots are given up.
	Snapshots    []ExpiredSnapshot `json:"snapshots_given_up"`
	FilesDeleted int               `json:"files_deleted"`

	// The rest may still hold the values. Kept has the files that expiry must leave.
	Kept []KeptFiles `json:"kept,omitempty"`
	// Orphans counts the files that no metadata names.
	Orphans int `json:"orphans"`
	// Unjudged counts the quarantined features that are too broken to test against the conditions.
	Unjudged int64 `json:"unjudged"`
	// DoubtfulRefs are tags and branches that lack the rows, and have bounds or equality deletes that may be theirs.
	DoubtfulRefs []string `json:"doubtful_refs,omitempty"`
}

// HeldFeature is a quarantined feature, with what it takes to tell which row it would have become.
type HeldFeature struct {
	Source string
	// Time is that of its load.
	Time time.Time
	// Text is valid only during a visit.
	Text       []byte
	IDProperty string
	// DayOf returns its partition date, given a way to look up its properties.
	DayOf func(property func(name string) []byte) time.Time
}
