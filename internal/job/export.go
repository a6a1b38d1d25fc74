package job

// ExportOptions say what to export.
type ExportOptions struct {
	Format string `json:"format,omitempty"`
}

// ExportResult reports an export.
type ExportResult struct {
	Rows int64 `json:"rows"`
}
