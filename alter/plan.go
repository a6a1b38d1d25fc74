package alter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// planner stages on a transaction the changes that a table still lacks. It does no IO.
type planner struct {
	tx      *tablemeta.Transaction
	dataset *datafile.Dataset
	opts    job.AlterOptions
	// srid is the one for a new native column.
	srid int
	// misfits counts, by column, the values that are to stay in the map.
	misfits map[string]int64
	changes []string
}

func (p *planner) stage() error {
	before := p.tx.Metadata()
	for _, step := range []func() error{p.addColumns, p.addSource, p.addBox, p.addNative, p.partition, p.renameColumns, p.retypeColumns, p.dropColumns} {
		if err := step(); err != nil {
			return err
		}
	}
	return p.check(before)
}

// check refuses a definition that other engines could not use. A change of properties alone may mend a table that has one.
func (p *planner) check(before *tablemeta.Metadata) error {
	meta := p.tx.Metadata()
	if meta.CurrentSchema().ID != before.CurrentSchema().ID || meta.DefaultPartitionSpec() != before.DefaultPartitionSpec() {
		if err := tabledef.CheckPartitionNames(meta.CurrentSchema(), meta.PartitionSpecs()...); err != nil {
			return err
		}
	}
	return tabledef.CheckProperties(p.opts.SetProperties, meta.CurrentSchema())
}

// add adds an optional top-level column, and returns its id.
func (p *planner) add(name string, typ iceberg.Type) (int, error) {
	meta := p.tx.Metadata()
	if err := tabledef.CheckNameIsFree(meta.CurrentSchema().Fields(), name); err != nil {
		return 0, err
	}
	if err := p.tx.AddColumn(name, typ); err != nil {
		return 0, fmt.Errorf("add column %q: %w", name, err)
	}
	p.changes = append(p.changes, fmt.Sprintf("add column %s %s", name, tabledef.TypeName(typ)))
	return meta.LastColumnID() + 1, nil
}

func (p *planner) setProperties() error {
	meta := p.tx.Metadata()
	for _, key := range slices.Sorted(maps.Keys(p.opts.SetProperties)) {
		var err error
		switch value := p.opts.SetProperties[key]; value {
		case meta.Properties()[key]:
		case "":
			err, p.changes = p.tx.RemoveProperties([]string{key}), append(p.changes, "remove property "+key)
		default:
			err, p.changes = p.tx.SetProperties(iceberg.Properties{key: value}), append(p.changes, "set property "+key)
		}
		if err != nil {
			return fault.Errorf(fault.Usage, "property %s: %w", key, err)
		}
	}
	return nil
}

// addSource leaves the column null in the rows that are there, since nothing says where they came from.
func (p *planner) addSource() error {
	if !p.opts.AddSourceColumn || tabledef.SourceLeaf(p.dataset) != nil {
		return nil
	}
	field := tabledef.SourceField(p.tx.Metadata().CurrentSchema().Fields())
	if _, err := p.add(field.Name, field.Type); err != nil {
		return err
	}
	return p.tx.SetProperties(iceberg.Properties{tabledef.SourceColumnProperty: field.Name})
}

func (p *planner) addBox() error {
	fields := tabledef.BoxFields(p.opts.AddBox)
	if len(fields) == 0 {
		return nil
	}
	if p.dataset.MinX != nil {
		if own, ok := p.dataset.Schema.FindFieldByName(fields[0].Name); !ok || tabledef.TypeName(own.Type) != tabledef.TypeName(fields[0].Type) {
			return fault.Errorf(fault.Usage, "the table has a box already, with %s; geoberg audit --repair fills it", p.dataset.MinX.Name)
		}
		return nil
	}
	for _, field := range fields {
		// iceberg-go renumbers a new struct's fields by their old ids, so those must differ.
		if nested, ok := field.Type.(*iceberg.StructType); ok {
			for i := range nested.FieldList {
				nested.FieldList[i].ID = i + 1
			}
		}
		if _, err := p.add(field.Name, field.Type); err != nil {
			return err
		}
	}
	return nil
}

// addNative adds a column, since Iceberg lets no binary column become a geometry.
func (p *planner) addNative() error {
	if !p.opts.Migrate || p.dataset.Native() != nil {
		return nil
	}
	typ, err := tabledef.NativeType(p.dataset.Spherical, p.srid)
	if err != nil {
		return err
	}
	if version := p.tx.Metadata().Version(); version < 3 {
		if err := p.tx.UpgradeFormatVersion(3); err != nil {
			return err
		}
		p.changes = append(p.changes, fmt.Sprintf("upgrade from format version %d to 3", version))
	}
	id, err := p.add(cmp.Or(p.opts.Column, tabledef.NativeColumn), typ)
	if err != nil {
		return fmt.Errorf("%w, or name the native column with --column", err)
	}
	properties := crs.Properties(crs.Custom(p.srid))
	properties[spatial.SRIDProperty] = strconv.Itoa(p.srid)
	properties[spatial.MigratedFromProperty], properties[spatial.MigratedToProperty] = strconv.Itoa(p.dataset.Geometry.ID), strconv.Itoa(id)
	return p.tx.SetProperties(properties)
}

func (p *planner) partition() error {
	if p.opts.PartitionBy == "" {
		return nil
	}
	meta := p.tx.Metadata()
	spec, schema := meta.PartitionSpec(), meta.CurrentSchema()
	want, err := tabledef.ParsePartitioning(p.opts.PartitionBy, schema)
	if err != nil {
		return err
	}
	has := func(terms []tabledef.PartitionTerm, term tabledef.PartitionTerm) bool {
		return slices.ContainsFunc(terms, func(t tabledef.PartitionTerm) bool { return t.String() == term.String() })
	}
	var drop []string
	var add []iceberg.PartitionField
	have := tabledef.PartitionTerms(spec, schema)
	for _, term := range have {
		if !has(want, term) {
			drop = append(drop, term.Name)
			if err := p.replaceBuckets(meta, term, want); err != nil {
				return err
			}
		}
	}
	for _, term := range want {
		if !has(have, term) {
			column, _ := schema.FindFieldByName(term.Column)
			add = append(add, iceberg.PartitionField{SourceIDs: []int{column.ID}, Transform: term.Transform})
		}
	}
	if len(drop)+len(add) == 0 {
		return nil
	}
	if err := p.tx.Repartition(drop, add); err != nil {
		return fault.Errorf(fault.Usage, "partitioning %q: %w", p.opts.PartitionBy, err)
	}
	p.changes = append(p.changes, fmt.Sprintf("partition by %s instead of %s", tabledef.FormatPartitioning(want), tabledef.FormatPartitioning(have)))
	return nil
}

// replaceBuckets gives a column Bloom filters when it loses its buckets, so that look-ups stay cheap.
func (p *planner) replaceBuckets(meta *tablemeta.Metadata, lost tabledef.PartitionTerm, kept []tabledef.PartitionTerm) error {
	key := tabledef.BloomFilterProperty(lost.Column)
	_, bucketed := lost.Transform.(iceberg.BucketTransform)
	_, set := meta.Properties()[key]
	_, chosen := p.opts.SetProperties[key]
	if !bucketed || set || chosen || slices.ContainsFunc(kept, func(t tabledef.PartitionTerm) bool { return t.Column == lost.Column }) {
		return nil
	}
	p.changes = append(p.changes, "set property "+key)
	return p.tx.SetProperties(iceberg.Properties{key: "true"})
}
