package catalog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/geoberg/geoberg/internal/pathname"
)

// Iceberg's paths are absolute, so a warehouse that was copied or moved names the files at its old place.

// ErrMoved means that a table names the files of another place than the one where its warehouse is now.
var ErrMoved = errors.New("the warehouse was copied or moved")

// Movable is a catalog whose pointers can be set without reading what they point to.
type Movable interface {
	// Placements tells where each table is, in no order.
	Placements(ctx context.Context) ([]Placement, error)
	// Repoint gives a table a metadata file that follows no other. It fails with ErrStale unless the table is at from.
	Repoint(ctx context.Context, name, from, to string) error
	// MoveNamespaces changes the folders that namespaces keep their new tables in.
	MoveNamespaces(ctx context.Context, move func(location string) string) error
	// Settle makes the warehouse's present place the one that owns the tables outside it.
	Settle(ctx context.Context) error
	// CheckOwn refuses a metadata file that belongs to another warehouse.
	CheckOwn(ctx context.Context, location string) error
}

// Placement is where a table's current metadata file is.
type Placement struct {
	Name string
	// Pointer is what the catalog says.
	Pointer string
	// Origin is the folder that the warehouse was in when Pointer was written. It is empty if that is still so.
	Origin string
	// Shared is set for a table outside the warehouse, which the warehouse at Origin has too.
	Shared bool
}

// IsWarehouse reports whether a folder has an embedded catalog.
func IsWarehouse(folder string) bool { return exists(filepath.Join(folder, embeddedName)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// folder is the warehouse's, or empty if that is not local.
func (c *sqlCatalog) folder() string {
	if folder, local := pathname.Local(c.warehouse); local {
		return folder
	}
	return ""
}

// holds reports whether a file lies in the warehouse, by its path or by where its links lead.
func (c *sqlCatalog) holds(location string) bool {
	path, local := pathname.Local(location)
	return local && (pathname.Holds(c.folder(), path) || pathname.Holds(pathname.Real(c.folder()), pathname.Real(path)))
}

// originOf finds the folder that a metadata file's path starts with, if the warehouse has the file under the rest of that path.
func (c *sqlCatalog) originOf(location string) string {
	path, local := pathname.Local(location)
	if !local || c.folder() == "" {
		return ""
	}
	// A table's folder goes with its metadata folder: the file's name alone could be any table's.
	for origin := filepath.Dir(filepath.Dir(path)); origin != filepath.Dir(origin); {
		origin = filepath.Dir(origin)
		if exists(filepath.Join(c.folder(), strings.TrimPrefix(path, origin))) {
			if pathname.SameFolder(origin, c.folder()) {
				return ""
			}
			return origin
		}
	}
	return ""
}

// enclosingWarehouse returns the innermost embedded warehouse that a file lies in, unless that is this one.
func (c *sqlCatalog) enclosingWarehouse(location string) string {
	path, local := pathname.Local(location)
	for folder := filepath.Dir(path); local && folder != path; path, folder = folder, filepath.Dir(folder) {
		if IsWarehouse(folder) {
			if pathname.SameFolder(folder, c.folder()) {
				return ""
			}
			return folder
		}
	}
	return ""
}

func (c *sqlCatalog) place(ctx context.Context, name, pointer string) (Placement, error) {
	p := Placement{Name: name, Pointer: pointer}
	if path, _ := pathname.Local(pointer); c.holds(pointer) && exists(path) && c.enclosingWarehouse(pointer) == "" {
		return p, nil
	}
	if p.Origin = c.originOf(pointer); p.Origin != "" || c.holds(pointer) {
		return p, nil
	}
	home, err := c.home(ctx)
	if home != "" && !pathname.SameFolder(home, c.folder()) {
		p.Origin, p.Shared = home, true
	}
	return p, err
}

// refuseCopy stops at a table of a copied embedded warehouse, whose expiry would delete the original's files.
func (c *sqlCatalog) refuseCopy(ctx context.Context, location string) error {
	if c.embeddedFile == "" {
		return nil
	}
	p, err := c.place(ctx, "", location)
	switch {
	case err != nil:
		return classify(err)
	case p.Origin != "":
		return c.errMoved(p.Origin)
	}
	if other := c.enclosingWarehouse(location); other != "" {
		return fmt.Errorf("%w: the table's files lie in the warehouse %s, and %s has no copy of them; "+
			"copy the whole warehouse again while no job runs, or use --warehouse %[2]s", ErrMoved, other, c.folder())
	}
	return nil
}

func (c *sqlCatalog) errMoved(origin string) error {
	return fmt.Errorf("%w: the table names the files in %s, of which %s seems to be a copy; run `geoberg relocate` on it to make it work there",
		ErrMoved, origin, c.folder())
}

func (c *sqlCatalog) vet(ctx context.Context, pointer string, missing bool) error {
	if !missing {
		return c.refuseCopy(ctx, pointer)
	}
	if origin := c.originOf(pointer); origin != "" {
		return c.errMoved(origin)
	}
	return nil
}

func (c *sqlCatalog) CheckOwn(ctx context.Context, location string) error {
	if other := c.enclosingWarehouse(location); other != "" && c.embeddedFile != "" {
		return fmt.Errorf("%s lies in the warehouse %s, whose jobs may delete its files; copy the table's folder into %s, and register the copy", location, other, c.folder())
	}
	return c.refuseCopy(ctx, location)
}
