package deletion

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/geoberg/geoberg/internal/amend"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// memoryPerRow gives the positions of rows, with their copies, a quarter of the job's memory.
const memoryPerRow = 4 * 24

// change is a commit in the making.
type change struct {
	lake.Change
	rows int64
}

// findRows visits the live matches of some files, for as many files at a time as there is memory for if all their rows match.
// An erase also visits the files that have none, since their matches are deleted rows.
func (d *deletion) findRows(ctx context.Context, files []*manifest.File, visit func(amend.Positions) error) error {
	for len(files) > 0 {
		count, room := 0, d.env.Memory/memoryPerRow
		for ; count < len(files) && (count == 0 || files[count].Rows <= room); count++ {
			room -= files[count].Rows
		}
		search := amend.Deletion{
			Dataset: d.dataset,
			Scan:    datafile.ScanOptions{Only: d.condition.Leaves(), Where: d.condition.Filter, Budget: d.scanBudget()},
		}
		doomed, err := search.Search(ctx, files[:count])
		if err != nil {
			return err
		}
		for _, file := range files[:count] {
			if doomed[file] == nil && d.opts.Erase {
				doomed[file] = nil
			}
		}
		files = files[count:]
		if err := visit(doomed); err != nil {
			return err
		}
	}
	return nil
}

func (d *deletion) countRows(ctx context.Context, files []*manifest.File) (rows int64, err error) {
	err = d.findRows(ctx, files, func(doomed amend.Positions) error { rows += doomed.Rows(); return nil })
	return rows, err
}

// stage writes what takes some rows out of their files: copies without them for an erase and on format 1, and otherwise deletes.
func (d *deletion) stage(ctx context.Context, c *change, doomed amend.Positions) error {
	c.rows += doomed.Rows()
	if !d.opts.Erase && d.dataset.Table.Metadata().Version() > 1 {
		return amend.StageDeletes(ctx, d.dataset, &c.Change, doomed)
	}
	for file, positions := range doomed {
		slices.Sort(positions)
		if c.Remove = append(c.Remove, file); int64(len(positions)) == file.Rows {
			delete(doomed, file)
		}
	}
	if len(doomed) == 0 {
		return nil
	}
	written, err := d.dataset.RewriteWithout(ctx, doomed, datafile.WriteOptions{Budget: d.env.Budget(), Progress: d.env.ReportRows})
	c.Add = append(c.Add, written...)
	return err
}

// commit adds to a change the removal of the matching rows of some files. Rows that
// another writer adds meanwhile come after it, and those that it moves are a conflict.
func (d *deletion) commit(ctx context.Context, c *change, files []*manifest.File) (err error) {
	tbl := d.dataset.Table
	defer func() {
		if err != nil && !errors.Is(err, catalog.ErrUnknownOutcome) {
			tbl.Discard(ctx, c.Add)
		}
	}()
	err = d.findRows(ctx, files, func(doomed amend.Positions) error { return d.stage(ctx, c, doomed) })
	if err != nil || c.rows == 0 && !c.Scrub {
		return err
	}
	if c.Operation = tablemeta.OpDelete; slices.ContainsFunc(c.Add, (*manifest.File).IsData) {
		c.Operation = tablemeta.OpOverwrite
	}
	// An erase gives up its earlier commits, so each states the rows of them all.
	c.Summary = map[string]string{lake.JobKey: string(job.Delete), lake.RemovedKey: strconv.FormatInt(d.result.Deleted+c.rows, 10)}
	committed, err := tbl.Commit(ctx, c.Change)
	if err != nil {
		return err
	}
	d.dataset = d.dataset.At(committed)
	d.result.Deleted += c.rows
	d.result.Commits++
	return nil
}
