package parquetrow

import (
	"github.com/apache/arrow-go/v18/parquet/compress"
)

// Settings say how a file is encoded.
type Settings struct {
	Codec compress.Compression
	// Level may be compress.DefaultCompressionLevel.
	Level    int
	PageSize int
	// Columns are by leaf.
	Columns []ColumnSettings
}

// ColumnSettings say what is kept of a column beside its values.
type ColumnSettings struct {
	// Bounded gives a column bounds in footers, and in manifests if its metrics say so.
	Bounded bool
	Metrics MetricsMode
	Bloom   BloomSettings
}

// MetricsMode says which statistics a column gets in manifests. Bounds are cut to Length, if that is above 0.
type MetricsMode struct {
	Counts, Bounds bool
	Length         int
}

// BloomSettings ask for a Bloom filter on each chunk of a column, unless they are zero.
type BloomSettings struct {
	// FPP is the share of absent values that a filter may let through.
	FPP float64
	// NDV is the most distinct values that a filter is sized for.
	NDV, MaxBytes int64
}
