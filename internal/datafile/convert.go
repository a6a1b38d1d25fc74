package datafile

import (
	"math"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
)

// converter appends a value of the file's type as a PLAIN value of the table's. Nil means that they are the same.
type converter func(dst, value []byte) []byte

const (
	nanosPerDay     = 86_400e9
	julianUnixEpoch = 2_440_588
)

// converterFor covers Iceberg's type promotions and the encodings of files that other writers registered.
func converterFor(column *schema.Column, leaf *Leaf) (converter, bool) {
	types, from, to := parquet.Types, column.PhysicalType(), leaf.physical.kind
	if decimal, ok := leaf.Type.(iceberg.DecimalType); ok {
		stored, ok := column.LogicalType().(schema.DecimalLogicalType)
		if !ok || int(stored.Scale()) != decimal.Scale() || int(stored.Precision()) > decimal.Precision() {
			return nil, false
		}
		return func(dst, value []byte) []byte { return leaf.appendStored(dst, bigEndian(value, from)) }, true
	}
	if tick := nanosPerTick(leaf.physical.logical); tick > 0 && to == types.Int64 {
		return timeConverter(column, tick)
	}
	switch {
	case from == types.Int32 && to == types.Int64:
		if logical, ok := column.LogicalType().(schema.IntLogicalType); ok && !logical.IsSigned() {
			return func(dst, value []byte) []byte { return le.AppendUint64(dst, uint64(le.Uint32(value))) }, true
		}
		return func(dst, value []byte) []byte { return le.AppendUint64(dst, uint64(storedInt(value, 4))) }, true
	case from == types.Float && to == types.Double:
		return func(dst, value []byte) []byte { return le.AppendUint64(dst, math.Float64bits(storedFloat(value, 4))) }, true
	case from == types.FixedLenByteArray && to == types.ByteArray:
		return appendByteArray, true
	case from == types.FixedLenByteArray:
		return nil, to == from && column.TypeLength() == leaf.physical.width
	}
	return nil, from == to
}

// nanosPerTick is 0 for a type that is not a date or time.
func nanosPerTick(logical schema.LogicalType) int64 {
	switch t := logical.(type) {
	case schema.DateLogicalType:
		return nanosPerDay
	case interface{ TimeUnit() schema.TimeUnitType }:
		return map[schema.TimeUnitType]int64{schema.TimeUnitMillis: 1e6, schema.TimeUnitMicros: 1e3, schema.TimeUnitNanos: 1}[t.TimeUnit()]
	}
	return 0
}

func timeConverter(column *schema.Column, tick int64) (converter, bool) {
	from, fileTick := column.PhysicalType(), nanosPerTick(column.LogicalType())
	switch {
	case from == parquet.Types.Int96:
		return func(dst, value []byte) []byte {
			days := storedInt(value[8:], 4) - julianUnixEpoch
			return le.AppendUint64(dst, uint64(days*(nanosPerDay/tick)+storedInt(value, 8)/tick))
		}, true
	case from == parquet.Types.Int64 && (fileTick == tick || fileTick == 0):
		return nil, true
	case fileTick < tick:
		// Nanoseconds in a microsecond column would be lost.
		return nil, false
	}
	return func(dst, value []byte) []byte {
		return le.AppendUint64(dst, uint64(storedInt(value, len(value))*(fileTick/tick)))
	}, true
}
