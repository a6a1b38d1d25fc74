package job

import "fmt"

// ForReading keeps the options that say how to read sources, and drops those that say what to do with their features.
func (o IngestOptions) ForReading() IngestOptions {
	o.Drop, o.Archive, o.FromQuarantine, o.Mode, o.Where, o.Engine = "", "", false, "", "", ""
	return o
}

// InspectResult describes some sources, or a table.
type InspectResult struct {
	Features int64 `json:"features"`
	// Unusable counts the features that no table could store, and Problem says why of the first.
	Unusable int64  `json:"unusable"`
	Problem  string `json:"problem,omitempty"`
	// GeometryTypes counts features by names such as "Polygon Z".
	GeometryTypes map[string]int64 `json:"geometry_types"`
	// System is that of the most features.
	System
	OtherSystems []System `json:"other_systems,omitempty"`

	// WithID counts the features that have an id of their own.
	WithID    int64 `json:"with_id"`
	IDsRepeat bool  `json:"ids_repeat"`
	// CandidateIDs are the properties that every feature has, each with another whole number or text.
	CandidateIDs []string `json:"candidate_ids"`

	// Properties are in the order of the sources, or for a table the fullest first.
	Properties []Property `json:"properties"`
	// MoreProperties says that there were too many to list them all.
	MoreProperties bool `json:"more_properties,omitempty"`

	// Files counts the files, and members of archives, that were read. Unread lists the first of the others.
	Files  int            `json:"files,omitempty"`
	Unread []SourceResult `json:"unread,omitempty"`
}

// System describes the geometries of one coordinate system.
type System struct {
	// SRID is 0, and CRS empty, if nothing states one.
	SRID       int    `json:"srid"`
	CRS        string `json:"crs"`
	Geometries int64  `json:"geometries"`
	// Extent is MINX, MINY, MAXX and MAXY, or nil if every geometry is empty.
	Extent []float64 `json:"extent"`
	// Warning says so if the extent does not suit the system.
	Warning string `json:"warning,omitempty"`
}

// Property describes the values of one key.
type Property struct {
	Name string `json:"name"`
	// Type is the narrowest type of column that holds every value. It is empty if none is filled.
	Type string `json:"type"`
	// Filled counts the values that are neither blank nor null in such a column, and FillRate is their share of the features.
	Filled   int64    `json:"filled"`
	FillRate float64  `json:"fill_rate"`
	Examples []string `json:"examples"`
	// Nested says that some values are arrays or objects.
	Nested bool `json:"nested,omitempty"`
	// Hint names another type that may be meant.
	Hint string `json:"hint,omitempty"`
}

// LikeOptions choose the properties of a source that get columns in a new table.
type LikeOptions struct {
	// MinFill is the least share of the features that must have a value.
	MinFill float64 `json:"min_fill,omitempty"`
}

// Validate checks the share.
func (o LikeOptions) Validate() error {
	if !(o.MinFill >= 0 && o.MinFill <= 1) {
		return fmt.Errorf("min fill %v is not from 0 to 1; write 30%% as 0.3", o.MinFill)
	}
	return nil
}

// LikeResult describes a new table, and what it leaves of the source that it was made like.
type LikeResult struct {
	CreateResult
	LeftInMap []LeftInMap `json:"left_in_map,omitempty"`
}

// LeftInMap has the properties that got no column for one reason.
type LeftInMap struct {
	Reason     string   `json:"reason"`
	Properties []string `json:"properties"`
}
