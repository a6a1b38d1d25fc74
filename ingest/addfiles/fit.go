package addfiles

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/spatial"
)

// checkFit refuses a file of which the table would misread or lose anything.
func (r *run) checkFit(ctx context.Context, dataset *datafile.Dataset, files []*file) error {
	live, err := dataset.Table.Files(ctx)
	if err != nil {
		return err
	}
	srid, err := dataset.MainSRID(ctx, r.env.Budget(), live)
	if err != nil {
		return err
	}
	edges := spatial.PlanarEdges
	if dataset.Spherical {
		edges = spatial.SphericalEdges
	}
	metadata := dataset.Table.Metadata()
	mapping, columns := metadata.NameMapping(), metadata.CurrentSchema().Fields()
	for _, f := range files {
		stated := f.stated[dataset.Geometry.Name]
		srid = cmp.Or(srid, stated.SRID)
		switch err = fitFields(f.fields, columns, mapping, ""); {
		case err != nil:
		case dataset.Geometry.Node.Parent.Name == "" && indexOf(f.fields, dataset.Geometry.Name) < 0:
			err = fmt.Errorf("it has no column %s", dataset.Geometry.Name)
		case stated.SRID != 0 && stated.SRID != srid:
			err = fmt.Errorf("it is in %s, and the table in %s", crs.EPSG(stated.SRID), crs.EPSG(srid))
		case stated.Edges != "" && stated.Edges != edges:
			err = fmt.Errorf("it has %s edges, and the table %s ones", stated.Edges, edges)
		}
		if err != nil {
			return fmt.Errorf("%s: %w; add it to a new table, or load it with `geoberg ingest`, which converts it", f.Path, err)
		}
	}
	return nil
}

// fitFields requires a column of the table for each of a file's. Readers go by a field id where there is one.
func fitFields(stored, columns []iceberg.NestedField, mapping []iceberg.MappedField, prefix string) error {
	for i, field := range stored {
		name := prefix + field.Name
		at := slices.IndexFunc(mapping, func(m iceberg.MappedField) bool { return m.FieldID != nil && slices.Contains(m.Names, field.Name) })
		column := slices.IndexFunc(columns, func(c iceberg.NestedField) bool { return at >= 0 && c.ID == *mapping[at].FieldID })
		switch {
		case indexOf(stored, field.Name) != i:
			return fmt.Errorf("it has two columns %s", name)
		case column < 0:
			return fmt.Errorf("the table has no column %s, whose values a compaction would lose", name)
		case field.ID >= 0 && field.ID != columns[column].ID:
			return fmt.Errorf("its column %s has the field id %d, and the table's has %d", name, field.ID, columns[column].ID)
		}
		wanted := columns[column].Type
		nested, isNested := field.Type.(iceberg.NestedType)
		if isNested && nested.Type() == wanted.Type() {
			if err := fitFields(nested.Fields(), wanted.(iceberg.NestedType).Fields(), mapping[at].Fields, name+"."); err != nil {
				return err
			}
		} else if !field.Type.Equals(wanted) && !widens(field.Type, wanted) {
			return fmt.Errorf("its column %s is %s, and the table's is %s", name, field.Type, wanted)
		}
	}
	return nil
}

// widens is true where every engine reads a file's type as a table's.
func widens(from, to iceberg.Type) bool {
	types := iceberg.PrimitiveTypes
	switch to := to.(type) {
	case iceberg.GeometryType, iceberg.GeographyType:
		return from.Equals(types.Binary)
	case iceberg.DecimalType:
		if from, ok := from.(iceberg.DecimalType); ok {
			return from.Scale() == to.Scale() && from.Precision() < to.Precision()
		}
	}
	return from.Equals(iceberg.UnknownType{}) || from.Equals(types.Int32) && to.Equals(types.Int64) || from.Equals(types.Float32) && to.Equals(types.Float64)
}
