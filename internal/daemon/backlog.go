package daemon

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/geoberg/geoberg/internal/pathname"
)

// backlogPatience is how long a scrape waits for the drop folders.
const backlogPatience = time.Second

// backlog is what waits at the top of a drop folder.
type backlog struct {
	files int
	// age is the time since the oldest file was modified.
	age time.Duration
}

// backlogOf takes a folder that cannot be read for empty. Its ingest fails, and says so.
func backlogOf(folder string) (b backlog) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(folder, entry.Name())); err == nil && info.Mode().IsRegular() && !pathname.IsHidden(entry.Name()) {
			b.files, b.age = b.files+1, max(b.age, time.Since(info.ModTime()))
		}
	}
	return b
}

// backlogs reads drop folders so that one on a dead mount holds up no scrape, and blocks only one thread.
type backlogs struct {
	read func(folder string) backlog
	// reading has the *reading that is under way, by folder.
	reading sync.Map
}

type reading struct {
	backlog
	done chan struct{}
}

// count leaves out the folders that do not answer in time.
func (b *backlogs) count(folders iter.Seq[string]) map[string]backlog {
	readings := map[string]*reading{}
	for folder := range folders {
		readings[folder] = b.start(folder)
	}
	ctx, cancel := context.WithTimeout(context.Background(), backlogPatience)
	defer cancel()
	counted := map[string]backlog{}
	for folder, r := range readings {
		select {
		case <-r.done:
		case <-ctx.Done():
		}
		if isClosed(r.done) {
			counted[folder] = r.backlog
		}
	}
	return counted
}

func (b *backlogs) start(folder string) *reading {
	r := &reading{done: make(chan struct{})}
	if earlier, busy := b.reading.LoadOrStore(folder, r); busy {
		return earlier.(*reading)
	}
	go func() {
		r.backlog = b.read(folder)
		b.reading.Delete(folder)
		close(r.done)
	}()
	return r
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
