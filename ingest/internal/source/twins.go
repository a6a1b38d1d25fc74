package source

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/geoberg/geoberg/internal/feature"
)

// twins finds the members that have features under one name in different formats. They are
// most likely the same features, which would be in the table twice if all were loaded.
func (s *Set) twins(ctx context.Context, members []*Content) map[*Content]bool {
	named, twins := map[string][]*Content{}, map[*Content]bool{}
	for _, c := range members {
		named[path.Base(c.stem())] = append(named[path.Base(c.stem())], c)
	}
	for _, alike := range named {
		if differInFormat(alike) {
			alike = slices.DeleteFunc(alike, func(c *Content) bool { return !s.mayHaveFeatures(ctx, c) })
		}
		if differInFormat(alike) {
			for _, c := range alike {
				twins[c] = true
			}
		}
	}
	return twins
}

func differInFormat(contents []*Content) bool {
	return slices.ContainsFunc(contents, func(c *Content) bool { return c.Format != contents[0].Format })
}

// mayHaveFeatures is false of a readme, metadata or a table without geometry. It starts no other program to find out.
func (s *Set) mayHaveFeatures(ctx context.Context, c *Content) bool {
	if c.Format.ProgramShare > 0 {
		return true
	}
	_, err := c.Format.NewScanner(1).Scan(ctx, s.sourceOf(c, ""), func(int) feature.Chunk { return &probe{} })
	refusal, refused := errors.AsType[*feature.Refusal](err)
	return !refused || !refusal.Foreign && !refusal.NoGeometry
}

// probe is a chunk that ends the scan if it has a good feature.
type probe struct{ found bool }

func (p *probe) Add(f *feature.Feature) { p.found = p.found || f.Problem == "" }
func (*probe) Deliver() error           { return nil }

func (p *probe) Accept(_, _ int64) error {
	if p.found {
		return errors.New("it has features")
	}
	return nil
}
