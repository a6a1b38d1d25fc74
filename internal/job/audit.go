package job

import "cmp"

// AuditOptions say what to audit.
type AuditOptions struct {
	Repair bool `json:"repair,omitempty" yaml:"repair"`
	// Full also reads the files that passed an earlier audit.
	Full bool `json:"full,omitempty" yaml:"full"`
	// SRID is the one to expect, in place of the table's.
	SRID           int  `json:"srid,omitempty"             yaml:"srid"`
	AllowMixedSRID bool `json:"allow_mixed_srid,omitempty" yaml:"allow_mixed_srid"`
	// Findings is a local file for the full list, in place of the one in the table's folder.
	Findings string `json:"findings,omitempty" path:"true" yaml:"findings"`
	Engine   Engine `json:"engine,omitempty" yaml:"engine"`
}

// Validate checks the options.
func (o AuditOptions) Validate() error {
	return cmp.Or(TableSpec{SRID: o.SRID}.Validate(), o.Engine.Validate())
}

// AuditResult reports an audit.
type AuditResult struct {
	Findings   int64 `json:"findings"`
	Repairable int64 `json:"repairable"`
	Repaired   int64 `json:"repaired"`
	Unrepaired int64 `json:"unrepaired"`
	// DamagedFiles are missing or corrupt.
	DamagedFiles int64 `json:"damaged_files"`
	// ByKind counts the findings, and Examples has the first few of each kind.
	ByKind       map[string]int64 `json:"by_kind"`
	Examples     []Finding        `json:"examples"`
	FindingsFile string           `json:"findings_file,omitempty"`

	// These notes are not findings: no query misses a row for them.
	LooseBoxes     int64 `json:"loose_boxes"`
	NullGeometries int64 `json:"null_geometries"`

	Columns      string `json:"layout"`
	SRID         int    `json:"srid,omitempty"`
	RowsChecked  int64  `json:"rows_checked"`
	FilesChecked int    `json:"files_checked"`
	FilesSkipped int    `json:"files_skipped"`
	// FilesRewritten counts, with a dry run, those that a repair would rewrite.
	FilesRewritten int `json:"files_rewritten"`
}

// Finding is one fault. Those of a whole file or row group name its first row that shows the fault, if any does.
type Finding struct {
	Kind     string `json:"kind"`
	File     string `json:"file"`
	Position *int64 `json:"position,omitempty"`
	AssetID  string `json:"asset_id,omitempty"`
	// The boxes are min x, min y, max x and max y, then min z and max z if the table has them.
	// A side is a number, null, or the text of a number that JSON lacks.
	StoredBox  []any  `json:"stored_box,omitempty"`
	TrueBox    []any  `json:"true_box,omitempty"`
	Detail     string `json:"detail"`
	Repairable bool   `json:"repairable"`
	Repaired   bool   `json:"repaired"`
}
