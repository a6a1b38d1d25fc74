package tabledef

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// propertyRule is the form that Iceberg's Java library requires of some properties.
type propertyRule struct {
	keys   *regexp.Regexp
	wanted string
	fits   func(value string) bool
}

func matching(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

func oneOf(pattern string, values ...string) propertyRule {
	last := len(values) - 1
	return propertyRule{matching(pattern), strings.Join(values[:last], ", ") + " or " + values[last], func(value string) bool {
		return slices.Contains(values, strings.ToLower(value))
	}}
}

func whole(pattern string, least int64, bits int) propertyRule {
	wanted := "a whole number from " + strconv.FormatInt(least, 10) + " to " + strconv.FormatInt(1<<(bits-1)-1, 10)
	return propertyRule{matching(pattern), wanted, func(value string) bool {
		n, err := strconv.ParseInt(value, 10, bits)
		return err == nil && n >= least
	}}
}

// propertyRules is a function, so that only the jobs that set properties pay for its patterns. The first rule that matches a key applies.
func propertyRules() []propertyRule {
	return []propertyRule{
		oneOf(`write\.parquet\.[a-z-]+-enabled\.column\..*`, "true", "false"),
		whole(`write\.parquet\.bloom-filter-ndv\.column\..*`, 1, 64),
		{matching(`write\.parquet\.bloom-filter-fpp\.column\..*|write\.orc\.bloom\.filter\.fpp`), "a number between 0 and 1", func(value string) bool {
			share, err := strconv.ParseFloat(value, 64)
			return err == nil && share > 0 && share < 1
		}},
		{matching(`write\.metadata\.metrics\.(default|column\..*)`), "none, counts, full or truncate(N)", matching(`(?i)none|counts|full|truncate\([1-9]\d{0,8}\)`).MatchString},
		{matching(`schema\.name-mapping\.default`), "a name mapping in JSON", func(value string) bool {
			return json.Unmarshal([]byte(value), new(iceberg.NameMapping)) == nil
		}},
		oneOf(`(commit|read|write|gc|compatibility|engine\.hive)(\..*)?[.-]enabled|write\.object-storage\.partitioned-paths|write\.spark\.accept-any-schema`, "true", "false"),
		oneOf(`write\.metadata\.compression-codec`, "none", "gzip"),
		oneOf(`write\.delete\.parquet\.compression-codec`, "zstd", "gzip", "snappy", "lz4", "lz4_raw", "brotli", "uncompressed"),
		oneOf(`write\.((delete\.)?avro|manifest)\.compression-codec`, "gzip", "zstd", "snappy", "uncompressed"),
		oneOf(`write\.(delete\.)?format\.default`, "parquet", "avro", "orc"),
		oneOf(`write\.(delete\.)?parquet\.page-version`, "v1", "v2"),
		oneOf(`write\.((delete|update|merge)\.)?distribution-mode`, "none", "hash", "range"),
		oneOf(`write\.(delete|update|merge)\.mode`, "copy-on-write", "merge-on-read"),
		oneOf(`write\.(delete|update|merge)\.isolation-level`, "serializable", "snapshot"),
		oneOf(`write\.delete\.granularity`, "file", "partition"),
		oneOf(`read\.(data|delete)-planning-mode`, "auto", "local", "distributed"),
		whole(`write\.((delete\.)?(parquet|avro)|manifest)\.compression-level`, -22, 8),
		whole(`commit\.retry\.(num-retries|.*-ms)|commit\.status-check\.num-retries|commit\.manifest\.min-count-to-merge|`+
			`write\.summary\.partition-limit|write\.metadata\.(previous-versions-max|metrics\.max-inferred-column-defaults)`, 0, 32),
		whole(`write\.(delete\.)?parquet\.[a-z-]+-(bytes|limit|count)|(read|write)\..*\.batch-size|read\.split\.planning-lookback|history\.expire\.min-snapshots-to-keep`, 1, 32),
		whole(`(commit|write)\..*-bytes|read\.split\.(metadata-)?target-size|history\.expire\.max-ref-age-ms`, 1, 64),
		whole(`commit\.status-check\..*-ms|read\.split\.open-file-cost|history\.expire\.max-snapshot-age-ms`, 0, 64),
	}
}

// reservedProperties are those under which engines show a table's metadata.
var reservedProperties = []string{
	"format-version", "uuid", "snapshot-count", "current-snapshot-summary", "current-snapshot-id",
	"current-snapshot-timestamp-ms", "current-schema", "default-partition-spec", "default-sort-order",
}

// columnProperty returns the column that a property is about.
func columnProperty(key string) (column string, ok bool) {
	prefix, column, ok := strings.Cut(key, ".column.")
	return column, ok && strings.HasPrefix(prefix, "write.")
}

// PropertiesOfColumn returns the keys that go when a column does. Java refuses some of them without it.
func PropertiesOfColumn(props iceberg.Properties, name string) (found []string) {
	for key := range props {
		if column, ok := columnProperty(key); ok && column == name {
			found = append(found, key)
		}
	}
	return found
}

// CheckProperties refuses new values that geoberg or another engine could not work with. An empty value removes a property.
func CheckProperties(props iceberg.Properties, schema *iceberg.Schema) error {
	if len(props) == 0 {
		return nil
	}
	rules := propertyRules()
	for _, key := range slices.Sorted(maps.Keys(props)) {
		value := props[key]
		rule := slices.IndexFunc(rules, func(r propertyRule) bool { return r.keys.MatchString(key) })
		column, ofColumn := columnProperty(key)
		_, hasColumn := schema.FindFieldByName(column)
		switch {
		case value == "":
		case slices.Contains(reservedProperties, key):
			return fault.Errorf(fault.Usage, "property %s is reserved by Iceberg, and cannot be set", key)
		case key == tablemeta.EncryptionKeyIDKey:
			return fault.Errorf(fault.Usage, "property %s would encrypt the table, and geoberg has no access to keys; leave it out", key)
		case rule >= 0 && !rules[rule].fits(value):
			return fault.Errorf(fault.Usage, "property %s is %q; set it to %s", key, value, rules[rule].wanted)
		case ofColumn && !hasColumn:
			return fault.Errorf(fault.Usage, "property %s is for the column %q, which the table does not have; check its name", key, column)
		}
	}
	if err := datafile.CheckProperties(props); err != nil {
		return fault.Errorf(fault.Usage, "%w", err)
	}
	return nil
}
