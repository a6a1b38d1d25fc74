package job

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/filter/syntax"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/reproject"
)

// The modes of ingest.
const (
	Append = "append"
	Upsert = "upsert"
	// Sync makes the table equal to the sources by id, and Replace by content.
	Sync    = "sync"
	Replace = "replace"
)

// Modes lists them.
var Modes = []string{Append, Upsert, Sync, Replace}

// DefaultMaxRemoveShare is IngestOptions.MaxRemoveShare where it is not given.
const DefaultMaxRemoveShare = 0.2

// DefaultSettle is IngestOptions.Settle where it is not given.
const DefaultSettle = 2 * time.Second

// IngestOptions say what to ingest and how.
type IngestOptions struct {
	// Sources are files, folders, globs, URLs or "-" for standard input.
	Sources []string `json:"sources,omitempty" path:"true" yaml:"-"`
	// Drop is a drop folder to empty instead: loaded files are archived and refused ones set aside.
	Drop string `json:"drop,omitempty" path:"true" yaml:"drop"`
	// FromQuarantine tries the table's quarantined features again instead.
	FromQuarantine bool `json:"from_quarantine,omitempty" yaml:"-"`

	// Archive takes the place of the drop folder's archive subfolder.
	Archive      string `json:"archive,omitempty"       path:"true" yaml:"archive"`
	DeleteLoaded bool   `json:"delete_loaded,omitempty" yaml:"delete_loaded"`
	// Settle is how long a drop must have been unchanged.
	Settle *Duration `json:"settle,omitempty" yaml:"settle"`

	Mode           string `json:"mode,omitempty"             yaml:"mode"`
	Force          bool   `json:"force,omitempty"            yaml:"-"`
	IDProperty     string `json:"id_property,omitempty"      yaml:"id_property"`
	SRID           int    `json:"srid,omitempty"             yaml:"srid"`
	AllowMixedSRID bool   `json:"allow_mixed_srid,omitempty" yaml:"allow_mixed_srid"`
	SwapAxes       bool   `json:"swap_axes,omitempty"        yaml:"swap_axes"`
	// Where limits a sync or a replace to the rows that meet a condition.
	Where string `json:"where,omitempty" yaml:"where"`
	// MaxRemoveShare refuses an extract that would remove a greater share of the rows.
	MaxRemoveShare *float64 `json:"max_remove_share,omitempty" yaml:"max_remove_share"`
	// Extent is where features are expected: each one's box must meet it.
	Extent       Window `json:"extent,omitempty"        yaml:"extent"`
	Encoding     string `json:"encoding,omitempty"      yaml:"encoding"`
	AllowPartial bool   `json:"allow_partial,omitempty" yaml:"allow_partial"`
	// These make up the Notation.
	DateOrder   string `json:"date_order,omitempty"   yaml:"date_order"`
	DecimalMark string `json:"decimal_mark,omitempty" yaml:"decimal_mark"`
	EpochUnit   string `json:"epoch_unit,omitempty"   yaml:"epoch_unit"`
	// Layer picks one of a source's layers.
	Layer string `json:"layer,omitempty" yaml:"layer"`
	// GeometryColumn, or XColumn and YColumn, say where a tabular source has its geometry.
	GeometryColumn string `json:"geometry_column,omitempty" yaml:"geometry_column"`
	XColumn        string `json:"x_column,omitempty"        yaml:"x_column"`
	YColumn        string `json:"y_column,omitempty"        yaml:"y_column"`
	// Accuracy is the error in metres that a reprojection may have. With 0, only the best that is published will do.
	Accuracy float64 `json:"accuracy,omitempty" yaml:"accuracy"`
	// MaxBadShare refuses a file of which a greater share of features cannot be stored.
	MaxBadShare *float64 `json:"max_bad_share,omitempty" yaml:"max_bad_share"`
	// MaxExpansion limits how many times its own size a compressed file may unpack to.
	MaxExpansion          int    `json:"max_expansion,omitempty"           yaml:"max_expansion"`
	PartitionDate         string `json:"partition_date,omitempty"          yaml:"-"`
	PartitionDateProperty string `json:"partition_date_property,omitempty" yaml:"partition_date_property"`
	Engine                Engine `json:"engine,omitempty" yaml:"engine"`
}

