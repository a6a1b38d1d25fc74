package parquetrow

import (
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
)

// converter appends a value of the file's type as a PLAIN value of the table's, or
// refuses one that the table's type cannot hold exactly. Nil means that the types are the same.
type converter func(dst, value []byte) ([]byte, error)

const (
	nanosPerDay     = 86_400e9
	julianUnixEpoch = 2_440_588
)

func (l *Leaf) cannotHold(value string, args ...any) error {
	return refusal{fmt.Errorf("it has %s, which the table's type %s cannot hold; widen the column, or correct the file in the engine that wrote it",
		fmt.Sprintf(value, args...), l.Type)}
}

// converterFor covers Iceberg's type promotions and the encodings of files that other writers registered.
func converterFor(column *schema.Column, leaf *Leaf) (converter, bool) {
	types, from, to := parquet.Types, column.PhysicalType(), leaf.physical.kind
	_, isDecimal := column.LogicalType().(schema.DecimalLogicalType)
	_, isNull := column.LogicalType().(schema.NullLogicalType)
	integer, isInteger := column.LogicalType().(schema.IntLogicalType)
	switch tick := nanosPerTick(leaf.physical.logical); {
	case isNull:
		return func([]byte, []byte) ([]byte, error) { return nil, leaf.cannotHold("a value of no type") }, true
	case isDecimal || leaf.isDecimal():
		return decimalConverter(column, leaf)
	case isInteger && !integer.IsSigned():
		return unsignedConverter(leaf), leaf.isInteger() && column.PhysicalType().ByteSize() <= leaf.physical.width
	case tick > 0 && to == types.Int64:
		return timeConverter(column, leaf, tick)
	case nanosPerTick(column.LogicalType()) == 1e6:
		return nil, false // Engines disagree on whether such a number counts milliseconds or microseconds.
	case from == types.Int32 && to == types.Int64:
		return func(dst, value []byte) ([]byte, error) { return le.AppendUint64(dst, uint64(intAt(value, 0, 4))), nil }, true
	case from == types.Float && to == types.Double:
		return func(dst, value []byte) ([]byte, error) {
			return le.AppendUint64(dst, math.Float64bits(floatAt(value, 0, 4))), nil
		}, true
	case from == types.FixedLenByteArray && to == types.ByteArray:
		return func(dst, value []byte) ([]byte, error) { return AppendByteArray(dst, value), nil }, true
	case from == types.FixedLenByteArray:
		return nil, to == from && column.TypeLength() == leaf.physical.width
	}
	return nil, from == to
}

// storedAs names a column's type in its file.
func storedAs(column *schema.Column) string {
	if logical := column.LogicalType(); logical != nil && !logical.IsNone() {
		return fmt.Sprintf("%s %s", column.PhysicalType(), logical)
	}
	return column.PhysicalType().String()
}

func unsignedConverter(leaf *Leaf) converter {
	width := leaf.physical.width
	return func(dst, value []byte) ([]byte, error) {
		number := wordAt(value)
		if number>>(8*width-1) != 0 {
			return nil, leaf.cannotHold("the unsigned number %d", number)
		}
		return le.AppendUint64(dst, number)[:len(dst)+width], nil
	}
}

func decimalConverter(column *schema.Column, leaf *Leaf) (converter, bool) {
	from := column.PhysicalType()
	stored, isStored := column.LogicalType().(schema.DecimalLogicalType)
	wanted, isWanted := leaf.Type.(iceberg.DecimalType)
	if !isStored || !isWanted || int(stored.Scale()) != wanted.Scale() || int(stored.Precision()) > wanted.Precision() {
		return nil, false
	}
	if from == leaf.physical.kind && (leaf.isInteger() || column.TypeLength() == leaf.physical.width) {
		return nil, true
	}
	return func(dst, value []byte) ([]byte, error) {
		single := shortest(bigEndian(value, from))
		if len(single) > leaf.physical.width {
			return nil, leaf.cannotHold("a decimal of %d bytes", len(single))
		}
		return leaf.appendStored(dst, single), nil
	}, true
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

func timeConverter(column *schema.Column, leaf *Leaf, tick int64) (converter, bool) {
	from, fileTick := column.PhysicalType(), nanosPerTick(column.LogicalType())
	_, storesTimeOfDay := column.LogicalType().(schema.TimeLogicalType)
	_, wantsTimeOfDay := leaf.Type.(iceberg.TimeType)
	switch {
	case fileTick == 0 && from != parquet.Types.Int96:
		return nil, from == parquet.Types.Int64
	case storesTimeOfDay != wantsTimeOfDay:
		return nil, false
	case fileTick == tick:
		return nil, true
	}
	return func(dst, value []byte) ([]byte, error) {
		var days, nanos int64
		if from == parquet.Types.Int96 {
			days, nanos = intAt(value, 8, 4)-julianUnixEpoch, intAt(value, 0, 8)
		} else {
			stored, perDay := intAt(value, 0, len(value)), nanosPerDay/fileTick
			days, nanos = stored/perDay, stored%perDay*fileTick
		}
		ticks, fits := ticksSinceEpoch(days, nanos, tick)
		if !fits {
			return nil, leaf.cannotHold("the time %s", time.Unix(days*86_400, nanos).UTC().Format(time.RFC3339Nano))
		}
		return le.AppendUint64(dst, uint64(ticks)), nil
	}, true
}

// ticksSinceEpoch returns false where the count would be rounded or overflow.
func ticksSinceEpoch(days, nanos, tick int64) (int64, bool) {
	perDay, part := nanosPerDay/tick, nanos/tick
	if days < 0 && part > 0 {
		days, part = days+1, part-perDay // The earliest day that fits does so only in part.
	}
	whole := days * perDay
	return whole + part, nanos%tick == 0 && whole/perDay == days && (whole+part < whole) == (part < 0)
}
