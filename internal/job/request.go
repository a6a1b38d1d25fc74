// Package job holds what the shell, the socket and the schedules all exchange
// with a job: its request, surroundings, progress and result.
package job

// Kind names a job.
type Kind string

// The jobs.
const (
	Ingest  Kind = "ingest"
	Compact Kind = "compact"
	Expire  Kind = "expire"
	Audit   Kind = "audit"
	Export  Kind = "export"
	Status  Kind = "status"
	Map     Kind = "map"
	Create  Kind = "create"
	Alter   Kind = "alter"

	ListQuarantine   Kind = "quarantine-list"
	ExportQuarantine Kind = "quarantine-export"
	ClearQuarantine  Kind = "quarantine-clear"
)

// Request asks for one job on one table. Only the options of its Kind are read.
// A zero option means "not given": the table's config, then the job's default, applies.
type Request struct {
	Kind   Kind   `json:"kind"`
	Table  string `json:"table"`
	DryRun bool   `json:"dry_run,omitempty"`
	// Unset names options, by their JSON keys, whose value in the config is to be ignored.
	Unset []string `json:"unset,omitempty"`

	Ingest  IngestOptions  `json:"ingest,omitzero"`
	Compact CompactOptions `json:"compact,omitzero"`
	Expire  ExpireOptions  `json:"expire,omitzero"`
	Audit   AuditOptions   `json:"audit,omitzero"`
	Export  ExportOptions  `json:"export,omitzero"`
	Map     MapOptions     `json:"map,omitzero"`
	Create  TableSpec      `json:"create,omitzero"`
	Alter   AlterOptions   `json:"alter,omitzero"`

	Quarantine QuarantineOptions `json:"quarantine,omitzero"`
}