// Notation settles the values that have two meanings.
func (o IngestOptions) Notation() notation.Options {
	return notation.Options{DateOrder: o.DateOrder, DecimalMark: o.DecimalMark, EpochUnit: o.EpochUnit}
}

// TakesExtracts is true of the modes that make the table equal to the sources.
func (o IngestOptions) TakesExtracts() bool { return o.Mode == Sync || o.Mode == Replace }

// NeedsIDs is true of the modes that match rows by their ids.
func (o IngestOptions) NeedsIDs() bool { return o.Mode == Upsert || o.Mode == Sync }

// Scope describes the part of the table that an extract stands for. It is empty for the whole.
func (o IngestOptions) Scope() string {
	switch where := strings.TrimSpace(o.Where); {
	case o.Mode != Replace || o.PartitionDate == "":
		return where
	case where != "":
		return fmt.Sprintf("(%s) AND partition_date = '%s'", where, o.PartitionDay())
	}
	return fmt.Sprintf("partition_date = '%s'", o.PartitionDay())
}

// PartitionDay gives every spelling of a valid PartitionDate one form.
func (o IngestOptions) PartitionDay() string {
	m, _ := o.Notation().Moment([]byte(o.PartitionDate))
	return time.Unix(0, 0).UTC().AddDate(0, 0, int(m.DayInUTC())).Format(time.DateOnly)
}

func (o IngestOptions) validateExtracts() error {
	switch share := o.MaxRemoveShare; {
	case share != nil && !(*share >= 0 && *share <= 1):
		return fmt.Errorf("max remove share %v is not from 0 to 1; write 30%% as 0.3", *share)
	case o.Mode == Replace && o.AllowPartial:
		return errors.New("a part of an extract cannot replace rows; leave out allow_partial, or use mode sync")
	}
	_, err := syntax.Parse(o.Where)
	return err
}

// Validate checks what can be checked without a table.
func (o IngestOptions) Validate() error {
	if _, err := notation.Encoding(o.Encoding); err != nil && o.Encoding != "" {
		return err
	}
	if m, err := o.Notation().Moment([]byte(o.PartitionDate)); o.PartitionDate != "" && (err != nil || m.HasClock) {
		return fmt.Errorf("partition date %q is not a date; write it like 2024-03-31", o.PartitionDate)
	}
	switch {
	case o.MaxBadShare != nil && !(*o.MaxBadShare >= 0 && *o.MaxBadShare <= 1):
		return fmt.Errorf("max bad share %v is not from 0 to 1; write 5%% as 0.05", *o.MaxBadShare)
	case o.MaxExpansion < 0 || o.MaxExpansion > 1e6:
		return fmt.Errorf("max expansion %d is not from 1 to 1000000", o.MaxExpansion)
	case (o.XColumn == "") != (o.YColumn == "") || o.XColumn != "" && (o.GeometryColumn != "" || o.XColumn == o.YColumn):
		return errors.New("give either a geometry column, or an x column and another y column")
	case o.Archive != "" && o.DeleteLoaded:
		return errors.New("loaded drops are either archived or deleted; give archive or delete_loaded, not both")
	case o.FromQuarantine && len(o.Sources) > 0:
		return errors.New("give PATH or --from-quarantine, not both")
	case o.Engine == Spark && (o.Mode == Upsert || o.TakesExtracts() || o.FromQuarantine || o.Drop != "" || slices.Contains(o.Sources, StdinPath)):
		return errors.New("the spark engine only appends named files; use the local engine for other modes, drops, stdin and the quarantine")
	}
	return errors.Join(validateChoice("mode", o.Mode, Modes...), o.validateExtracts(), o.Notation().Validate(),
		TableSpec{SRID: o.SRID}.Validate(), reproject.CheckAccuracy(o.Accuracy), o.Extent.Validate(), o.Engine.Validate())
}

