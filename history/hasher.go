package history

import (
	"encoding/json/jsontext"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// hasher says which feature a row is, and what it holds. It serves one goroutine.
type hasher struct {
	ids     []*parquetrow.Leaf
	extra   *parquetrow.Leaf
	content *tabledef.Digester
	// encoder is set where rows are compared as GeoJSON, which is the same wherever a value is stored.
	// rest then covers the columns that GeoJSON leaves out.
	encoder *rowfeature.Encoder
	rest    []*parquetrow.Leaf

	key  []byte
	text jsontext.Value
}

func newHasher(dataset *datafile.Dataset, names spatial.Columns, orders *parquetrow.KeyOrders, asFeatures bool) *hasher {
	h := &hasher{ids: tabledef.IDLeaves(dataset, names), extra: tabledef.ExtraLeaf(dataset)}
	h.content = tabledef.NewDigester(dataset, orders, h.ids...)
	if asFeatures {
		h.encoder = &rowfeature.Encoder{Mapping: rowfeature.NewMapping(dataset)}
		h.rest = slices.DeleteFunc(h.content.Leaves(), func(leaf *parquetrow.Leaf) bool { return slices.Contains(h.encoder.Needs, leaf) })
	}
	return h
}

func (h *hasher) leaves() []*parquetrow.Leaf {
	if h.encoder != nil {
		return slices.Concat(h.ids, h.content.Leaves(), h.encoder.Needs)
	}
	return slices.Concat(h.ids, h.content.Leaves())
}

// hash lets a row without an id be known by its content alone.
func (h *hasher) hash(file *spatial.Profile, row parquetrow.Row) (id xxh3.Uint128, content uint64) {
	digest := h.digest(file, row)
	if !h.hasID(row) {
		return digest, digest.Lo
	}
	h.key = parquetrow.AppendToDigest(h.key[:0], row, h.ids)
	return xxh3.Hash128(h.key), digest.Lo
}

func (h *hasher) digest(file *spatial.Profile, row parquetrow.Row) xxh3.Uint128 {
	if h.encoder != nil {
		// A row that cannot be a feature is still equal to its own copy.
		if text, err := h.encoder.Append(h.text[:0], file, row); err == nil {
			h.text = text
			if h.text.Format(jsontext.ReorderRawObjects(true)) == nil {
				return xxh3.Hash128(parquetrow.AppendToDigest(h.text, row, h.rest))
			}
		}
	}
	return h.content.Of(row)
}

// hasID is false of a derived id, which is another in each source that has the feature.
func (h *hasher) hasID(row parquetrow.Row) bool {
	if len(h.ids) != 1 {
		return len(h.ids) > 1
	}
	id, given := h.ids[0].Bytes(row)
	return given && !tabledef.IsDerivedID(id, row, h.extra)
}
