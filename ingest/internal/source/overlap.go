package source

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lazy"
	"github.com/geoberg/geoberg/internal/pathname"
)

var (
	// metadataName matches what shows a folder named metadata to be an Iceberg table's.
	metadataName = lazy.Regexp(`/metadata/(?:(?:v\d+|\d+-[0-9a-f-]{36})(?:\.\w+)?\.metadata\.json|\.?snap-\d[^/]*\.avro|[^/]*-m\d+\.avro)[^/]*$`)
	// tableFileName matches the kinds of file of which tables are made.
	tableFileName = lazy.Regexp(`\.(?:parquet|avro|orc|puffin|stats|metadata\.json)$`)
	// writtenName matches the UUID that engines put in the name of a table's file.
	writtenName = lazy.Regexp(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}[^/]*$`)
)

// catalogPatience is how long a silent table holds up the drops that are not named like its files.
const catalogPatience = 2 * time.Second

// checkNoTables refuses a drop folder or archive that overlaps a table, in any catalog. Ingest
// would move the table's files away, and the table's orphan removal would delete the drops.
func (s *Set) checkNoTables(ctx context.Context, files []*File) error {
	if len(files) == 0 {
		return nil
	}
	drop := pathname.Real(s.drop())
	for _, f := range files {
		if at := metadataName().FindStringIndex(f.Path); at != nil {
			return overlapError("drop folder", s.drop(), f.Path[:at[0]])
		}
	}
	if table := s.tableAround(ctx, drop); table != "" {
		return overlapError("drop folder", s.drop(), table)
	}
	if archive := s.archive(); archive.outside {
		if table := s.tableAround(ctx, pathname.Real(archive.path)); table != "" {
			return overlapError("archive", archive.path, table)
		}
	}
	if slices.ContainsFunc(files, func(f *File) bool { return tableFileName().MatchString(f.Path) }) {
		return s.checkCatalog(ctx, drop, files)
	}
	return nil
}

func overlapError(role, folder, table string) error {
	return fault.Errorf(fault.Usage, "the %s %s overlaps the Iceberg table at %s, so nothing was loaded or moved; give it a folder of its own", role, folder, table)
}

// tableAround returns the location of a table that holds a folder, or "". What cannot be listed is passed over.
func (s *Set) tableAround(ctx context.Context, folder string) string {
	store, err := s.Storage(ctx, folder)
	for ; err == nil && folder != "" && !strings.HasSuffix(folder, "/"); folder = strings.TrimSuffix(folder, "/"+path.Base(folder)) {
		const enough = 20
		seen := 0
		for object, err := range store.List(ctx, folder+"/metadata/") {
			if seen++; err != nil || seen > enough {
				break
			}
			if metadataName().FindString(object.Path) == strings.TrimPrefix(object.Path, folder) {
				return folder
			}
		}
	}
	return ""
}

// checkCatalog finds the tables that keep files away from their location. It loads every table, so it runs only on suspicion.
func (s *Set) checkCatalog(ctx context.Context, drop string, files []*File) error {
	asking, mayBeTheirs := ctx, slices.ContainsFunc(files, func(f *File) bool { return writtenName().MatchString(f.Path) })
	if !mayBeTheirs {
		var cancel func()
		asking, cancel = context.WithTimeout(ctx, catalogPatience)
		defer cancel()
	}
	folders, err := s.TableFolders(asking)
	for _, folder := range folders {
		if resolved := pathname.Real(folder); pathname.Holds(drop, resolved) || pathname.Holds(resolved, drop) {
			return overlapError("drop folder", s.drop(), folder)
		}
	}
	if asking.Err() != nil {
		return ctx.Err()
	}
	return err
}
