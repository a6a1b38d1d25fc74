package datafile

import (
	"bytes"
	"encoding/binary"

	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spillsort"
	"github.com/geoberg/geoberg/sortkeys"
)

var le = binary.LittleEndian

// Input adds rows for one goroutine.
type Input struct {
	writer      *Writer
	rows        *spillsort.Input
	partitioner *Partitioner

	// These describe the row in hand. The name of its bin starts with the number of the origin.
	origin       origin
	srid, region int
	bin          []byte
}

// NewInput returns an input for one goroutine.
func (w *Writer) NewInput() *Input {
	// NewWriter has already built a partitioner for this spec without an error.
	partitioner, _ := w.dataset.newPartitioner(w.dataset.specID())
	in := &Input{writer: w, partitioner: partitioner}
	in.rows = w.sorter.NewInput(in.newBin)
	in.setOrigin(origin{profile: &w.dataset.Profile})
	return in
}

func (in *Input) setOrigin(from origin) {
	if from != in.origin {
		in.origin, in.bin = from, le.AppendUint32(in.bin[:0], in.writer.numberOf(from))
	}
}

// Add copies rows. Their tags are the caller's, and come back in Finish; nil gives zeros.
func (in *Input) Add(rows []parquetrow.Row, tags []uint64) error {
	in.rows.Lock()
	defer in.rows.Unlock()
	for i, row := range rows {
		partition, err := in.partitioner.Of(row)
		if err != nil {
			return err
		}
		in.srid = in.origin.profile.SRIDOf(row)
		in.bin = AppendPartition(le.AppendUint32(in.bin[:4], uint32(in.srid)), partition)
		if s := in.writer.opts.scattering; s != nil {
			in.region = s.regions.Of(in.origin.profile.Box(row))
			in.bin = le.AppendUint32(in.bin, uint32(in.region))
		}
		var tag uint64
		if tags != nil {
			tag = tags[i]
		}
		if err := in.rows.Add(in.bin, row, tag); err != nil {
			return err
		}
	}
	return nil
}

// newBin records where the row in hand goes, as the first of its bin.
func (in *Input) newBin(name string) (spillsort.KeyFunc, error) {
	w, order := in.writer, in.writer.opts.Order
	if err := order.Accepts(in.srid); err != nil {
		return nil, err
	}
	to := &destination{origin: in.origin, region: in.region, partition: make([][]byte, len(in.partitioner.values))}
	for i, value := range in.partitioner.values {
		to.partition[i] = bytes.Clone(value)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.destinations[name] = to; to.sorted != nil {
		return func(position uint64, _ parquetrow.Row) sortkeys.Key { return sortkeys.Key{Hi: position} }, nil
	}
	return func(_ uint64, row parquetrow.Row) sortkeys.Key { return order.Key(to.profile.Box(row)) }, nil
}
