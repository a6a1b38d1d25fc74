package lake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// ErrOtherCatalog means that a table's folder holds commits that went through another catalog.
// The two histories share files, so the upkeep of either would destroy the other.
var ErrOtherCatalog = errors.New("another catalog writes to this table")

// unlessForked makes the first proposal of a commit fail with ErrOtherCatalog. It looks while the proposal waits for storage.
func unlessForked(ctx context.Context, propose func(*Table) (*proposal, error)) func(*Table) (*proposal, error) {
	checked := false
	return func(fresh *Table) (*proposal, error) {
		if checked {
			return propose(fresh)
		}
		checked = true
		var check errgroup.Group
		check.Go(func() error { return fresh.lookForOtherCatalog(ctx) })
		p, err := propose(fresh)
		// Storage that does not allow the look must not stop the commit.
		if found := check.Wait(); errors.Is(found, ErrOtherCatalog) || !isPermanent(found) {
			return nil, found
		}
		return p, err
	}
}

// searchInterval is how long a process trusts a search for forks, so that a stream of commits does not list at each one.
const searchInterval = time.Minute

type searchKey struct {
	catalog catalog.Catalog
	table   uuid.UUID
}

var lastSearches, _ = lru.New[searchKey, time.Time](4096)

func (t *Table) lookForOtherCatalog(ctx context.Context) error {
	if err := t.checkHint(ctx); err != nil {
		return err
	}
	key := searchKey{t.catalog, t.Metadata().TableUUID()}
	if last, _ := lastSearches.Get(key); time.Since(last) < searchInterval {
		return nil
	}
	strays, err := t.forkCandidates(ctx)
	if err == nil {
		err = t.checkForks(ctx, strays)
	}
	if err == nil || storage.IsForbidden(err) {
		lastSearches.Add(key, time.Now())
	}
	return err
}

// forkCandidates reads the unlogged versions that could follow another unlogged one. There are usually none.
func (t *Table) forkCandidates(ctx context.Context) (strays []StrayVersion, err error) {
	log := t.MetadataLog()
	oldest, _ := catalog.MetadataNumber(log[0].MetadataFile)
	current, _ := catalog.MetadataNumber(t.MetadataLocation())
	logged, byNumber := byName(log), map[int][]string{}
	// A prefix covers a thousand versions, which is one page of an object store's listing.
	for _, thousand := range slices.Compact([]int{oldest / 1000, current / 1000, (current + 2) / 1000}) {
		names, err := t.Storage().Names(ctx, t.MetadataFolder(), fmt.Sprintf("%02d", thousand))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			// Most are older than the log, which their first digits show.
			digits, _, _ := strings.Cut(name, "-")
			if number, err := strconv.Atoi(digits); err != nil || number < min(oldest, current) || logged[name] {
				continue
			}
			if number, ok := catalog.MetadataNumber(name); ok {
				byNumber[number] = append(byNumber[number], name)
			}
		}
	}
	for number, names := range byNumber {
		for _, name := range names {
			if len(byNumber[number-1]) > 0 {
				strays = append(strays, StrayVersion{Path: pathname.Join(t.MetadataFolder(), name), Number: number})
			}
		}
	}
	return strays, t.readStrays(ctx, strays)
}

// forkedBy reports whether a version builds on one that this catalog never had. A writer that crashes or loses
// a race leaves a child of one of this catalog's versions. A grandchild shows that some catalog took the child.
func (t *Table) forkedBy(stray StrayVersion) bool {
	if stray.Owner != t.Metadata().TableUUID() || len(stray.Log) == 0 {
		return false
	}
	// A Hadoop catalog gives a file its name by committing it.
	if isHadoopName(stray.Path) && !isHadoopName(t.MetadataLocation()) && t.missed(stray.Outline) {
		return true
	}
	log, parent := t.MetadataLog(), stray.Log[0]
	logged := byName(log)
	if logged[path.Base(stray.Path)] || logged[path.Base(parent.MetadataFile)] {
		return false
	}
	// The parent may also have left the log. Then it is older than the log, unless its writer's clock was ahead.
	number, _ := catalog.MetadataNumber(parent.MetadataFile)
	oldest, _ := catalog.MetadataNumber(log[0].MetadataFile)
	lead := time.Duration(parent.TimestampMs-log[0].TimestampMs) * time.Millisecond
	return lead > 0 && number >= oldest || lead > clockSlack
}

