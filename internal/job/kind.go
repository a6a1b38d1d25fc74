package job

import "slices"

// Changes reports whether a job of this kind can change a table, and so has a dry run.
func (k Kind) Changes() bool { return !k.HasOutput() && k != Status && k != ListQuarantine }

// HasOutput reports whether a job of this kind writes a document to Env.Stdout.
func (k Kind) HasOutput() bool { return k == Export || k == Map || k == ExportQuarantine }

// Options returns a pointer to the options of the request's kind, or nil for an unknown kind.
func (r *Request) Options() any {
	return map[Kind]any{
		Ingest:  &r.Ingest,
		Compact: &r.Compact,
		Expire:  &r.Expire,
		Audit:   &r.Audit,
		Export:  &r.Export,
		Status:  &struct{}{},
		Map:     &r.Map,
		Create:  &r.Create,
		Alter:   &r.Alter,

		ListQuarantine: &r.Quarantine, ExportQuarantine: &r.Quarantine, ClearQuarantine: &r.Quarantine,
	}[r.Kind]
}

// Validator is implemented by options that can be checked without a table.
// The config loader and the runner call it, so that a bad value fails early.
type Validator interface{ Validate() error }

// ReadsStdin reports whether the job reads standard input.
func (r *Request) ReadsStdin() bool {
	return r.Kind == Ingest && slices.Contains(r.Ingest.Sources, StdinPath)
}

// Scheduled are the jobs that can have a schedule, in the order in which to run those that fall due together.
var Scheduled = []Kind{Ingest, Compact, Expire, Audit}
