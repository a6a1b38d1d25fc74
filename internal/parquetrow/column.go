package parquetrow

import (
	"errors"

	"github.com/geoberg/geoberg/internal/scratch"
)

// columnReader gives one column chunk in the table's levels and type, a few rows at a time.
type columnReader struct {
	leaf   *Leaf
	source leafSource
	// blank is set for a leaf that is null in every row, with all its parents.
	blank bool
	pages pageReader
	// remaining counts the levels that the chunk has yet to give.
	remaining int64

	// These are read and not yet used. values are PLAIN, and lie in the current page or in store.
	reps, defs, values []byte
	store              []byte
	// level says how far the rows have used reps and defs.
	level int
	// spans are those of the rows in the making.
	spans []span
}

func (c *columnReader) open(view *prefetched, group int, leaf *Leaf, source leafSource) error {
	c.leaf, c.source, c.blank = leaf, source, source.column < 0 && source.constant == nil && source.defs[0] == 0
	c.reps, c.defs, c.values, c.level = c.reps[:0], c.defs[:0], nil, 0
	if source.column < 0 {
		return nil
	}
	c.remaining = view.meta.RowGroups[group].Columns[source.column].MetaData.NumValues
	return c.pages.open(view, group, source.column)
}

func (c *columnReader) close() {
	c.pages.close()
	c.values, c.store = nil, scratch.Recycle(c.store)
}

// fill drops the levels that the rows have used, and reads until n whole rows are at hand.
func (c *columnReader) fill(n int) error {
	c.reps, c.defs, c.level = dropFront(c.reps, c.level), dropFront(c.defs, c.level), 0
	if c.source.column < 0 {
		clear(extend(&c.reps, n))
		fill(extend(&c.defs, n), c.source.defs[0])
		c.appendConstants(0)
		return nil
	}
	for {
		starts, wanted := len(c.defs), n
		if c.leaf.Repeated {
			// A repeated leaf's row ends only where the next begins.
			starts, wanted = count(c.reps, 0), n+1
		}
		if len(c.reps) > 0 && c.reps[0] != 0 {
			return errors.New("it starts in the middle of a row")
		}
		if starts >= wanted || starts == n && c.remaining == 0 {
			return nil
		}
		if c.remaining == 0 {
			return errShortColumn
		}
		levels := wanted - starts
		if c.leaf.Repeated {
			levels = max(levels*((len(c.defs)+starts)/max(starts, 1)+1), len(c.defs)/4)
		}
		if err := c.read(int(min(int64(levels), c.remaining))); err != nil {
			return err
		}
	}
}

// checkEnd is for when the n rows at hand are the row group's last.
func (c *columnReader) checkEnd(n int) error {
	if !c.source.missing && (c.remaining > 0 || c.pages.left > 0 || count(c.reps, 0) > n) {
		return errors.New("it has more rows than its row group")
	}
	return nil
}

func dropFront[T any](s []T, n int) []T { return s[:copy(s, s[n:])] }

// read takes up to n levels and their values.
func (c *columnReader) read(n int) error {
	c.keepValues()
	first := len(c.defs)
	n, values, err := c.pages.read(extend(&c.reps, n), extend(&c.defs, n))
	if err != nil {
		return err
	}
	c.reps, c.defs, c.remaining = c.reps[:first+n], c.defs[:first+n], c.remaining-int64(n)
	if err := c.translateLevels(first); err != nil {
		return err
	}
	switch convert := c.source.convert; {
	case c.source.missing:
		c.appendConstants(first)
		return nil
	case convert != nil:
		for len(values) > 0 {
			var value []byte
			value, values = cutPlain(values, c.pages.width)
			if c.store, err = convert(c.store, value); err != nil {
				return err
			}
		}
	case len(c.values) == 0:
		c.values = values
		return nil
	default:
		c.store = append(c.store, values...)
	}
	c.values = c.store
	return nil
}

// keepValues moves the unused values to the start of store, as the next read may replace their page.
func (c *columnReader) keepValues() {
	c.store = append(c.store[:0], c.values...)
	c.values = c.store
}

// translateLevels turns the file's levels, from first on, into the table's.
func (c *columnReader) translateLevels(first int) error {
	if c.source.missing {
		// The sibling may repeat further down, where this leaf does not.
		kept := first
		for i, rep := range c.reps[first:] {
			if rep <= c.source.maxRep {
				c.reps[kept], c.defs[kept] = rep, c.defs[first+i]
				kept++
			}
		}
		c.reps, c.defs = c.reps[:kept], c.defs[:kept]
	}
	same := true
	for def, translated := range c.source.defs {
		same = same && def == int(translated)
	}
	if same {
		return nil
	}
	defs := c.defs[first:]
	for i, def := range defs {
		defs[i] = c.source.defs[def]
	}
	if count(defs, unset) > 0 {
		return errors.New("a required value is null")
	}
	return nil
}

func (c *columnReader) appendConstants(firstLevel int) {
	if c.source.constant == nil {
		return
	}
	c.keepValues()
	for range count(c.defs[firstLevel:], c.leaf.maxDef) {
		if c.leaf.physical.width > 0 {
			c.store = append(c.store, c.source.constant...)
		} else {
			c.store = AppendByteArray(c.store, c.source.constant)
		}
	}
	c.values = c.store
}
