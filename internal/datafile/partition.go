package datafile

import (
	"bytes"
	"fmt"
	"math"

	"github.com/apache/iceberg-go"
	"github.com/twmb/murmur3"

	"github.com/geoberg/geoberg/internal/parquetrow"
)

// Partitioner computes a row's partition values. It belongs to one goroutine.
type Partitioner struct {
	fields []partitionField
	values [][]byte
}

type partitionField struct {
	transform iceberg.Transform
	// source is nil where the value is always null.
	source *parquetrow.Leaf
	// buckets is set where the value is a hash of the stored bytes.
	buckets uint32
	// Neighbouring rows often have the same source value, and a transform allocates.
	lastSource, lastValue []byte
}

func (d *Dataset) newPartitioner(specID int) (*Partitioner, error) {
	spec := d.Table.Metadata().PartitionSpecByID(specID)
	if spec == nil {
		return nil, fmt.Errorf("table %s has no partition spec %d", d.Table.Name(), specID)
	}
	return d.PartitionerFor(*spec)
}

// PartitionerFor takes any spec on the table's columns, and refuses one that geoberg cannot compute.
func (d *Dataset) PartitionerFor(spec iceberg.PartitionSpec) (*Partitioner, error) {
	p := &Partitioner{values: make([][]byte, spec.NumFields())}
	for _, field := range spec.Fields() {
		compiled := partitionField{transform: field.Transform}
		if _, void := field.Transform.(iceberg.VoidTransform); !void {
			source := d.Leaf(field.SourceID())
			if source == nil || source.Repeated || len(field.SourceIDs) > 1 || !field.Transform.CanTransform(source.Type) {
				return nil, fmt.Errorf("table %s: geoberg cannot compute partition field %s (%s); change the partitioning", d.Table.Name(), field.Name, field.Transform)
			}
			compiled.source = source
			if bucket, ok := field.Transform.(iceberg.BucketTransform); ok && source.Width() == 0 && bucket.NumBuckets > 0 {
				compiled.buckets = uint32(bucket.NumBuckets)
			}
		}
		p.fields = append(p.fields, compiled)
	}
	return p, nil
}

// Sources lists the leaves that Of reads.
func (p *Partitioner) Sources() (leaves []*parquetrow.Leaf) {
	for _, field := range p.fields {
		if field.source != nil {
			leaves = append(leaves, field.source)
		}
	}
	return leaves
}

// Of returns values that are valid until the next call.
func (p *Partitioner) Of(row parquetrow.Row) ([][]byte, error) {
	for i := range p.fields {
		field := &p.fields[i]
		p.values[i] = nil
		if field.source == nil {
			continue
		}
		stored, ok := field.source.Bytes(row)
		switch {
		case !ok:
			continue
		case field.buckets > 0:
			field.lastValue = le.AppendUint32(field.lastValue[:0], murmur3.Sum32(stored)&math.MaxInt32%field.buckets)
		case field.lastValue == nil || !bytes.Equal(stored, field.lastSource):
			result := field.transform.Apply(iceberg.Optional[iceberg.Literal]{Valid: true, Val: field.source.Literal(row)})
			if !result.Valid {
				return nil, fmt.Errorf("cannot apply %s to a value of column %s", field.transform, field.source.Name)
			}
			value, err := result.Val.MarshalBinary()
			if err != nil {
				return nil, err
			}
			field.lastSource, field.lastValue = append(field.lastSource[:0], stored...), append([]byte{}, value...)
		}
		p.values[i] = field.lastValue
	}
	return p.values, nil
}

// PartitionOf returns a function for one goroutine. Its result is valid until its next call.
func (d *Dataset) PartitionOf(specID int) (func(parquetrow.Row) ([][]byte, error), error) {
	p, err := d.newPartitioner(specID)
	if err != nil {
		return nil, err
	}
	return p.Of, nil
}

// AppendPartition appends bytes that are equal for equal partition values.
func AppendPartition(key []byte, partition [][]byte) []byte {
	for _, value := range partition {
		if value == nil {
			key = append(key, 0)
		} else {
			key = parquetrow.AppendByteArray(append(key, 1), value)
		}
	}
	return key
}