func isHadoopName(location string) bool { return strings.HasPrefix(path.Base(location), "v") }

// CameLate reports whether a version was written long after this catalog had given its number to another.
// It then lost no race, though it takes a second commit to prove that another catalog holds it.
func (t *Table) CameLate(stray StrayVersion) bool {
	for _, entry := range t.MetadataLog() {
		if number, _ := catalog.MetadataNumber(entry.MetadataFile); number >= stray.Number {
			return stray.Owner == t.Metadata().TableUUID() && stray.UpdatedMs-entry.TimestampMs > clockSlack.Milliseconds()
		}
	}
	return false
}

// clockSlack is more than writers' clocks differ by, or a commit takes.
const clockSlack = time.Hour

func (t *Table) checkForks(ctx context.Context, strays []StrayVersion) error {
	forked, err := t.foreignToAll(ctx, func(view *Table) bool {
		strays = slices.DeleteFunc(slices.Clone(strays), func(stray StrayVersion) bool { return !view.forkedBy(stray) })
		return len(strays) > 0
	})
	if !forked {
		return err
	}
	newest := slices.MaxFunc(strays, func(a, b StrayVersion) int { return a.Number - b.Number })
	return fmt.Errorf("%w, or this catalog was set back: it never had %s, nor the versions that lead to it. "+
		"Write through one catalog only, and register the newest version there. To give up the other commits instead, move away their metadata files",
		ErrOtherCatalog, newest.Path)
}

// checkHint finds the commits of a Hadoop catalog, which records its newest version in a file.
func (t *Table) checkHint(ctx context.Context) error {
	folder := pathname.Join(t.Metadata().Location(), "metadata")
	hint, err := t.Storage().ReadFile(ctx, pathname.Join(folder, "version-hint.text"))
	if errors.Is(err, fs.ErrNotExist) || storage.IsForbidden(err) {
		return nil
	} else if err != nil {
		return err
	}
	number, err := strconv.Atoi(strings.TrimSpace(string(hint)))
	if err != nil {
		return nil
	}
	for _, pattern := range []string{"v%d.metadata.json", "v%d.gz.metadata.json"} {
		location := pathname.Join(folder, fmt.Sprintf(pattern, number))
		if byName(t.MetadataLog())[path.Base(location)] {
			return nil
		}
		outline, err := t.ReadOutline(ctx, location)
		if err != nil && !storage.IsForbidden(err) {
			return err
		}
		if forked, err := t.foreignToAll(ctx, func(view *Table) bool { return view.missed(outline) }); err != nil {
			return err
		} else if forked {
			return fmt.Errorf("%w: a Hadoop catalog committed %s, which this catalog never had. Write through one catalog only, "+
				"and register the newest version there. To give up the Hadoop commits instead, stop their writer and move away version-hint.text and their metadata files",
				ErrOtherCatalog, location)
		}
	}
	return nil
}

// missed reports whether a committed version of the table is neither older than the log nor in it.
// It goes by time, since tools copy a version under a Hadoop name for readers without a catalog.
func (t *Table) missed(version Outline) bool {
	log := t.MetadataLog()
	return version.Owner == t.Metadata().TableUUID() && version.UpdatedMs > log[0].TimestampMs &&
		!slices.ContainsFunc(log, func(entry tablemeta.MetadataLogEntry) bool { return entry.TimestampMs == version.UpdatedMs })
}

// foreignToAll reports whether something is foreign to this version, to the current one, which
// this catalog's writers may have made meanwhile, and to the table's other names in the catalog.
func (t *Table) foreignToAll(ctx context.Context, foreignTo func(view *Table) bool) (bool, error) {
	if !foreignTo(t) {
		return false, nil
	}
	fresh, err := t.Reload(ctx)
	if err != nil || !foreignTo(fresh) {
		return false, err
	}
	names, err := t.Neighbours(ctx)
	if !isPermanent(err) {
		return false, err
	}
	for _, name := range names {
		other, err := t.Neighbour(ctx, name)
		if !isPermanent(err) {
			return false, err
		}
		if err == nil && other.Metadata().TableUUID() == t.Metadata().TableUUID() && !foreignTo(other) {
			return false, nil
		}
	}
	return true, nil
}
