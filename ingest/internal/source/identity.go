package source

import (
	"io"

	"github.com/geoberg/geoberg/internal/feature"
)

// At returns the hash by which the ledger knows some data of a format under a name.
func (h Hash) At(format *feature.Format, name string, data *io.SectionReader) Hash {
	if format.FromPath != nil {
		if added := format.FromPath(name, data); added != "" {
			return h.with(added)
		}
	}
	return h
}

// Sides has the parts that are read beside Data.
func (c *Content) Sides() map[string]*io.SectionReader { return c.sides }

// Start returns the content as it was when it had a size and a hash. It lasts as long as the content.
func (c *Content) Start(size int64, hash Hash) *Content {
	if hash == c.Hash {
		return c
	}
	return &Content{Name: c.Name, Format: c.Format, Hash: hash, Data: io.NewSectionReader(c.Data, 0, size), sides: c.sides}
}
