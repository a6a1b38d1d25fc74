package catalog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/apache/iceberg-go/table"
)

// On Glue and Hive, iceberg-go writes the metadata file and offers no way to supply its text.
// It is given metadata that it can write faithfully, and the commit is refused if it would lose anything.

// losslessUpdates returns the updates for a catalog that writes iceberg-go's JSON.
func losslessUpdates(base *Version, updates []table.Update) ([]table.Update, error) {
	updates = append([]table.Update{startFrom{base}}, updates...)
	next, err := table.UpdateTableMetadata(base.Metadata, updates, base.Location)
	if err != nil {
		return nil, err
	}
	right, rightErr := metadataJSON(base, next)
	written, writtenErr := json.Marshal(next)
	if err := cmp.Or(rightErr, writtenErr); err != nil {
		return nil, err
	}
	if place := firstLoss(decodeExactly(right), decodeExactly(written), ""); place != "" {
		return nil, fmt.Errorf("%w: %s has the field %s, which a commit to a Glue or Hive catalog would lose; use the catalog's REST interface",
			ErrUnsupported, base.Location, place[1:])
	}
	return updates, nil
}

// startFrom is an update that replaces what the library parsed with what we did.
type startFrom struct{ base *Version }

func (startFrom) Action() string { return "start-from" }

func (startFrom) PostCommit(context.Context, *table.Table, *table.Table) error { return nil }

func (u startFrom) Apply(builder *table.MetadataBuilder) error {
	ours, err := table.MetadataBuilderFromBase(noNullProperties{u.base.Metadata}, u.base.Location)
	if err == nil {
		*builder = *ours
	}
	return err
}

// noNullProperties keeps the library from writing "properties":null in a statistics blob, which Java refuses.
type noNullProperties struct{ table.Metadata }

func (m noNullProperties) Statistics() iter.Seq[table.StatisticsFile] {
	files := slices.Collect(m.Metadata.Statistics())
	for _, file := range files {
		for i, blob := range file.BlobMetadata {
			if blob.Properties == nil {
				file.BlobMetadata[i].Properties = map[string]string{}
			}
		}
	}
	return slices.Values(files)
}

// decodeExactly takes valid JSON.
func decodeExactly(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// firstLoss names a place where written lacks a value that right has, or has another number.
// Strings may differ, as types have several spellings.
func firstLoss(right, written any, place string) string {
	switch right := right.(type) {
	case map[string]any:
		other, _ := written.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(right)) {
			if lost := firstLoss(right[key], other[key], place+"."+key); lost != "" {
				return lost
			}
		}
	case []any:
		other, _ := written.([]any)
		other = append(other, make([]any, max(0, len(right)-len(other)))...)
		for i, item := range right {
			if lost := firstLoss(item, other[i], fmt.Sprintf("%s[%d]", place, i)); lost != "" {
				return lost
			}
		}
	case string:
		if written == nil && right != "" {
			return place
		}
	default:
		noSnapshot := place == ".current-snapshot-id" && right == json.Number("-1")
		if right != nil && right != written && !noSnapshot {
			return place
		}
	}
	return ""
}
