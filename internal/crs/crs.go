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

// catalog has a line of code, PROJJSON and area of use, with tabs between, for each geographic, projected and
// compound system in the EPSG Geodetic Parameter Dataset v12.029 (© IOGP, used under
// the terms at epsg.org), as PROJ 9.8 writes them. test/interop/epsg_catalog.py makes it.
//
//go:embed epsg.tsv.zst
var catalog []byte

// entry is a line of the catalogue. area is a box in the system's coordinates, if it is projected.
type entry struct {
	definition json.RawMessage
	area       string
}

var found sync.Map

// PROJJSON returns the definition of an SRID, or nil if there is none.
func PROJJSON(srid int) json.RawMessage { return entryOf(srid).definition }

func entryOf(srid int) entry {
	if IsCustom(srid) {
		return entry{definition: customOf(srid).definition}
	}
	lookUp, _ := found.LoadOrStore(srid, sync.OnceValue(func() entry { return search(srid) }))
	return lookUp.(func() entry)() //nolint:forcetypeassert // the only type stored
}

func search(srid int) entry {
	text := zstd.NewReader(bytes.NewReader(catalog))
	defer text.Close()
	prefix := []byte(strconv.Itoa(srid) + "\t")
	for lines := bufio.NewScanner(text); lines.Scan(); {
		if rest, ok := bytes.CutPrefix(lines.Bytes(), prefix); ok {
			definition, area, _ := bytes.Cut(rest, []byte("\t"))
			return entry{bytes.Clone(definition), string(area)}
		}
	}
	return entry{}
}

// Name returns the CRS of a native geometry or geography type with this SRID.
func Name(srid int) string {
	switch {
	case srid == geometry.WGS84:
		return iceberg.DefaultGeoCRS
	case IsCustom(srid):
		return "projjson:" + Property(srid)
	}
	return EPSG(srid)
}

// SRID returns the SRID in a native type's CRS or a canonical name, or false if it names none.
func SRID(name string) (int, bool) {
	if strings.EqualFold(name, iceberg.DefaultGeoCRS) {
		return geometry.WGS84, true
	}
	authority, code, _ := strings.Cut(strings.ToLower(name), ":")
	code, isProperty := strings.CutPrefix(code, propertyPrefix)
	if srid, err := strconv.Atoi(code); err == nil && (authority == "epsg" || authority == "srid" || isProperty) {
		return srid, true
	}
	if srid := customSRID(name); name != "" && customOf(srid).key == name {
		return srid, true
	}
	return 0, false
}

// Unknown is GeoParquet's crs member for a system that is not known.
var Unknown = json.RawMessage("null")

// EPSG returns the canonical name of an SRID, which is empty for 0. A custom system has the name that Canonical gives it.
func EPSG(srid int) string {
	if srid == 0 {
		return ""
	}
	if IsCustom(srid) {
		if name := customOf(srid).name; name != "" {
			return name
		}
	}
	return "EPSG:" + strconv.Itoa(srid)
}

// Canonical returns one name for all spellings of a CRS, given as a name or as PROJJSON.
// It is empty for an unknown one. OGC:CRS84 is EPSG:4326, as stored coordinates always have longitude first.
func Canonical(text string) string {
	if srid, ok := SRID(text); ok {
		return EPSG(srid)
	}
	definition, err := decode(text)
	switch {
	case err != nil:
		return text
	case definition == nil:
		return ""
	case idOf(definition) != "":
		return Canonical(idOf(definition))
	}
	_, _ = Define(text) // If this fails, SRID does not know the name, which still tells systems apart.
	return keyOf(definition)
}

// OfPROJJSON returns the canonical name of a GeoParquet column's crs member, which may be absent.
func OfPROJJSON(member json.RawMessage) string {
	if len(member) == 0 {
		return EPSG(geometry.WGS84)
	}
	var name string
	if json.Unmarshal(member, &name) != nil {
		name = string(member)
	}
	return Canonical(name)
}

// MemberOf returns GeoParquet's crs member for an SRID. It is nil where the member is left out.
func MemberOf(srid int) json.RawMessage { return ForGeoParquet("srid:" + strconv.Itoa(srid)) }

// ForGeoParquet returns the crs member for a name or PROJJSON. It is nil where the member is left out.
func ForGeoParquet(text string) json.RawMessage {
	switch srid, _ := SRID(text); {
	case srid == geometry.WGS84:
		return nil
	case srid != 0 && PROJJSON(srid) != nil:
		return PROJJSON(srid)
	case strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text)):
		return json.RawMessage(text)
	}
	return Unknown
}