// IngestResult reports an ingest, or with a dry run what it would do.
type IngestResult struct {
	Rows        int64 `json:"rows"`
	Quarantined int64 `json:"quarantined"`
	// Replaced counts the table's rows that an upsert deleted, and Superseded
	// the features that it left out for a later one with the same id.
	Replaced   int64 `json:"replaced"`
	Superseded int64 `json:"superseded"`
	Difference

	// Loaded, Duplicates, Skipped and Refused count files, and members of archives, by their status.
	Loaded     int `json:"loaded"`
	Duplicates int `json:"duplicates"`
	Skipped    int `json:"skipped"`
	Refused    int `json:"refused"`
	// Waiting counts the drops left for a later run because they are still being written.
	Waiting int `json:"waiting"`
	// Postponed counts those of them that a short wait will not help: they lack a side file, the rest of their extract, GDAL or PROJ.
	Postponed int `json:"postponed,omitempty"`

	Commits      int  `json:"commits"`
	FilesWritten int  `json:"files_written"`
	TableCreated bool `json:"table_created"`
	// Verified counts the geometries that were compared with an independent parse.
	Verified int64 `json:"verified"`

	Notes IngestNotes `json:"notes"`
	reproject.Report
	// NewKeys are the keys that ingest had not put in this table's properties map before.
	NewKeys []string `json:"new_keys,omitempty"`
	// Sources lists the first hundred sources of each status.
	Sources []SourceResult `json:"sources,omitempty"`
	// Examples are the first few quarantined features.
	Examples []QuarantinedFeature `json:"examples,omitempty"`

	// Companion names the table of the ledger and the quarantine, if the runner should expire it.
	Companion string `json:"-"`
}

// Difference counts what a sync or a replace did to the table's rows.
type Difference struct {
	Added     int64 `json:"added"`
	Changed   int64 `json:"changed"`
	Removed   int64 `json:"removed"`
	Unchanged int64 `json:"unchanged"`
	// Withheld counts the rows that stay although the extract lacks them, since it may not be whole.
	Withheld        int64  `json:"withheld,omitempty"`
	WithheldBecause string `json:"withheld_because,omitempty"`
}

// Add adds other's counts.
func (d *Difference) Add(other Difference) {
	d.Added, d.Changed, d.Removed, d.Unchanged = d.Added+other.Added, d.Changed+other.Changed, d.Removed+other.Removed, d.Unchanged+other.Unchanged
	d.Withheld, d.WithheldBecause = d.Withheld+other.Withheld, cmp.Or(other.WithheldBecause, d.WithheldBecause)
}

// IngestNotes count the features that were stored, but were mended or look odd.
type IngestNotes struct {
	RingsClosed   int64 `json:"rings_closed"`
	ZFilled       int64 `json:"z_filled"`
	QuotedNumbers int64 `json:"quoted_numbers"`
	NullOrdinates int64 `json:"null_ordinates"`
	Beyond180     int64 `json:"beyond_180"`
	// StaleBBoxes counts collections too.
	StaleBBoxes int64 `json:"stale_bboxes"`
	// MembersDropped counts the features with an id or foreign members for which the table has no column.
	MembersDropped int64 `json:"members_dropped"`
}

// Add adds other's counts.
func (n *IngestNotes) Add(other IngestNotes) {
	n.RingsClosed += other.RingsClosed
	n.ZFilled += other.ZFilled
	n.QuotedNumbers += other.QuotedNumbers
	n.NullOrdinates += other.NullOrdinates
	n.Beyond180 += other.Beyond180
	n.StaleBBoxes += other.StaleBBoxes
	n.MembersDropped += other.MembersDropped
}

// SourceStatus is what became of a source.
type SourceStatus string

// The statuses of a source.
const (
	Loaded SourceStatus = "loaded"
	// Duplicate content was loaded before.
	Duplicate SourceStatus = "duplicate"
	// Skipped is something else that lies among GeoJSON in a folder or an archive.
	Skipped SourceStatus = "skipped"
	Refused SourceStatus = "refused"
	Waiting SourceStatus = "waiting"
)

// SourceResult reports one file, or one member of an archive.
type SourceResult struct {
	Source      string       `json:"source"`
	Status      SourceStatus `json:"status"`
	Rows        int64        `json:"rows,omitempty"`
	Quarantined int64        `json:"quarantined,omitempty"`
	Reason      string       `json:"reason,omitempty"`
	Postponed   bool         `json:"postponed,omitempty"`
}
