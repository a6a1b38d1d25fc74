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
func (u *unwrapper) pickMember(from int) error {
	members := u.file.Contents[from:]
	var layers []*Content
	for _, c := range members {
		if len(members) > 1 && !c.picked && c.Format.IsLayer != nil && c.Format.IsLayer(c.Data) {
			layers = append(layers, c)
		}
	}
	if len(layers) < 2 {
		return nil
	}
	chosen, err := feature.Choose(layerNames(layers), u.set.Options.Layer)
	if err != nil {
		return err
	}
	layers[chosen].picked, u.file.hasOtherLayers = true, true
	others := map[*Content]bool{}
	for _, c := range layers {
		others[c] = !c.picked
	}
	u.file.Contents = slices.DeleteFunc(u.file.Contents, func(c *Content) bool { return others[c] })
	return nil
}

// layerNames calls members by their bare names, or by their paths if two have the same, or else with their extensions too.
func layerNames(members []*Content) []string {
	var whole, paths, names []string
	for _, c := range members {
		stem := strings.TrimSuffix(c.member(), path.Ext(c.member()))
		whole, paths, names = append(whole, c.member()), append(paths, stem), append(names, path.Base(stem))
	}
	for _, short := range [][]string{names, paths} {
		if len(slices.Compact(slices.Sorted(slices.Values(short)))) == len(short) {
			return short
		}
	}
	return whole
}

// Layer returns what is left of the wanted layer for the content's format to pick: nothing, if that has picked the content.
func (c *Content) Layer(wanted string) string {
	if c.picked {
		return ""
	}
	return wanted
}

// hashLayers makes each layer of a source a content of its own to the ledger.
func (s *Set) hashLayers(ctx context.Context, f *File) error {
	for _, c := range f.Contents {
		wanted := c.Layer(s.Options.Layer)
		if wanted == "" || c.Format.Layer == nil {
			continue
		}
		name, err := c.Format.Layer(ctx, &feature.Source{
			Name: c.Name, Bytes: c.Bytes(), Path: c.Path, Sides: c.sides, Memory: s.Env.Memory, SpillDir: s.Env.SpillDir, Layer: wanted})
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
