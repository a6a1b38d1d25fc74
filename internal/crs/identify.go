package crs

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/lazy"
	"github.com/geoberg/geoberg/internal/proj"
)

// ErrNoPROJ is in the errors that installing PROJ would cure.
var ErrNoPROJ = proj.ErrMissing

// Unread stands in for the SRID where Identify gave ErrNoPROJ, and a reader has no way to return that.
const Unread = lastCustom + 1

// maxDefinition is some ten times the longest definition in the EPSG dataset.
const maxDefinition = 64 << 10

// Identify returns the SRID of what a source states: a code as a name, URN or URL, WKT of
// any dialect, or PROJJSON. It is 0 where the source says that its system is not known.
// A system without an EPSG code gets an SRID of its own; see Define.
//
// Whatever states its EPSG code needs no PROJ. The rest is matched only to the very same EPSG system.
func Identify(stated string) (int, error) {
	stated = strings.Trim(stated, " \t\r\n\x00\ufeff")
	if len(stated) > maxDefinition {
		return 0, fmt.Errorf("the CRS has %d bytes, and the limit is %d", len(stated), maxDefinition)
	}
	srid, err := identify(stated)
	if err != nil {
		return 0, fmt.Errorf("cannot read the CRS %.60q: %w", stated, err)
	}
	return srid, nil
}

func identify(stated string) (int, error) {
	switch {
	case undefinedName().MatchString(stated):
		return 0, nil
	case stated[0] == '"':
		var inner string
		if err := json.Unmarshal([]byte(stated), &inner); err != nil {
			return 0, err
		}
		return identify(strings.TrimSpace(inner))
	case stated[0] == '{':
		return identifyPROJJSON(stated)
	case wktStart().MatchString(stated):
		return identifyWKT(stated)
	}
	return identifyName(stated)
}

var (
	undefinedName = lazy.Regexp(`(?i)^(|null|undefined|unknown|(none|srid|epsg):(0|-1))$`)
	// firstOfCompound finds the horizontal part of a compound URN, URL or code.
	firstOfCompound = lazy.Regexp(`(?i)^(?:urn:ogc:def:crs,crs:([^,]+),|https?://www\.opengis\.net/def/crs-compound\?1=([^&]+)&|(\w+:\d+)\+)`)
	ogcName         = lazy.Regexp(`(?i)^(?:urn:(?:x-)?ogc:def:crs:ogc:[0-9.]*:|ogc:(?:[0-9.]*:)?|` +
		`https?://www\.opengis\.net/def/crs/ogc/[0-9.]+/)?(?:crs:?|wgs ?)(84|83|27)h?$`)
	ogcCodes = map[string]int{"84": geometry.WGS84, "83": 4269, "27": 4267}
	codeName = lazy.Regexp(`(?i)^(?:urn:(?:x-)?ogc:def:crs:|https?://www\.opengis\.net/(?:def/crs/|gml/srs/))?` +
		`([a-z][a-z0-9_]*)(?::(?:[0-9.]*:)?|/[0-9.]+/|\.xml#)([a-z0-9_.]+)$`)
	// webMercator has the codes that Google, Esri and OSGeo gave EPSG:3857 before it had its own.
	webMercator = map[string]bool{"EPSG:900913": true, "EPSG:102100": true, "EPSG:102113": true,
		"ESRI:102100": true, "ESRI:102113": true, "OSGEO:41001": true, "OSGEO:900913": true}
)

func identifyName(name string) (int, error) {
	if strings.HasPrefix(name, "[") { // JSON-FG allows a CURIE in brackets.
		name = strings.Trim(name, "[]")
	}
	if parts := firstOfCompound().FindStringSubmatch(name); parts != nil {
		name = parts[1] + parts[2] + parts[3]
	}
	if match := ogcName().FindStringSubmatch(name); match != nil {
		return ogcCodes[match[1]], nil
	}
	match := codeName().FindStringSubmatch(name)
	if match == nil {
		return 0, errors.New("it is not a code such as EPSG:2056, nor WKT or PROJJSON")
	}
	if srid := epsgCode(match[1], match[2]); srid != 0 {
		return srid, nil
	}
	return identifyByPROJ(strings.ToUpper(match[1]) + ":" + match[2])
}

// epsgCode returns the EPSG code that an authority's code stands for, or 0 if only PROJ could tell.
func epsgCode(authority, code string) int {
	authority = strings.ToUpper(authority)
	number, err := strconv.Atoi(code)
	switch match := ogcName().FindStringSubmatch(authority + ":" + code); {
	case match != nil:
		return ogcCodes[match[1]]
	case webMercator[authority+":"+code]:
		return 3857
	case err != nil || number <= 0 || IsCustom(number) || number > lastCustom:
		return 0
	case authority == "EPSG" || authority == "SRID" || authority == "ESRI" && PROJJSON(number) != nil:
		return number
	}
	return 0
}

func identifyPROJJSON(text string) (int, error) {
	definition, err := decode(text)
	if err != nil {
		return 0, err
	}
	if srid := statedCode(definition); srid != 0 {
		return srid, nil
	}
	plain, _ := json.Marshal(definition) // It was parsed as JSON, and now hides nothing behind escapes.
	answer, err := askPROJ(string(plain))
	kind, _ := definition["type"].(string)
	if err == nil && answer.code == 0 || errors.Is(err, ErrNoPROJ) && strings.HasSuffix(kind, "CRS") {
		return Define(text) // As it came, it has the same SRID under every version of PROJ.
	}
	return answer.code, err
}

// statedCode returns the EPSG code in PROJJSON, or in its horizontal part, or 0.
func statedCode(definition map[string]any) int {
	ids, _ := definition["ids"].([]any)
	for _, id := range append(ids, definition["id"]) {
		if id, ok := id.(map[string]any); ok {
			if srid := epsgCode(fmt.Sprint(id["authority"]), fmt.Sprint(id["code"])); srid != 0 {
				return srid
			}
		}
	}
	if part := partOf(definition); part != nil {
		return statedCode(part)
	}
	return 0
}

func identifyByPROJ(definition string) (int, error) {
	answer, err := askPROJ(definition)
	if err != nil || answer.code != 0 {
		return answer.code, err
	}
	return Define(answer.projjson)
}

type answer struct {
	code     int
	projjson string
	err      error
}

// answers spares PROJ the same question for each file of a folder, or each feature of a file.
var answers = struct {
	sync.Mutex
	to map[string]answer
}{to: map[string]answer{}}

func askPROJ(definition string) (answer, error) {
	const kept = 256
	answers.Lock()
	defer answers.Unlock()
	a, known := answers.to[definition]
	if !known || errors.Is(a.err, ErrNoPROJ) {
		if len(answers.to) >= kept {
			clear(answers.to)
		}
		a.code, a.projjson, a.err = proj.Identify(definition)
		answers.to[definition] = a
	}
	return a, a.err
}

// IsOGC reports whether a name is one of the OGC's, such as CRS84, which have longitude first.
func IsOGC(name string) bool { return ogcName().MatchString(strings.Trim(name, `"[] `)) }
