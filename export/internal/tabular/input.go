package tabular

import (
	"encoding/binary"

	"github.com/peterstace/simplefeatures/geom"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/spillsort"
	"github.com/geoberg/geoberg/sortkeys"
)

// input turns rows into records for one worker, and keeps its own account of them.
type input struct {
	sheet   *Sheet
	sorted  *spillsort.Input
	builder *parquetrow.Builder
	summary
	measuresDropped int64

	id    usage
	byKey map[string]*usage
	// wide has the slots with a value longer than maxDigits, and huge those with a number from maxReal on, for a Shapefile.
	wide, huge map[int]bool
	// recent has the keys of the last row, as the next mostly has the same.
	recent []*usage

	// These are of the row in hand.
	cells   []byte
	row     parquetrow.Row
	entries int
	err     error
}

// onlyBin is the name under which all records are sorted.
var onlyBin = []byte("rows")

func (s *Sheet) newInput() *input {
	key := func(_ uint64, row parquetrow.Row) sortkeys.Key { return sortkeys.Hilbert.Key(s.records.box(row)) }
	return &input{
		sheet: s, builder: s.records.NewBuilder(), summary: summary{box: geometry.EmptyBox()}, byKey: map[string]*usage{},
		wide: map[int]bool{}, huge: map[int]bool{},
		sorted: s.sorter.NewInput(func(string) (spillsort.KeyFunc, error) { return key, nil }),
	}
}

// Add makes a record of a row, for Drain to keep.
func (s *Sheet) Add(worker int, e *rowfeature.Encoder, file *spatial.Profile, row parquetrow.Row) error {
	in := s.inputs[worker]
	in.cells, in.entries = scratch.Recycle(in.cells), 0
	shape, err := e.GeometryOf(file, row)
	if err != nil {
		return err
	}
	if err := in.setGeometry(shape, file); err != nil {
		return err
	}
	if err := e.Split(row, in); err != nil {
		return err
	}
	in.builder.SetBytes(s.records.cells, in.cells)
	in.row, err = in.builder.AppendTo(scratch.Recycle(in.row))
	return err
}

// Drain keeps the worker's latest record.
func (s *Sheet) Drain(worker int) error {
	in := s.inputs[worker]
	if in.err != nil {
		return in.err
	}
	in.sorted.Lock()
	defer in.sorted.Unlock()
	return in.sorted.Add(onlyBin, in.row, 0)
}

func (in *input) setGeometry(shape rowfeature.Geometry, file *spatial.Profile) (err error) {
	records, extent := in.sheet.records, geometry.EmptyExtent()
	if in.builder.SetNull(records.wkb); shape.WKB != nil {
		if shape.SRID == 0 && file.FileCRS != "" {
			return fault.Errorf(fault.Usage, "some rows are in the CRS %s, which has no definition that this format could state; export GeoJSON", file.FileCRS)
		} else if shape.SRID == 0 {
			shape.SRID = in.sheet.srid
		}
		if err := sameSRID(&in.srid, shape.SRID); err != nil {
			return err
		}
		if in.sheet.format.dropsM && geometry.Type(binary.LittleEndian.Uint32(shape.WKB[1:])).HasM() {
			if shape.WKB, err = withoutM(shape.WKB); err != nil {
				return err
			}
			in.measuresDropped++
		}
		if err := extent.Measure(shape.WKB); err != nil {
			return err
		}
		in.noteType(extent.Type)
		in.box, in.arcs = in.box.Union(extent.Box), in.arcs || file.Spherical
		in.builder.SetBytes(records.wkb, shape.WKB)
	}
	if extent.IsEmpty() {
		in.unplaced++
	}
	for i, side := range [...]float64{extent.MinX, extent.MinY, extent.MaxX, extent.MaxY} {
		in.builder.SetFloat(records.sides[i], side)
	}
	return nil
}

// sameSRID notes an SRID, and refuses a second one. 0 is none.
func sameSRID(noted *int, srid int) error {
	if *noted == 0 {
		*noted = srid
	}
	if srid == 0 || srid == *noted {
		return nil
	}
	return fault.Errorf(fault.Usage, "the rows are in %s and %s, and this format holds one CRS; %s",
		crs.EPSG(min(*noted, srid)), crs.EPSG(max(*noted, srid)), job.MixedSRIDRemedy)
}

func withoutM(wkb []byte) ([]byte, error) {
	shape, err := geom.UnmarshalWKB(wkb, geom.NoValidate{})
	if err != nil {
		return nil, err
	}
	if shape.CoordinatesType().Is3D() {
		return shape.ForceCoordinatesType(geom.DimXYZ).AsBinary(), nil
	}
	return shape.Force2D().AsBinary(), nil
}

// ID implements rowfeature.Values.
func (in *input) ID(text []byte, unquoted bool) {
	in.id.kinds |= kindOf(text, unquoted)
	in.addCell(idSlot, text)
}

// Field implements rowfeature.Values.
func (in *input) Field(i int, text []byte) { in.addCell(firstFieldSlot+i, text) }

// Entry implements rowfeature.Values.
func (in *input) Entry(entry *parquetrow.Entry, unquoted bool) {
	at := in.entries
	if in.entries++; at == len(in.recent) {
		in.recent = append(in.recent, nil)
	}
	u := in.recent[at]
	if u == nil || u.name != string(entry.Key) {
		if u = in.usageOf(entry.Key, at); u == nil {
			return
		}
		in.recent[at], u.place = u, min(u.place, at)
	}
	if !entry.Null {
		u.note(entry.Value, unquoted)
		in.addCell(u.number, entry.Value)
	}
}

func (in *input) addCell(slot int, text []byte) {
	if in.cells = appendCell(in.cells, slot, text); in.sheet.format.maxText > 0 {
		in.measureCell(slot, text)
	}
}

// measureCell is for a format whose fields have a width.
func (in *input) measureCell(slot int, text []byte) {
	if limit := in.sheet.format.maxText; len(text) > limit {
		in.err = fault.Errorf(fault.Usage, "%q has a value of %d bytes, and this format holds %d; export GeoPackage, or leave it out with --columns",
			in.sheet.slots.nameOf(slot), len(text), limit)
	}
	if len(text) > maxDigits {
		in.wide[slot] = true
	}
	if isHuge(text) {
		in.huge[slot] = true
	}
}

// usageOf is nil after an error.
func (in *input) usageOf(key []byte, place int) *usage {
	if u := in.byKey[string(key)]; u != nil {
		return u
	}
	slot, err := in.sheet.slotNamed(string(key))
	if err != nil {
		in.err = err
		return nil
	}
	in.byKey[slot.name] = &usage{slot: slot, place: place}
	return in.byKey[slot.name]
}
