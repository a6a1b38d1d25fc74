// Package source finds the files of an ingest, unpacks them into contents of some format,
// and clears a drop folder afterwards. It knows nothing of tables or features.
//
// A file goes through List, Open, Archive and Close.
package source

import (
	"context"
	"sync"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/storage"
)

// Set is the sources that the options of one ingest name: paths, or else a drop folder.
type Set struct {
	Env     job.Env
	Options job.IngestOptions
	Formats feature.Formats
	// Storage reaches a location.
	Storage func(ctx context.Context, location string) (storage.Storage, error)
	// TableFolders returns where the catalog's tables keep their files, which a drop folder must not overlap.
	TableFolders func(context.Context) ([]string, error)
	// Report is told of each entry that List leaves out, and why.
	Report func(job.SourceResult)
	// Unhashed spares a reader that keeps no ledger the pass over each content. Its Hash then means nothing.
	Unhashed bool

	// refused counts the entries that were reported as refused.
	refused int
	// listedWhole has the prefixes that were named, whose side files need no looking for.
	listedWhole []string
	// largeWindow lets one zstd stream at a time take much memory.
	largeWindow sync.Mutex
	archiveErr  error
}

// IsDrop reports whether the sources lie in a drop folder.
func (s *Set) IsDrop() bool { return len(s.Options.Sources) == 0 && !s.Options.FromQuarantine }

// List returns the files in the order in which they must load.
func (s *Set) List(ctx context.Context) ([]*File, error) {
	if s.IsDrop() {
		return s.listDrops(ctx)
	}
	return s.listNamed(ctx)
}

func (s *Set) record(result job.SourceResult) {
	if result.Status == job.Refused {
		s.refused++
	}
	s.Report(result)
}
