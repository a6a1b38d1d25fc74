// Package crs names coordinate reference systems as Iceberg and GeoParquet do.
package crs

import (
	"bufio"
	"bytes"
	_ "embed"
	"encoding/json"
	"strconv"
	"strings"
	"sync"

	"github.com/DataDog/zstd"
	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/geometry"
)

// catalog has a line of code, tab and PROJJSON for each geographic, projected and
// compound system in the EPSG Geodetic Parameter Dataset v11.022 (© IOGP, used under
// the terms at epsg.org), as PROJ 9.5 writes them. test/interop/epsg_catalog.py makes it.
//
//go:embed epsg.tsv.zst
var catalog []byte

var found sync.Map

// PROJJSON returns the definition of an EPSG code, or nil if there is none.
func PROJJSON(srid int) json.RawMessage {
	lookUp, _ := found.LoadOrStore(srid, sync.OnceValue(func() json.RawMessage { return search(srid) }))
	return lookUp.(func() json.RawMessage)() //nolint:forcetypeassert // the only type stored
}

func search(srid int) json.RawMessage {
	text := zstd.NewReader(bytes.NewReader(catalog))
	defer text.Close()
	prefix := []byte(strconv.Itoa(srid) + "\t")
	for lines := bufio.NewScanner(text); lines.Scan(); {
		if definition, ok := bytes.CutPrefix(lines.Bytes(), prefix); ok {
			return bytes.Clone(definition)
		}
	}
	return nil
}

// Name returns the CRS of a native geometry or geography type with this EPSG code.
func Name(srid int) string {
	if srid == geometry.WGS84 {
		return iceberg.DefaultGeoCRS
	}
	return "EPSG:" + strconv.Itoa(srid)
}

// SRID returns the EPSG code in a native type's CRS, or false if it names none.
func SRID(name string) (int, bool) {
	if strings.EqualFold(name, iceberg.DefaultGeoCRS) {
		return geometry.WGS84, true
	}
	authority, code, _ := strings.Cut(strings.ToLower(name), ":")
	srid, err := strconv.Atoi(code)
	if err != nil || authority != "epsg" && authority != "srid" {
		return 0, false
	}
	return srid, true
}

// OfGeoParquet returns the EPSG code of a GeoParquet column's crs member, or 0 if it names none.
func OfGeoParquet(projjson json.RawMessage) int {
	if len(projjson) == 0 {
		return geometry.WGS84
	}
	var definition struct {
		ID struct {
			Authority string
			Code      json.RawMessage
		}
	}
	if json.Unmarshal(projjson, &definition) != nil {
		return 0
	}
	srid, _ := SRID(definition.ID.Authority + ":" + strings.Trim(string(definition.ID.Code), `"`))
	return srid
}
