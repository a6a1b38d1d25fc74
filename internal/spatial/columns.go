package spatial

// Columns names a table's spatial columns. Empty names are detected.
type Columns struct {
	ID       string `json:"id,omitempty"       yaml:"id"`
	Geometry string `json:"geometry,omitempty" yaml:"geometry"`
	// Encoding says how a binary geometry column is stored.
	Encoding string `json:"encoding,omitempty" yaml:"encoding"`
	// Edges is planar, or spherical for a binary column that holds geographies.
	Edges string `json:"edges,omitempty" yaml:"edges"`
	// Box names a struct of xmin, ymin, xmax and ymax, in place of the four flat columns, or is "none".
	Box  string `json:"box,omitempty"   yaml:"box"`
	MinX string `json:"min_x,omitempty" yaml:"min_x"`
	MinY string `json:"min_y,omitempty" yaml:"min_y"`
	MaxX string `json:"max_x,omitempty" yaml:"max_x"`
	MaxY string `json:"max_y,omitempty" yaml:"max_y"`
	SRID string `json:"srid,omitempty"  yaml:"srid"`
	// StatedSRID is not configured but found, in the GeoParquet metadata of a table without an SRID column.
	StatedSRID int `json:"stated_srid,omitempty" yaml:"-"`
}
