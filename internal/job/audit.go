package job

import (
	"cmp"
	"fmt"
	"path/filepath"
)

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
	// Validity also looks for invalid geometries and repeated ids. GeoJSON does too, and is a local file for their places.
	Validity bool   `json:"validity,omitempty" yaml:"validity"`
	GeoJSON  string `json:"geojson,omitempty" path:"true" yaml:"geojson"`
}

// Validate checks the options.
func (o AuditOptions) Validate() error {
	if o.GeoJSON != "" && filepath.Clean(o.GeoJSON) == filepath.Clean(o.Findings) {
		return fmt.Errorf("--findings and --geojson both name %s; give each a file of its own", o.GeoJSON)
	}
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

	Validity *Validity `json:"validity,omitempty"`
}

// Validity says what the check of validity covered.
type Validity struct {
	RowsChecked int64 `json:"rows_checked"`
	// IDsChecked is false of a table without ids, and EdgesChecked of geographies.
	IDsChecked   bool   `json:"ids_checked"`
	EdgesChecked bool   `json:"edges_checked"`
	GeoJSONFile  string `json:"geojson_file,omitempty"`
}

// Finding is one fault. Those of a whole file or row group name its first row that shows the fault, if any does.
type Finding struct {
	Kind     string `json:"kind"`
	File     string `json:"file"`
	Position *int64 `json:"position,omitempty"`
	AssetID  string `json:"asset_id,omitempty"`
	// The boxes are min x, min y, max x and max y, then min z and max z if the table has them.
	// A side is a number, null, or the text of a number that JSON lacks.
	StoredBox []any `json:"stored_box,omitempty"`
	TrueBox   []any `json:"true_box,omitempty"`
	// Location is the x and y of a fault of validity, and SRID is theirs if it is not the result's.
	Location   []float64 `json:"location,omitempty"`
	SRID       int       `json:"srid,omitempty"`
	Detail     string    `json:"detail"`
	Repairable bool      `json:"repairable"`
	Repaired   bool      `json:"repaired"`
}
