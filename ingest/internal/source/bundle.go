package source

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/feature"
)

// group is the files or members that may be one source, by their places in a list. Its main part comes first.
type group struct {
	format *feature.Format
	// source is what their names share.
	source string
	places []int
	parts  []string
}

func (g *group) hasMain() bool { return g.parts[0] == g.format.Bundle.Main }

// isSource is false of side files that may be there for their own sake, as a .dbf may. With all that
// their main part needs, they are a source that has lost it.
func (g *group) isSource() bool {
	bundle := g.format.Bundle
	return g.hasMain() || bundle.Lacks != nil && len(bundle.Lacks(g.parts)) == 0 && slices.ContainsFunc(g.parts, bundle.Reads)
}

func (g *group) add(place int, part string) {
	at := len(g.parts)
	if part == g.format.Bundle.Main {
		at = 0
	}
	g.places, g.parts = slices.Insert(g.places, at, place), slices.Insert(g.parts, at, part)
}

// reading is a name as a part of a source. A .prj has one for each format that may have such a file.
type reading struct {
	format       *feature.Format
	source, part string
}

func (r reading) isMain() bool { return r.part == r.format.Bundle.Main }

func (s *Set) readings(name string) (all []reading) {
	for _, format := range s.Formats {
		if format.Bundle != nil {
			if source, part := format.Bundle.Split(name); part != "" {
				all = append(all, reading{format, source, part})
			}
		}
	}
	return all
}

// split returns the first format of which a name is a part, or nil.
func (s *Set) split(name string) (_ *feature.Format, source, part string) {
	if all := s.readings(name); len(all) > 0 {
		return all[0].format, all[0].source, all[0].part
	}
	return nil, "", ""
}

// groups finds the names that belong together. Letter case only tells apart sources that each have their main part.
func (s *Set) groups(names []string) (groups []*group) {
	type key struct {
		format *feature.Format
		source string
	}
	exact, folded := map[key]*group{}, map[key]*group{}
	keysOf := func(r reading) (spelled, anyCase key) {
		folder, base := path.Split(r.source)
		return key{r.format, r.source}, key{r.format, folder + strings.ToLower(base)}
	}
	groupOf := func(r reading) *group {
		spelled, anyCase := keysOf(r)
		if r.isMain() {
			return exact[spelled]
		}
		return cmp.Or(exact[spelled], folded[anyCase])
	}
	for _, mains := range []bool{true, false} {
		for place, name := range names {
			all := s.readings(name)
			if len(all) == 0 || mains != all[0].isMain() {
				continue
			}
			r := all[max(slices.IndexFunc(all, func(r reading) bool { return groupOf(r) != nil }), 0)]
			g := groupOf(r)
			if g == nil {
				spelled, anyCase := keysOf(r)
				g = &group{format: r.format, source: r.source}
				groups, exact[spelled], folded[anyCase] = append(groups, g), g, cmp.Or(folded[anyCase], g)
			}
			g.add(place, r.part)
		}
	}
	return groups
}

// Group makes each side file one of the Sides of its source, in place of a file of its own.
// Side files that are no source stay apart, except in a drop folder, where their main part may be yet to come.
func (s *Set) Group(files []*File) []*File {
	// A file may be named, and also be found beside another.
	seen := map[string]bool{}
	files = slices.DeleteFunc(files, func(f *File) bool {
		format, _, _ := s.split(f.Path)
		again := seen[f.Path]
		seen[f.Path] = format != nil
		return again
	})
	for _, g := range s.groups(pathsOf(files)) {
		if !g.isSource() && !s.IsDrop() {
			continue
		}
		f := files[g.places[0]]
		f.group = g
		for _, place := range g.places[1:] {
			f.Sides, files[place] = append(f.Sides, files[place]), nil
		}
	}
	return slices.DeleteFunc(files, func(f *File) bool { return f == nil })
}

func pathsOf(files []*File) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}

// Ungroup returns the files, each followed by its Sides.
func Ungroup(files ...*File) (all []*File) {
	for _, f := range files {
		all = append(append(all, f), f.Sides...)
	}
	return all
}

// nameOf is what messages call a source whose first file has the given name: that, or the folder that the source is.
func (g *group) nameOf(first string) string {
	if g != nil && strings.Contains(g.format.Bundle.Main, "/") {
		return g.source
	}
	return first
}

// describeMissing says which parts a source lacks, or is "".
func describeMissing(format *feature.Format, parts []string) string {
	missing := format.Bundle.Missing(parts)
	if len(missing) == 0 {
		return ""
	}
	for i, part := range missing {
		missing[i] = path.Base(part)
	}
	return fmt.Sprintf("the %s lacks its %s", format.Name, strings.Join(missing[:min(len(missing), 5)], " and "))
}
