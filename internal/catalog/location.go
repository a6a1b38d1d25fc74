package catalog

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// A table keeps its folder when it is renamed or dropped, so a later table of its old name needs another.

func besideUsed(location string) string {
	return strings.TrimRight(location, "/") + "-" + uuid.NewString()[:8]
}

// metadataNames lists the metadata files in a table's usual place for them. It finds none where listing is forbidden.
func metadataNames(ctx context.Context, store storage.Storage, location string) ([]string, error) {
	names, err := store.Names(ctx, pathname.Join(location, "metadata"), "")
	if storage.IsForbidden(err) {
		return nil, nil
	}
	return slices.DeleteFunc(names, func(name string) bool { _, ok := MetadataNumber(name); return !ok }), err
}

// unusedLocation returns location, or a new one beside it if another table has its files there.
func (c *sqlCatalog) unusedLocation(ctx context.Context, location string) (string, error) {
	names, err := metadataNames(ctx, c.store, location)
	if err != nil || len(names) == 0 {
		return location, err
	}
	pointers, err := c.pointers(ctx)
	// A first version that no table has is that of a creation which failed, or which races this one.
	used := slices.ContainsFunc(names, func(name string) bool { number, _ := MetadataNumber(name); return number > 0 })
	for _, pointer := range pointers {
		used = used || slices.Contains(names, path.Base(pointer))
	}
	if used {
		location = besideUsed(location)
	}
	return location, err
}

// leaveUsedFolder moves a new table if its server, which tells the location only now, gave it another table's.
// If the server will not, the table stays: expiry and drop tell apart the files of tables in one folder.
func (c *restCatalog) leaveUsedFolder(ctx context.Context, name string, created *Version) *Version {
	location := created.Metadata.Location()
	if names, err := metadataNames(ctx, created.Storage, location); err != nil || len(names) < 2 {
		return created
	}
	empty := []tablemeta.Requirement{created.Metadata.SameTable(), created.Metadata.SameRef(tablemeta.MainBranch)}
	if _, err := c.Commit(ctx, name, created, empty, []tablemeta.Update{tablemeta.SetLocation(besideUsed(location))}); err != nil {
		return created
	}
	// A server hands out credentials by location.
	moved, err := c.Load(ctx, name, nil)
	if err != nil {
		return created
	}
	if moved.Location != created.Location {
		storage.Discard(ctx, created.Storage, created.Location)
	}
	return moved
}
