package source

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/feature"
)

// pickMember keeps one of the contents from an index on that are the layers of an archive.
func (u *unwrapper) pickMember(ctx context.Context, from int) error {
	members := u.file.Contents[from:]
	twins := u.set.twins(ctx, members)
	var layers []*Content
	for _, c := range members {
		if len(members) > 1 && !c.picked && (twins[c] || c.Format.IsLayer != nil && c.Format.IsLayer(c.Data)) {
			layers = append(layers, c)
		}
	}
	if len(layers) < 2 {
		return nil
	}
	names, wanted, inner := layerNames(layers), u.set.Options.Layer, ""
	if member, layer, _ := strings.Cut(wanted, ":"); feature.IndexOfName(names, wanted) < 0 && feature.IndexOfName(names, member) >= 0 {
		wanted, inner = member, layer
	}
	chosen, err := feature.Choose(names, wanted)
	if err != nil {
		return err
	}
	layers[chosen].picked, layers[chosen].innerLayer, u.file.hasOtherLayers = true, inner, true
	others := map[*Content]bool{}
	for _, c := range layers {
		others[c] = !c.picked
	}
	u.file.Contents = slices.DeleteFunc(u.file.Contents, func(c *Content) bool { return others[c] })
	return nil
}

// layerNames calls members by the shortest of these that differ: their names or their paths, without or else with extensions.
func layerNames(members []*Content) []string {
	var whole, files, paths, names []string
	for _, c := range members {
		whole, files = append(whole, c.member()), append(files, path.Base(c.member()))
		paths, names = append(paths, c.stem()), append(names, path.Base(c.stem()))
	}
	for _, short := range [][]string{names, files, paths} {
		if len(slices.Compact(slices.Sorted(slices.Values(short)))) == len(short) {
			return short
		}
	}
	return whole
}

func (c *Content) stem() string { return strings.TrimSuffix(c.member(), path.Ext(c.member())) }

// Layer returns what is left of the wanted layer for the content's format to pick, as it may have picked the content.
func (c *Content) Layer(wanted string) string {
	if c.picked {
		return c.innerLayer
	}
	return wanted
}

// sourceOf is for a look at a content, before its scan.
func (s *Set) sourceOf(c *Content, layer string) *feature.Source {
	return &feature.Source{Name: c.Name, Bytes: c.Bytes(), Path: c.Path, Sides: c.sides, Memory: s.Env.Memory, SpillDir: s.Env.SpillDir,
		Layer: layer, GeometryColumn: s.Options.GeometryColumn, XColumn: s.Options.XColumn, YColumn: s.Options.YColumn}
}

// hashLayers makes each layer of a source a content of its own to the ledger.
func (s *Set) hashLayers(ctx context.Context, f *File) error {
	for _, c := range f.Contents {
		wanted := c.Layer(s.Options.Layer)
		if wanted == "" || c.Format.Layer == nil {
			continue
		}
		name, err := c.Format.Layer(ctx, s.sourceOf(c, wanted))
		switch refusal, refused := errors.AsType[*feature.Refusal](err); {
		case refused && (refusal.NoGeometry || refusal.Foreign):
			// The scan says so again, and it may be passed over.
		case refused && !refusal.Postponed:
			return c.refuse(refusal.Error(), refusal.Unfinished)
		case err != nil:
			return explainEOF(err)
		case name != "":
			c.Hash, f.hasOtherLayers = c.Hash.with(name), true
		}
	}
	return nil
}
