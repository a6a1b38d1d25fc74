package job

// AuditOptions say what to audit.
type AuditOptions struct {
	Repair bool `json:"repair,omitempty" yaml:"repair"`
}

// AuditResult reports an audit.
type AuditResult struct {
	Findings   int64 `json:"findings"`
	Unrepaired int64 `json:"unrepaired"`
}
