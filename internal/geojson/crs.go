package geojson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/geoberg/geoberg/internal/geometry"
)

const (
	// unknownSRID stands for a crs member that names no EPSG code.
	unknownSRID = -1

	unknownCRSProblem = "the crs is linked or names no EPSG code, and is never fetched or guessed; state its code with --srid"
)

// crsCache spares sources that repeat one crs on every geometry from decoding it each time.
type crsCache struct {
	text []byte
	srid int
}

// crs reads a crs member of the 2008 specification. Null gives 0.
func (d *decoder) crs(i int) (srid, end int) {
	end = d.skip(i)
	if cache := &d.crsCache; !bytes.Equal(cache.text, d.b[i:end]) {
		compact, _ := d.compact(nil, i, true)
		cache.text, cache.srid = append(cache.text[:0], d.b[i:end]...), decodeCRS(compact)
	}
	return d.crsCache.srid, end
}

func (d *decoder) geometryCRS(i int) int {
	srid, end := d.crs(i)
	if srid != 0 {
		if d.geometrySRID != 0 && d.geometrySRID != srid {
			d.reject("the parts of a GeometryCollection have different crs members")
		}
		d.geometrySRID = srid
	}
	return end
}

func decodeCRS(text []byte) int {
	var name string
	if string(text) == "null" {
		return 0
	}
	if json.Unmarshal(text, &name) == nil {
		return sridNamed(name)
	}
	var crs struct {
		Type       string
		Properties struct {
			Name, URN string
			Code      json.Number
		}
	}
	if json.Unmarshal(text, &crs) != nil {
		return unknownSRID
	}
	if strings.EqualFold(crs.Type, "EPSG") {
		return sridNamed("EPSG:" + crs.Properties.Code.String())
	}
	return sridNamed(crs.Properties.Name + crs.Properties.URN)
}

var (
	epsgName = regexp.MustCompile(`(?i)^(?:(?:urn:(?:x-)?ogc:def:crs:)?epsg:(?:[0-9.]*:)?|` +
		`https?://www\.opengis\.net/(?:def/crs/epsg/[0-9.]+/|gml/srs/epsg\.xml#))([1-9][0-9]{0,8})$`)
	ogcName = regexp.MustCompile(`(?i)^(?:urn:(?:x-)?ogc:def:crs:ogc:[0-9.]*:|ogc:|` +
		`https?://www\.opengis\.net/def/crs/ogc/[0-9.]+/)?(?:crs:?|wgs ?)(84|83|27)h?$`)
	ogcCodes = map[string]int{"84": geometry.WGS84, "83": 4269, "27": 4267}
)

func sridNamed(name string) int {
	name = strings.TrimSpace(name)
	if match := ogcName.FindStringSubmatch(name); match != nil {
		return ogcCodes[match[1]]
	}
	if match := epsgName.FindStringSubmatch(name); match != nil {
		if code, err := strconv.Atoi(match[1]); err == nil {
			return code
		}
	}
	return unknownSRID
}

// AppendCRS appends a crs member, as GDAL writes it, and a comma.
func AppendCRS(dst []byte, srid int) []byte {
	return fmt.Appendf(dst, `"crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::%d"}},`, srid)
}
