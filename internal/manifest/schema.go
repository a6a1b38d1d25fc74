package manifest

import (
	"fmt"
	"strings"
)

// The Avro schemas of manifests and manifest lists, from the Iceberg specification.

func required(id int, name, typ string) string {
	return fmt.Sprintf(`{"name":"%s","type":%s,"field-id":%d}`, name, typ, id)
}

func optional(id int, name, typ string) string {
	return fmt.Sprintf(`{"name":"%s","type":["null",%s],"default":null,"field-id":%d}`, name, typ, id)
}

func record(name string, fields ...string) string {
	return fmt.Sprintf(`{"type":"record","name":"%s","fields":[%s]}`, name, strings.Join(fields, ","))
}

func listOf(elementID int, typ string) string {
	return fmt.Sprintf(`{"type":"array","items":%s,"element-id":%d}`, typ, elementID)
}

func byColumn(keyID int, typ string) string {
	pair := record(fmt.Sprintf("k%d_v%d", keyID, keyID+1), required(keyID, "key", avroInt), required(keyID+1, "value", typ))
	return fmt.Sprintf(`{"type":"array","items":%s,"logicalType":"map"}`, pair)
}

const (
	avroBoolean = `"boolean"`
	avroInt     = `"int"`
	avroLong    = `"long"`
	avroString  = `"string"`
	avroBytes   = `"bytes"`
)

func listSchema(formatVersion int) string {
	fields := []string{required(500, "manifest_path", avroString), required(501, "manifest_length", avroLong), required(502, "partition_spec_id", avroInt)}
	count := optional
	if formatVersion >= 2 {
		count = required
		fields = append(fields, required(517, "content", avroInt), required(515, "sequence_number", avroLong), required(516, "min_sequence_number", avroLong))
	}
	summary := record("r508", required(509, "contains_null", avroBoolean), optional(518, "contains_nan", avroBoolean),
		optional(510, "lower_bound", avroBytes), optional(511, "upper_bound", avroBytes))
	fields = append(fields, required(503, "added_snapshot_id", avroLong),
		count(504, "added_files_count", avroInt), count(505, "existing_files_count", avroInt), count(506, "deleted_files_count", avroInt),
		count(512, "added_rows_count", avroLong), count(513, "existing_rows_count", avroLong), count(514, "deleted_rows_count", avroLong),
		optional(507, "partitions", listOf(508, summary)), optional(519, "key_metadata", avroBytes))
	if formatVersion >= 3 {
		fields = append(fields, optional(520, "first_row_id", avroLong))
	}
	return record("manifest_file", fields...)
}

func entrySchema(formatVersion int, spec *Spec) (string, error) {
	partition := make([]string, len(spec.fields))
	for i, field := range spec.fields {
		typ, err := field.avroType()
		if err != nil {
			return "", err
		}
		partition[i] = optional(field.FieldID, avroName(field.Name), typ)
	}
	head := []string{
		required(100, "file_path", avroString), required(101, "file_format", avroString), required(102, "partition", record("r102", partition...)),
		required(103, "record_count", avroLong), required(104, "file_size_in_bytes", avroLong),
	}
	tail := []string{
		optional(108, "column_sizes", byColumn(117, avroLong)), optional(109, "value_counts", byColumn(119, avroLong)),
		optional(110, "null_value_counts", byColumn(121, avroLong)), optional(137, "nan_value_counts", byColumn(138, avroLong)),
		optional(125, "lower_bounds", byColumn(126, avroBytes)), optional(128, "upper_bounds", byColumn(129, avroBytes)),
		optional(131, "key_metadata", avroBytes), optional(132, "split_offsets", listOf(133, avroLong)), optional(140, "sort_order_id", avroInt),
	}
	entry := []string{required(0, "status", avroInt)}
	if formatVersion == 1 {
		entry = append(entry, required(1, "snapshot_id", avroLong))
		head = append(head, required(105, "block_size_in_bytes", avroLong))
	} else {
		entry = append(entry, optional(1, "snapshot_id", avroLong), optional(3, "sequence_number", avroLong), optional(4, "file_sequence_number", avroLong))
		head = append([]string{required(134, "content", avroInt)}, head...)
		tail = append(tail, optional(135, "equality_ids", listOf(136, avroInt)), optional(143, "referenced_data_file", avroString))
	}
	if formatVersion >= 3 {
		tail = append(tail, optional(142, "first_row_id", avroLong), optional(144, "content_offset", avroLong), optional(145, "content_size_in_bytes", avroLong))
	}
	return record("manifest_entry", append(entry, required(2, "data_file", record("r2", append(head, tail...)...)))...), nil
}

// avroName escapes what Avro does not allow in a name, as Java does.
func avroName(name string) string {
	var escaped strings.Builder
	for i, r := range name {
		digit := r >= '0' && r <= '9'
		switch {
		case digit && i == 0:
			escaped.WriteString("_" + string(r))
		case digit, r == '_', r >= 'a' && r <= 'z', r >= 'A' && r <= 'Z':
			escaped.WriteRune(r)
		default:
			fmt.Fprintf(&escaped, "_x%X", r)
		}
	}
	return escaped.String()
}
