package compaction

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake"
)

// partitionFilter has the patterns of each field. A partition must match one pattern of every field.
type partitionFilter map[string][]string

func parseFilter(tbl *lake.Table, filters []string) (partitionFilter, error) {
	var fields []string
	for _, spec := range tbl.Metadata().PartitionSpecs() {
		for _, field := range spec.Fields() {
			if !slices.Contains(fields, field.Name) {
				fields = append(fields, field.Name)
			}
		}
	}
	filter := partitionFilter{}
	for _, text := range filters {
		field, pattern, _ := strings.Cut(text, "=")
		if len(fields) == 0 {
			return nil, fault.Errorf(fault.Usage, "table %s has no partitions; leave out --partition", tbl.Name())
		}
		if !slices.Contains(fields, field) {
			return nil, fault.Errorf(fault.Usage, "table %s has no partition field %q; use %s", tbl.Name(), field, strings.Join(fields, " or "))
		}
		filter[field] = append(filter[field], pattern)
	}
	return filter, nil
}

// matches takes a name like partition_date=2027-01-02/asset_id_bucket=3, whose values are URL-encoded.
func (f partitionFilter) matches(partition string) bool {
	matched := 0
	for part := range strings.SplitSeq(partition, "/") {
		field, encoded, _ := strings.Cut(part, "=")
		value, _ := url.QueryUnescape(encoded)
		if slices.ContainsFunc(f[field], func(pattern string) bool {
			// The options have validated the pattern.
			plain, _ := path.Match(pattern, value)
			asShown, _ := path.Match(pattern, encoded)
			return plain || asShown
		}) {
			matched++
		}
	}
	return matched == len(f)
}
