// Package job holds what the shell, the socket and the schedules all exchange
// with a job: its options, surroundings, progress and result.
package job

// Kind names a job.
type Kind string

// The jobs that other code knows by name. Package jobs has the whole table.
const (
	Ingest   Kind = "ingest"
	Compact  Kind = "compact"
	Expire   Kind = "expire"
	Audit    Kind = "audit"
	Export   Kind = "export"
	Status   Kind = "status"
	Map      Kind = "map"
	Create   Kind = "create"
	Alter    Kind = "alter"
	Inspect  Kind = "inspect"
	Rollback Kind = "rollback"

	ListQuarantine   Kind = "quarantine-list"
	ExportQuarantine Kind = "quarantine-export"
	ClearQuarantine  Kind = "quarantine-clear"
)

// Validator is implemented by options that can be checked without a table.
// The config loader and the runner call it, so that a bad value fails early.
type Validator interface{ Validate() error }
