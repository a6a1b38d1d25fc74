package tables

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// RegisterOptions are those of Register.
type RegisterOptions struct {
	// From is a metadata file or a table's folder. Register confines it itself, to the warehouse.
	From string `json:"from,omitempty"`
}

// Validate implements job.Validator.
func (o RegisterOptions) Validate() error {
	if local, ok := pathname.Local(o.From); ok && !filepath.IsAbs(local) {
		return fmt.Errorf("from is %q; give the absolute path or the URL of a metadata file or a table's folder", o.From)
	}
	return nil
}

// RegisterResult reports a Register.
type RegisterResult struct {
	MetadataLocation string `json:"metadata_location"`
	Snapshots        int    `json:"snapshots"`
	Companion        string `json:"companion,omitempty"`
	// MovedFrom is the folder that the table was written in, if it is in another now.
	MovedFrom string `json:"moved_from,omitempty"`
	// Already is set if the table had the name before.
	Already bool `json:"already,omitempty"`
}

// Register gives a name to a table that exists as files, and to its companion.
func Register(ctx context.Context, env job.Env, cat *lake.Catalog, name string, opts RegisterOptions) (*RegisterResult, error) {
	if err := checkNewName(name); err != nil {
		return nil, err
	}
	r := registration{env, cat}
	found, err := r.inspect(ctx, name, opts.From)
	if err != nil {
		return nil, fmt.Errorf("register %s: %w", name, err)
	}
	result := &RegisterResult{Snapshots: len(found.Metadata().Snapshots()), Already: found.already}
	if found.moved != nil {
		result.MovedFrom = found.Metadata().Location()
	}
	// The companion goes first, so that no job meets the table without it.
	if result.Companion, err = r.addCompanion(ctx, found); err == nil {
		result.MetadataLocation, err = r.add(ctx, found)
	}
	if err != nil {
		return nil, fmt.Errorf("register %s: %w", name, err)
	}
	return result, nil
}

type registration struct {
	env job.Env
	cat *lake.Catalog
}

// candidate is a table that may be registered.
type candidate struct {
	*lake.Table
	// folder is where the table is now.
	folder string
	// moved is set if its metadata names another folder.
	moved   *places
	already bool
}

// inspect finds a table and all reasons to refuse it. It changes nothing.
func (r registration) inspect(ctx context.Context, name, from string) (*candidate, error) {
	if err := r.confine(from); err != nil {
		return nil, err
	}
	if local, ok := pathname.Local(from); ok && !strings.ContainsAny(local, "#?") {
		from = "file://" + filepath.Clean(local)
	}
	file := from
	if !strings.Contains(path.Base(from), ".metadata.json") {
		var err error
		if file, err = newestIn(ctx, r.cat, from); err != nil {
			return nil, err
		}
	}
	t, err := r.cat.Read(ctx, name, file)
	if err != nil {
		return nil, err
	}
	c := &candidate{Table: t, folder: t.Metadata().Location()}
	switch live, err := r.cat.Load(ctx, name); {
	case errors.Is(err, catalog.ErrNoTable):
	case err != nil:
		return nil, err
	case live.Metadata().TableUUID() == t.Metadata().TableUUID() && holdsVersion(live, file) && (file != from || path.Base(file) == path.Base(live.MetadataLocation())):
		return &candidate{Table: live, folder: live.Metadata().Location(), already: true}, nil
	default:
		return nil, fmt.Errorf("%w; choose another name, or drop that table first", catalog.ErrTableExists)
	}
	if err := r.refuseSecondName(ctx, t); err != nil {
		return nil, err
	}
	if movable, ok := r.cat.Names().(catalog.Movable); ok {
		if err := movable.CheckOwn(ctx, file); err != nil {
			return nil, err
		}
	}
	if holdsVersion(t, file) {
		return c, r.checkFiles(ctx, t)
	}
	c.folder = parentOf(parentOf(file))
	if r.env.Folders != nil || pathname.IsURL(c.folder) && !strings.HasPrefix(c.folder, "file:") || path.Base(parentOf(file)) != "metadata" {
		return nil, fmt.Errorf("%s is a copy, and names the files in %s; register the original, or without --socket a local copy of its whole folder", file, t.Metadata().Location())
	}
	c.moved = newPlaces(c.folder, t.Metadata().Location())
	trial := r.env
	trial.DryRun = true
	_, err = newMover(trial, t, c.moved, false).run(ctx)
	return c, err
}

// holdsVersion reports whether a metadata file lies where a table keeps them, or did before it was given another folder for them.
func holdsVersion(t *lake.Table, file string) bool {
	return pathname.SameFolder(parentOf(file), t.MetadataFolder()) || pathname.SameFolder(parentOf(parentOf(file)), t.Metadata().Location())
}

