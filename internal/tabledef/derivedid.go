package tabledef

import (
	"bytes"

	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// IsDerivedID reports whether ingest made a row's id of a source's hash and a feature's place, which
// differ in each source that has the feature. Without a leaf for geojson_extra, only the id's form can tell.
func IsDerivedID(id []byte, row parquetrow.Row, extra *parquetrow.Leaf) bool {
	const hashDigits = 16
	if len(id) <= hashDigits+1 || id[hashDigits] != '-' ||
		len(bytes.Trim(id[:hashDigits], "0123456789abcdef"))+len(bytes.Trim(id[hashDigits+1:], "0123456789")) > 0 {
		return false
	}
	if extra == nil {
		return true
	}
	text, _ := extra.Bytes(row)
	return bytes.Contains(text, []byte(`"id":"`+geojson.NoID+`"`))
}
