package addfiles

import (
	"fmt"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/geoparquet"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

func (f *file) folderValues() []geoparquet.Folder {
	return geoparquet.Folders(f.Path, func(column string) bool { return indexOf(f.fields, column) >= 0 })
}

// setFolderValues puts them in an entry's partition, from where readers take a column that a file lacks.
func (f *file) setFolderValues(metadata *tablemeta.Metadata, entry *manifest.File) error {
	for _, value := range f.folderValues() {
		column, found := metadata.CurrentSchema().FindFieldByName(value.Name)
		if !found {
			continue
		}
		spec, placed := metadata.PartitionSpec(), false
		for i, field := range spec.Fields() {
			if _, isIdentity := field.Transform.(iceberg.IdentityTransform); field.SourceID() != column.ID {
				continue
			} else if placed = isIdentity; !placed {
				break
			}
			var err error
			if entry.Partition[i], err = partitionValue(value, column.Type); err != nil {
				return err
			}
		}
		if !placed {
			return fmt.Errorf("only its folder's name has the column %s, which needs a table that is partitioned by it; load it with `geoberg ingest`", value.Name)
		}
	}
	return nil
}

// partitionValue returns a folder's value in Iceberg's single-value form, or nil for null.
func partitionValue(v geoparquet.Folder, typ iceberg.Type) ([]byte, error) {
	if v.IsNull() {
		return nil, nil
	}
	literal, err := iceberg.StringLiteral(v.Text).To(typ)
	if err != nil {
		return nil, fmt.Errorf("its folder %s=%s does not fit the column's type %s", v.Name, v.Text, typ)
	}
	single, err := literal.MarshalBinary()
	return append([]byte{}, single...), err
}
