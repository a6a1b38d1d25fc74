package ledger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
)

// The kinds of row. geoberg gives each kind files of its own, so that a load reads only links.
const (
	linkKind       = "ledger"
	quarantineKind = "quarantine"
	anyKind        = ""
)

// record is a row of the companion. Its bytes are valid only during a visit.
type record struct {
	kind string
	id   []byte
	// offset places a part of a quarantine.
	offset      int64
	written     time.Time
	index, data []byte
	// file is where the row was read.
	file *manifest.File
}

var companionSchema = iceberg.NewSchema(0,
	iceberg.NestedField{ID: 1, Name: "kind", Type: iceberg.PrimitiveTypes.String, Required: true},
	iceberg.NestedField{ID: 2, Name: "id", Type: iceberg.PrimitiveTypes.Binary, Required: true},
	iceberg.NestedField{ID: 3, Name: "part_offset", Type: iceberg.PrimitiveTypes.Int64, Required: true},
	iceberg.NestedField{ID: 4, Name: "written", Type: iceberg.PrimitiveTypes.TimestampTz, Required: true},
	iceberg.NestedField{ID: 5, Name: "summary", Type: iceberg.PrimitiveTypes.Binary, Required: true},
	iceberg.NestedField{ID: 6, Name: "content", Type: iceberg.PrimitiveTypes.Binary, Required: true},
)

func companionProperties(owner *lake.Table) iceberg.Properties {
	return iceberg.Properties{
		"comment":        fmt.Sprintf("geoberg's ledger and quarantine for %s (UUID %s). Drop it only with that table.", owner.Name(), owner.Metadata().TableUUID()),
		"format-version": "2",
		"write.metadata.delete-after-commit.enabled": "true",
		"write.metadata.previous-versions-max":       "2",
		"write.metadata.metrics.default":             "none",
		"write.metadata.metrics.column.kind":         "full",
		"write.target-file-size-bytes":               strconv.Itoa(fullFile),
		"commit.manifest.min-count-to-merge":         "2",
	}
}

// companion reads and changes the rows of a companion table.
type companion struct {
	env   job.Env
	owner *lake.Table
	// name is empty while the head names no companion.
	name    string
	dataset *datafile.Dataset
	// snapshots is their count after the last commit of this process.
	snapshots int
}

// load reads the companion's current version, which is never older than the head.
func (c *companion) load(ctx context.Context) error {
	if c.name == "" {
		return c.create(ctx)
	}
	switch t, err := c.owner.LoadCompanion(ctx, c.name); {
	case errors.Is(err, catalog.ErrNoTable):
		return damaged(c.owner, "the catalog lacks the table %s", c.name)
	case isDamage(err):
		return damaged(c.owner, "%w", err)
	case err != nil:
		return err
	default:
		return c.use(t)
	}
}

// create makes a companion for a head that names none. One may exist: of a commit that has not
// landed, or of a head that was removed. If that one is damaged, the next name is tried.
func (c *companion) create(ctx context.Context) (err error) {
	for generation := 1; generation <= maxAttempts; generation++ {
		var t *lake.Table
		t, err = c.owner.CreateCompanion(ctx, c.owner.CompanionName(generation), companionSchema, companionProperties(c.owner))
		if err == nil {
			err = c.use(t)
		}
		if err == nil {
			err = c.scan(ctx, anyKind, true, func(record) error { return nil })
		}
		if !isDamage(err) {
			break
		}
	}
	if err != nil && fault.ClassOf(err) == fault.Failed {
		return fmt.Errorf("%w; the ledger and the quarantine of %s need a table of their own, so let geoberg create tables in that namespace", err, c.owner.Name())
	}
	return err
}

func (c *companion) use(t *lake.Table) error {
	dataset, err := datafile.DescribePlain(t)
	if err != nil {
		return err
	}
	for i, field := range companionSchema.Fields() {
		if i >= len(dataset.Leaves) || dataset.Leaves[i].Name != field.Name || !dataset.Leaves[i].Type.Equals(field.Type) {
			return damaged(c.owner, "the columns of the table %s have changed", t.Name())
		}
	}
	c.name, c.dataset = t.Name(), dataset
	return nil
}

const maxAttempts = 20

// kindOf returns the kind of all rows of a file. Another engine's compaction may have mixed them.
func (c *companion) kindOf(f *manifest.File) string {
	if kinds := f.Columns.Of(c.dataset.Leaves[0].ID); bytes.Equal(kinds.Lower, kinds.Upper) {
		return string(kinds.Lower)
	}
	return anyKind
}

func mayBe(kind, other string) bool { return kind == other || kind == anyKind || other == anyKind }

// withFiles calls do with the files that may hold a kind of row, and again if another writer replaces them meanwhile.
func (c *companion) withFiles(ctx context.Context, kind string, do func([]*manifest.File) error) error {
	if c.dataset == nil {
		if err := c.load(ctx); err != nil {
			return err
		}
	}
	for attempt := 1; ; attempt++ {
		before := c.dataset.Table
		files, err := before.Files(ctx)
		if err == nil {
			err = do(slices.DeleteFunc(files, func(f *manifest.File) bool { return !mayBe(kind, c.kindOf(f)) }))
		}
		missing := errors.Is(err, fs.ErrNotExist)
		if !missing && !errors.Is(err, lake.ErrConflict) || attempt == maxAttempts {
			return c.withRemedy(err)
		}
		if err := c.load(ctx); err != nil {
			return err
		}
		if missing && c.dataset.Table.MetadataLocation() == before.MetadataLocation() {
			return c.withRemedy(err)
		}
	}
}

// scan visits the rows of a kind, one at a time and in no order. It may visit a row twice.
func (c *companion) scan(ctx context.Context, kind string, withData bool, visit func(record) error) error {
	return c.withFiles(ctx, kind, func(files []*manifest.File) error {
		return c.scanFiles(ctx, files, withData, func(r record) error {
			if !mayBe(kind, r.kind) {
				return nil
			}
			return visit(r)
		})
	})
}

// scanFiles reports a damaged file of quarantined features only after it has read the others.
func (c *companion) scanFiles(ctx context.Context, files []*manifest.File, withData bool, visit func(record) error) error {
	leaves := c.dataset.Leaves
	options := datafile.ScanOptions{Budget: c.env.Budget().Part(4)}
	if !withData {
		options.Only = leaves[:5]
	}
	var mu sync.Mutex
	var damage error
	options.OnFileError = func(f *manifest.File, err error) error {
		if !isDamage(err) || c.kindOf(f) != quarantineKind {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		damage = quarantineDamage{err}
		return nil
	}
	_, err := c.dataset.Scan(ctx, files, options, func(_ int, b *datafile.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for _, row := range b.Rows {
			r := record{file: b.File}
			kind, _ := leaves[0].Bytes(row)
			written, _ := leaves[3].Int(row)
			r.kind, r.written = string(kind), time.UnixMicro(written)
			r.id, _ = leaves[1].Bytes(row)
			r.offset, _ = leaves[2].Int(row)
			r.index, _ = leaves[4].Bytes(row)
			r.data, _ = leaves[5].Bytes(row)
			if err := visit(r); err != nil {
				return err
			}
		}
		return nil
	})
	return cmp.Or(err, damage)
}
