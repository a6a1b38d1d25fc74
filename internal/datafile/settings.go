package datafile

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/sortkeys"
)

// maxGroupBytes keeps row groups of large geometries small enough to skip and to hold.
const maxGroupBytes = 8 << 20

// maxPageBytes keeps a page, with its last rows, under 256 KiB. Beyond that zstd looks only for longer
// matches, which costs gridded coordinates a third in size. Smaller pages slow readers down.
const maxPageBytes = 236 << 10

// Settings are a table's write.* properties.
type Settings struct {
	TargetFileSize int64
	Limits         sortkeys.Limits

	codec    compress.Compression
	level    int
	pageSize int
	// metrics are by leaf.
	metrics []metricsMode
}

// metricsMode says which statistics a column gets. Bounds are cut to length, if that is above 0.
type metricsMode struct {
	counts, bounds bool
	length         int
}

var codecs = map[string]compress.Compression{
	"zstd": compress.Codecs.Zstd, "gzip": compress.Codecs.Gzip, "snappy": compress.Codecs.Snappy,
	"lz4": compress.Codecs.Lz4Raw, "lz4_raw": compress.Codecs.Lz4Raw, "brotli": compress.Codecs.Brotli,
	"uncompressed": compress.Codecs.Uncompressed, "none": compress.Codecs.Uncompressed,
}

// Settings reads the table's properties, and refuses a value that it cannot honour.
func (f *Format) Settings() (Settings, error) {
	s, err := parseSettings(f.Table.Metadata().Properties(), f.Leaves, f.Geometry)
	if err != nil {
		return s, fmt.Errorf("table %s: %w", f.Table.Name(), err)
	}
	return s, nil
}

// CheckProperties refuses a size or codec that the writer could not honour.
func CheckProperties(props iceberg.Properties) error {
	_, err := parseSettings(props, nil, nil)
	return err
}

func parseSettings(props iceberg.Properties, leaves []*Leaf, geometry *Leaf) (Settings, error) {
	var refusal error
	refuse := func(key, wanted string) {
		refusal = fmt.Errorf("property %s is %q; set it to %s", key, props[key], wanted)
	}
	positive := func(key string, usual int64) int64 {
		n, err := strconv.ParseInt(cmp.Or(props[key], strconv.FormatInt(usual, 10)), 10, 64)
		if err != nil || n <= 0 {
			refuse(key, "a whole number above 0")
		}
		return n
	}
	s := Settings{
		TargetFileSize: positive("write.target-file-size-bytes", 512<<20),
		pageSize:       int(min(positive("write.parquet.page-size-bytes", maxPageBytes), maxPageBytes)),
		level:          props.GetInt("write.parquet.compression-level", compress.DefaultCompressionLevel),
	}
	s.Limits = sortkeys.Limits{
		GroupRows:  int(min(positive("write.parquet.row-group-limit", sortkeys.MaxGroupRows), sortkeys.MaxGroupRows)),
		GroupBytes: min(positive("write.parquet.row-group-size-bytes", maxGroupBytes), maxGroupBytes, s.TargetFileSize),
		Files:      1,
	}
	const codecKey = "write.parquet.compression-codec"
	var known bool
	if s.codec, known = codecs[strings.ToLower(cmp.Or(props[codecKey], "zstd"))]; !known {
		refuse(codecKey, "zstd, gzip, snappy, lz4, brotli or uncompressed")
	}
	if s.codec == compress.Codecs.Gzip {
		s.level = min(s.level, 9)
	}
	for _, leaf := range leaves {
		key := "write.metadata.metrics.column." + leaf.Name
		if props[key] == "" {
			key = "write.metadata.metrics.default"
		}
		mode, ok := parseMetricsMode(props.Get(key, "truncate(16)"))
		if !ok {
			refuse(key, "none, counts, full or truncate(N)")
		}
		// The bounds of WKB bytes tell a reader nothing.
		mode.bounds = mode.bounds && !leaf.Repeated && leaf != geometry && leaf.ID >= 0 && !leaf.IsNative()
		mode.counts = mode.counts && !leaf.Repeated
		s.metrics = append(s.metrics, mode)
	}
	return s, refusal
}

func parseMetricsMode(text string) (metricsMode, bool) {
	switch text = strings.ToLower(strings.TrimSpace(text)); text {
	case "none":
		return metricsMode{}, true
	case "counts":
		return metricsMode{counts: true}, true
	case "full":
		return metricsMode{counts: true, bounds: true}, true
	}
	mode := metricsMode{counts: true, bounds: true}
	_, err := fmt.Sscanf(text, "truncate(%d)", &mode.length)
	return mode, err == nil && mode.length > 0
}
