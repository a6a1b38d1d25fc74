package job

// TableSpec describes a table to create.
type TableSpec struct {
	PartitionBy string `json:"partition_by,omitempty" yaml:"partition_by"`
	SRID        int    `json:"srid,omitempty"         yaml:"srid"`
}

// AlterOptions say how to change a table.
type AlterOptions struct{}
