// Package notify tells people of trouble: it has the events, and the webhook and the command that receive them.
package notify

import (
	"fmt"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
)

// Kind is a sort of event.
type Kind string

// The kinds of event.
const (
	JobFailed           Kind = "job_failed"
	TableHalted         Kind = "table_halted"
	DropRefused         Kind = "drop_refused"
	FeaturesQuarantined Kind = "features_quarantined"
	AuditFindings       Kind = "audit_findings"
	FeedQuiet           Kind = "feed_quiet"
)

var kinds = []Kind{JobFailed, TableHalted, DropRefused, FeaturesQuarantined, AuditFindings, FeedQuiet}

// Validate refuses an unknown kind.
func (k Kind) Validate() error {
	if !slices.Contains(kinds, k) {
		return fmt.Errorf("%q is not an event; use one of %v", k, kinds)
	}
	return nil
}

// Event is what a receiver gets, as JSON.
type Event struct {
	// ID is the same each time that the event is sent.
	ID    string    `json:"id"`
	Kind  Kind      `json:"event"`
	Time  time.Time `json:"time"`
	Table string    `json:"table"`
	// Text is one line for a person. Chat services read markup in it, so it quotes neither files nor errors.
	Text string `json:"text"`

	Job     int64    `json:"job,omitempty"`
	JobKind job.Kind `json:"kind,omitempty"`

	Error string      `json:"error,omitempty"`
	Class fault.Class `json:"error_class,omitempty"`
	// Count is of the refused drops, the quarantined features or the findings.
	Count      int64              `json:"count,omitempty"`
	Sources    []job.SourceResult `json:"sources,omitempty"`
	Unrepaired int64              `json:"unrepaired,omitempty"`
	ByKind     map[string]int64   `json:"by_kind,omitempty"`
	Feed       *job.FeedStatus    `json:"feed,omitempty"`
}
