package daemon

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/pathname"
)

const (
	// gatherDelay lets a burst of drops share one commit.
	gatherDelay = 100 * time.Millisecond
	// waitingDropDelay is how soon ingest looks again at files that were still being written.
	waitingDropDelay = time.Second
	// rewatchInterval is how soon a folder that was removed and made again is watched again.
	rewatchInterval = 5 * time.Second
)

// localDrops returns the tables that are fed from a local folder without being asked, by folder.
func localDrops(c *config.Config) map[string]string {
	tables := map[string]string{}
	for _, entry := range c.Tables {
		if drop := entry.Ingest().Drop; entry.Schedules()[job.Ingest] != "" && !pathname.IsURL(drop) {
			tables[drop] = entry.Name
		}
	}
	return tables
}

func createDropFolders(c *config.Config) error {
	for folder, table := range localDrops(c) {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return fmt.Errorf("create the drop folder of %s: %w", table, err)
		}
	}
	return nil
}

// dropWatcher starts an ingest soon after a drop. The ingest schedule catches what it misses.
type dropWatcher struct {
	daemon *daemon
	tables map[string]string
	events *fsnotify.Watcher
	// unwatched are the folders whose failure has been logged.
	unwatched map[string]bool
}

func (d *daemon) newDropWatcher(c *config.Config) *dropWatcher {
	w := &dropWatcher{daemon: d, tables: localDrops(c), unwatched: map[string]bool{}}
	if len(w.tables) == 0 {
		return w
	}
	var err error
	if w.events, err = fsnotify.NewWatcher(); err != nil {
		d.Log.Warn("cannot watch the drop folders; they are only polled", "error", err)
		return w
	}
	w.watchAll()
	return w
}

// watchAll watches the folders that are not watched, and returns them.
func (w *dropWatcher) watchAll() (added []string) {
	watched := w.events.WatchList()
	slices.Sort(watched)
	for folder := range w.tables {
		if _, ok := slices.BinarySearch(watched, folder); ok {
			continue
		}
		err := w.events.Add(folder)
		if err == nil {
			added = append(added, folder)
		} else if !w.unwatched[folder] {
			w.daemon.Log.Warn("cannot watch a drop folder; it is only polled", "folder", folder, "error", err)
		}
		w.unwatched[folder] = err != nil
	}
	return added
}

func (w *dropWatcher) run(ctx context.Context) {
	if w.events == nil {
		return
	}
	defer w.events.Close()
	rewatch := time.Tick(rewatchInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-w.events.Events:
			if event.Has(fsnotify.Create|fsnotify.Write) && !pathname.IsHidden(filepath.Base(event.Name)) {
				w.notice(filepath.Dir(event.Name))
			}
		case err := <-w.events.Errors:
			w.daemon.Log.Warn("missed events in the drop folders", "error", err)
			for folder := range w.tables {
				w.notice(folder)
			}
		case <-rewatch:
			for _, folder := range w.watchAll() {
				w.notice(folder)
			}
		}
	}
}

func (w *dropWatcher) notice(folder string) {
	if table, ok := w.tables[folder]; ok {
		w.daemon.mu.Lock()
		defer w.daemon.mu.Unlock()
		w.daemon.triggerLater(tableJob{table, job.Ingest}, gatherDelay)
	}
}

// triggerLater triggers an ingest after a delay, unless one is about to be. The caller holds d.mu.
func (d *daemon) triggerLater(work tableJob, delay time.Duration) {
	if d.soon[work] {
		return
	}
	d.soon[work] = true
	time.AfterFunc(delay, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.soon, work)
		if !d.draining && d.current.Table(work.Table).Schedules()[work.Kind] != "" {
			d.trigger(work, admin.ByDrop)
		}
	})
}
