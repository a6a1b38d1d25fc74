package crs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/geoberg/geoberg/internal/lazy"
	"github.com/geoberg/geoberg/internal/proj"
)

var (
	wktStart = lazy.Regexp(`^[A-Za-z_]+\s*[\[(]`)
	wktToken = lazy.Regexp(`"(?:[^"]|"")*"|[\[\]()]|[^\s,"\[\]()]+`)
)

// maxWKTDepth is twice what a bound compound system needs.
const maxWKTDepth = 16

// wktNode is a keyword with its members, or a plain value.
type wktNode struct {
	text    string
	members []*wktNode
}

func identifyWKT(text string) (int, error) {
	root, err := parseWKT(text)
	if err != nil {
		return 0, err
	}
	if srid := root.statedCode(); srid != 0 {
		return srid, nil
	}
	if root.isPlaceholder() {
		return 0, nil
	}
	return identifyByPROJ(text)
}

// WKT returns an SRID's definition as one line of WKT 1, or of WKT 2 where that cannot say it. It needs PROJ.
func WKT(srid int) (string, error) {
	text, err := proj.WKT(ForPROJ(srid))
	if err != nil {
		return "", fmt.Errorf("write %s as WKT: %w", EPSG(srid), err)
	}
	return text, nil
}

// ForPROJ returns the definitions that PROJ should try: that in its own database, and then ours, which may be newer.
func ForPROJ(srid int) []string {
	return []string{"EPSG:" + strconv.Itoa(srid), string(PROJJSON(srid))}
}

// parseWKT finds only the structure. What it means is left to PROJ.
func parseWKT(text string) (*wktNode, error) {
	top := &wktNode{}
	open := []*wktNode{top}
	for _, token := range wktToken().FindAllString(text, -1) {
		parent := open[len(open)-1]
		switch token {
		case "[", "(":
			if len(parent.members) == 0 || len(open) > maxWKTDepth {
				return nil, errors.New("its WKT is malformed or nested too deeply")
			}
			open = append(open, parent.members[len(parent.members)-1])
		case "]", ")":
			if open = open[:len(open)-1]; len(open) == 1 {
				return top.members[0], nil // Esri puts a vertical system after the horizontal one.
			}
		default:
			parent.members = append(parent.members, &wktNode{text: strings.Trim(token, `"`)})
		}
	}
	return nil, errors.New("its WKT is cut short")
}

func (n *wktNode) is(keywords ...string) bool {
	return len(n.members) > 0 && slices.Contains(keywords, strings.ToUpper(n.text))
}

// statedCode returns the EPSG code of the system, or of its horizontal part, or 0.
func (n *wktNode) statedCode() int {
	for _, id := range n.members {
		if id.is("ID", "AUTHORITY") && len(id.members) > 1 {
			if srid := epsgCode(id.members[0].text, id.members[1].text); srid != 0 {
				return srid
			}
		}
	}
	if n.is("COMPD_CS", "COMPOUNDCRS", "BOUNDCRS", "SOURCECRS") {
		if i := slices.IndexFunc(n.members, func(part *wktNode) bool { return len(part.members) > 0 }); i >= 0 {
			return n.members[i].statedCode()
		}
	}
	return 0
}

// isPlaceholder recognises what GDAL writes for a layer that has no system.
func (n *wktNode) isPlaceholder() bool {
	return len(n.members) > 0 && strings.HasPrefix(strings.ToLower(n.members[0].text), "undefined")
}
