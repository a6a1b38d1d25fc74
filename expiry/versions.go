package expiry

import (
	"context"
	"errors"
	"io/fs"

	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// versionFile is a metadata file in the table's metadata folder that the table does not keep.
type versionFile struct {
	lake.Object
	number int
	// owner is uuid.Nil if the file does not say.
	owner uuid.UUID
}

// keptVersions are the metadata files that the table still logs after the expiry.
func keptVersions(tbl *lake.Table, commits bool) []string {
	logged := loggedVersions(tbl)
	if !commits {
		return logged
	}
	limit := max(1, tbl.Metadata().Properties().GetInt(table.MetadataPreviousVersionsMaxKey, table.MetadataPreviousVersionsMaxDefault))
	return logged[max(0, len(logged)-limit):]
}

func (s *survey) listVersions(ctx context.Context) (versions []versionFile, err error) {
	folder := s.table.MetadataFolder()
	for object, err := range s.table.Storage().List(ctx, folder) {
		if err != nil {
			return nil, err
		}
		number, ok := lake.MetadataNumber(object.Path)
		if ok && !object.Link && !s.live.has(object.Path) && s.live.folder(parent(object.Path)) == s.live.folder(folder) {
			versions = append(versions, versionFile{Object: object, number: number})
		}
	}
	err = lake.InParallel(ctx, versions, func(ctx context.Context, i int, version versionFile) (err error) {
		if versions[i].owner, err = lake.MetadataOwner(ctx, s.table.Storage(), version.Path); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return versions, err
}

// deadVersions picks the table's own versions that left the log or lost a race
// to commit. One with a higher number than the table will have may be about to land.
func deadVersions(tbl *lake.Table, versions []versionFile, commits bool) (dead []job.TableFile) {
	current, numbered := lake.MetadataNumber(tbl.MetadataLocation())
	if commits {
		current++
	}
	for _, version := range versions {
		if numbered && version.number <= current && version.owner == tbl.Metadata().TableUUID() {
			dead = append(dead, job.TableFile{Kind: job.MetadataFile, Path: version.Path, Size: version.Size})
		}
	}
	return dead
}
