package geojson

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/geoberg/geoberg/internal/feature"
)

// paging is what a collection's members say of the result that it belongs to.
type paging struct {
	// matched counts the features of the whole result, and returned those that the server sent. 0 is unknown.
	matched, returned int64
	// cut names the member which says that the result goes on, if there is one.
	cut string
}

// pagingMembers are what WFS, OGC API Features, STAC and ArcGIS write. A member of another type than expected says nothing.
type pagingMembers struct {
	NumberMatched, TotalFeatures, NumberReturned json.Number
	Context                                      struct{ Matched, Returned json.Number }
	Links                                        []struct{ Rel, Href string }
	Next                                         string
	Pagination                                   struct{ Next string }
	ExceededTransferLimit                        bool
	Properties                                   struct{ ExceededTransferLimit bool }
}

// read notes one member of a collection, given as `"name":value,`.
func (p *paging) read(member []byte) {
	var m pagingMembers
	_ = json.Unmarshal(CloseList(append([]byte{'{'}, member...), '}'), &m)
	p.matched = max(p.matched, count(m.NumberMatched), count(m.TotalFeatures), count(m.Context.Matched))
	p.returned = max(p.returned, count(m.NumberReturned), count(m.Context.Returned))
	switch {
	case m.ExceededTransferLimit || m.Properties.ExceededTransferLimit:
		p.cut = "exceededTransferLimit"
	case isLink(m.Next) || isLink(m.Pagination.Next) ||
		slices.ContainsFunc(m.Links, func(link struct{ Rel, Href string }) bool {
			return strings.EqualFold(link.Rel, "next") && link.Href != ""
		}):
		p.cut = "it links to a next page"
	}
}

func isLink(text string) bool { return strings.ContainsAny(text, "/?") }

func count(n json.Number) int64 {
	value, _ := n.Float64()
	return int64(min(value, 1<<53))
}

// pages adds up the collections of a text. Pages that were joined in one text are whole together.
type pages struct {
	// held counts the features of each result, which is known by its size.
	held map[int64]int64
	// cut is the first sign that a result of unknown size goes on.
	cut string
}

// add notes a collection from the members before and after its features.
func (all *pages) add(before, after paging, features int64) {
	matched := max(before.matched, after.matched)
	if matched == 0 {
		all.cut = cmp.Or(all.cut, before.cut, after.cut)
		return
	}
	if all.held == nil {
		all.held = map[int64]int64{}
	}
	// Someone may have filtered a whole result since the server sent it.
	all.held[matched] += max(features, before.returned, after.returned)
}

// refusal is nil if every result is whole.
func (all *pages) refusal() *feature.Refusal {
	sign := all.cut
	for _, matched := range slices.Sorted(maps.Keys(all.held)) {
		if held := all.held[matched]; held < matched {
			sign = fmt.Sprintf("%s of %s matched features", humanize.Comma(held), humanize.Comma(matched))
		}
	}
	if sign == "" {
		return nil
	}
	return &feature.Refusal{Reason: "incomplete: the server sent one page of a longer result (" + sign + "). " +
		"Ask for the whole result, or fetch every page and pass --allow-partial"}
}