// refuseSecondName stops two histories from sharing files: the expiry of each would destroy the other.
func (r registration) refuseSecondName(ctx context.Context, t *lake.Table) error {
	names, err := r.cat.ListAll(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == t.Name() }) {
		switch other, err := r.cat.Load(ctx, name); {
		case errors.Is(err, catalog.ErrNoTable):
		case fault.ClassOf(err) == fault.Transient, fault.ClassOf(err) == fault.Interrupted, errors.Is(err, catalog.ErrMoved):
			return err
		case err != nil:
			r.env.Log.Warn("cannot see whether a table that is unreadable has the same files", "other", name, "error", err)
		case other.Metadata().TableUUID() != t.Metadata().TableUUID():
		case lake.IsCompanion(name):
			return fmt.Errorf("the catalog has this table as %s; if a drop was interrupted, run that again first", name)
		default:
			return fmt.Errorf("the catalog has this table as %s, and two names would delete each other's files; use `geoberg table rename`", name)
		}
	}
	return nil
}

// confine keeps a socket client to the warehouse. Metadata in a folder that it can write to could name any file.
func (r registration) confine(locations ...string) error {
	warehouse := pathname.Real(r.cat.Names().Traits().Warehouse)
	for _, location := range locations {
		if r.env.Folders != nil && (!pathname.Holds(warehouse, pathname.Real(location)) || slices.Contains(strings.Split(location, "/"), "..")) {
			return fmt.Errorf("%s: refused: through the socket, a table must lie in the daemon's warehouse; run without --socket", location)
		}
	}
	return nil
}

// checkFiles requires the files of the current rows, and for a socket client that the table names nothing outside its bounds.
func (r registration) checkFiles(ctx context.Context, t *lake.Table) error {
	if err := r.confine(t.Folders()...); err != nil {
		return err
	}
	var locations []string
	var outside error
	walk := lake.Walk{Visit: func(file lake.Needed) {
		locations = append(locations, file.Path)
		if err := r.confine(file.Path); err != nil && (file.Kind != lake.DataFile || t.Named(file.Path) || r.env.Folders.Check(file.Path) != nil) {
			outside = err
		}
	}}
	var err error
	if current := t.Metadata().CurrentSnapshot(); current != nil {
		err = walk.Run(ctx, t, []tablemeta.Snapshot{*current})
	}
	if err = cmp.Or(outside, err); err == nil {
		err = t.RequireFiles(ctx, locations)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s needs a file that is gone: %w; restore it, or give another version", t.MetadataLocation(), err)
	} else if err != nil || r.env.Folders == nil {
		return err
	}
	for _, entry := range t.MetadataLog() {
		outside = cmp.Or(outside, r.confine(entry.MetadataFile))
	}
	err = walk.Run(ctx, t, t.Metadata().Snapshots())
	return cmp.Or(outside, err)
}

// add returns the metadata file that the catalog has for the table.
func (r registration) add(ctx context.Context, c *candidate) (file string, err error) {
	if file = c.MetadataLocation(); r.env.DryRun {
		return file, nil
	}
	if c.moved != nil {
		if file, err = newMover(r.env, c.Table, c.moved, false).run(ctx); err != nil {
			return "", err
		}
	}
	if !c.already {
		if err := r.cat.Names().Register(ctx, c.Name(), file); err != nil {
			return "", err
		}
		// Another registration may have passed the same check meanwhile.
		if err := r.refuseSecondName(ctx, c.Table); err != nil {
			return "", errors.Join(err, r.cat.Names().Drop(ctx, c.Name()))
		}
	}
	live, err := r.cat.Load(ctx, c.Name())
	if err == nil {
		err = deleteSuperseded(ctx, live, nil)
	}
	return file, err
}

// addCompanion returns no name if the table needs no companion, or if that is lost.
func (r registration) addCompanion(ctx context.Context, owner *candidate) (string, error) {
	short := owner.NeededCompanion()
	if short == "" {
		return "", nil
	}
	names, err := r.cat.ListAll(ctx)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, "."+short) }); i >= 0 {
		if live, err := r.cat.Load(ctx, names[i]); err == nil && !r.env.DryRun {
			return names[i], deleteSuperseded(ctx, live, nil)
		}
		return names[i], nil
	}
	var note dropNote
	if err := readNote(ctx, owner.Storage(), dropNotePath(owner.folder, owner.Metadata().TableUUID()), &note); err != nil {
		return "", err
	}
	folders := []string{pathname.Join(parentOf(owner.folder), short)}
	if noted := note.Companions[short]; noted != "" {
		folders = append(folders, owner.moved.alongside(noted))
	}
	namespace, _ := catalog.SplitName(owner.Name())
	for _, folder := range folders {
		companion, err := r.inspect(ctx, namespace+"."+short, folder)
		if errors.Is(err, errNoVersions) {
			continue
		} else if err == nil {
			_, err = r.add(ctx, companion)
		}
		if err != nil {
			return "", fmt.Errorf("its ledger: %w", err)
		}
		return companion.Name(), nil
	}
	r.env.Log.Warn("the table that holds its ledger is missing, so ingest will fail; put that folder back and register again", "folder", folders[len(folders)-1])
	return "", nil
}
