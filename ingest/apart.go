package ingest

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/pathname"
)

var (
	// metadataName matches what shows a folder named metadata to be an Iceberg table's.
	metadataName = regexp.MustCompile(`/metadata/(?:(?:v\d+|\d+-[0-9a-f-]{36})(?:\.\w+)?\.metadata\.json|\.?snap-\d[^/]*\.avro|[^/]*-m\d+\.avro)[^/]*$`)
	// tableFileName matches the kinds of file of which tables are made.
	tableFileName = regexp.MustCompile(`\.(?:parquet|avro|orc|puffin|stats|metadata\.json)$`)
)

// checkNoTables refuses a drop folder or archive that overlaps a table, in any catalog. Ingest
// would move the table's files away, and the table's orphan removal would delete the drops.
func (r *run) checkNoTables(ctx context.Context, files []*file) error {
	if len(files) == 0 {
		return nil
	}
	drop := pathname.Real(r.drop())
	for _, f := range files {
		if at := metadataName.FindStringIndex(f.path); at != nil {
			return overlapError("drop folder", r.drop(), f.path[:at[0]])
		}
	}
	if table := r.tableAround(ctx, drop); table != "" {
		return overlapError("drop folder", r.drop(), table)
	}
	if archive := r.archive(); archive.outside {
		if table := r.tableAround(ctx, pathname.Real(archive.path)); table != "" {
			return overlapError("archive", archive.path, table)
		}
	}
	if slices.ContainsFunc(files, func(f *file) bool { return tableFileName.MatchString(f.path) }) {
		return r.checkCatalog(ctx, drop)
	}
	return nil
}

func overlapError(role, folder, table string) error {
	return fault.Errorf(fault.Usage, "the %s %s overlaps the Iceberg table at %s, so nothing was loaded or moved; give it a folder of its own", role, folder, table)
}

// tableAround returns the location of a table that holds a folder, or "". What cannot be listed is passed over.
func (r *run) tableAround(ctx context.Context, folder string) string {
	store, err := r.catalog.Storage(ctx, folder)
	for ; err == nil && folder != "" && !strings.HasSuffix(folder, "/"); folder = strings.TrimSuffix(folder, "/"+path.Base(folder)) {
		const enough = 20
		seen := 0
		for object, err := range store.List(ctx, folder+"/metadata/") {
			if seen++; err != nil || seen > enough {
				break
			}
			if metadataName.FindString(object.Path) == strings.TrimPrefix(object.Path, folder) {
				return folder
			}
		}
	}
	return ""
}

// checkCatalog finds the tables that keep files away from their location. It loads every table, so it runs only on suspicion.
func (r *run) checkCatalog(ctx context.Context, drop string) error {
	names, err := r.catalog.List(ctx)
	if err != nil {
		return ifPassing(err)
	}
	return parallel.IO(ctx, names, func(ctx context.Context, _ int, name string) error {
		table, err := r.catalog.Load(ctx, name)
		if err != nil {
			return ifPassing(err)
		}
		for _, folder := range []string{table.DataFolder(), table.MetadataFolder()} {
			if resolved := pathname.Real(folder); pathname.Holds(drop, resolved) || pathname.Holds(resolved, drop) {
				return overlapError("drop folder", r.drop(), folder)
			}
		}
		return nil
	})
}

// ifPassing keeps only the errors that a later run may not meet, so that one forbidden table does not block the drops for good.
func ifPassing(err error) error {
	if class := fault.ClassOf(err); class == fault.Transient || class == fault.Interrupted {
		return err
	}
	return nil
}
