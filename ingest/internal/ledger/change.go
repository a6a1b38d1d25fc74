package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// change is what one commit does to the rows of one kind.
type change struct {
	kind string
	// add may be nil, and may be called again.
	add func(emit func(record) error) error
	// drop, if set, picks rows to remove by all but their data.
	drop func(record) bool
	// dropDamaged also removes the files of quarantined features that cannot be read.
	dropDamaged bool
}

// commit applies a change, and merges small files on the way.
func (c *companion) commit(ctx context.Context, ch change) error {
	return c.withFiles(ctx, ch.kind, func(files []*manifest.File) error {
		t := c.dataset.Table
		replaced, lost, err := c.toReplace(ctx, files, ch)
		if err != nil || len(replaced)+len(lost) == 0 && ch.add == nil {
			return err
		}
		written, err := c.dataset.WriteInOrder(ctx, func(add func(parquetrow.Row) error) error {
			emit := c.emitter(add)
			err := c.scanFiles(ctx, replaced, true, func(r record) error {
				if r.kind == ch.kind && ch.drop != nil && ch.drop(r) {
					return nil
				}
				return emit(r)
			})
			if err != nil || ch.add == nil {
				return err
			}
			return ch.add(emit)
		})
		if err != nil {
			return err
		}
		operation := tablemeta.OpAppend
		if replaced = append(replaced, lost...); len(replaced) > 0 {
			operation = tablemeta.OpOverwrite
		}
		landed, err := t.Commit(ctx, lake.Change{Operation: operation, Add: written, Remove: replaced})
		if errors.Is(err, catalog.ErrUnknownOutcome) {
			// The caller's own commit has not begun, and its outcome is known.
			return fault.Errorf(fault.Transient, "%s", err.Error())
		} else if err != nil {
			t.Discard(ctx, written)
			return err
		}
		c.snapshots = len(landed.Metadata().Snapshots())
		return c.use(landed)
	})
}

func (c *companion) emitter(add func(parquetrow.Row) error) func(record) error {
	b, leaves, now := c.dataset.NewBuilder(), c.dataset.Leaves, time.Now()
	return func(r record) error {
		b.SetBytes(leaves[0], []byte(r.kind))
		b.SetBytes(leaves[1], r.id)
		b.SetInt(leaves[2], r.offset)
		b.SetInt(leaves[3], cmp.Or(r.written, now).UnixMicro())
		b.SetBytes(leaves[4], r.index)
		b.SetBytes(leaves[5], r.data)
		row, err := b.AppendTo(nil)
		if err != nil {
			return err
		}
		return add(row)
	}
}

// A file is merged if it is under smallFile more than the smaller ones together. So sizes
// double from file to file, and a row is written again only a few times. Full files stay.
const (
	smallFile = 128 << 10
	fullFile  = 32 << 20
)

// toReplace picks the files that have rows to drop or are due to merge, and those that are lost to damage.
func (c *companion) toReplace(ctx context.Context, files []*manifest.File, ch change) (picked, lost []*manifest.File, err error) {
	slices.SortFunc(files, func(a, b *manifest.File) int { return cmp.Compare(a.Size, b.Size) })
	var merged int64
	for _, file := range files {
		pick := ch.add != nil && file.Size < min(merged+smallFile, fullFile)
		if !pick && ch.drop != nil || ch.dropDamaged {
			err = c.scanFiles(ctx, []*manifest.File{file}, ch.dropDamaged, func(r record) error {
				pick = pick || r.kind == ch.kind && ch.drop(r)
				return nil
			})
		}
		switch {
		case ch.dropDamaged && IsQuarantineDamage(err):
			lost = append(lost, file)
		case err != nil:
			return nil, nil, err
		case pick:
			picked, merged = append(picked, file), merged+file.Size
		}
	}
	return picked, lost, nil
}
