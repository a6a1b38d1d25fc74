package ingest

import (
	"context"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/pathname"
)

// writers is what the system says of the processes that have a file open for writing.
type writers int

const (
	unknownWriters writers = iota
	noWriters
	someWriters
)

// patience is how many times the settle time a file that looks unfinished is waited for.
const patience = 5

var stillOpen = &feature.Refusal{Reason: "a program still has it open for writing, so its end may be missing. " +
	"Ingest it when that has closed it, or pass --allow-partial"}

func (r *run) settleTime() time.Duration {
	if r.opts.Settle != nil {
		return time.Duration(*r.opts.Settle)
	}
	return job.DefaultSettle
}

// age counts a time in the future as one in the past, so that a wrong clock cannot hold a file back for long.
func age(modified time.Time) time.Duration { return time.Since(modified).Abs() }

// mayBeUnfinished is never true of objects, which appear whole.
func (r *run) mayBeUnfinished(f *file) bool {
	return !pathname.IsURL(f.path) && age(f.modified) < patience*r.settleTime()
}

// checkFinished refuses a local file whose writer has more to add. A named file is waited for, and a drop is left to a later run.
func (r *run) checkFinished(ctx context.Context, f *file) error {
	if r.emptiesDrop() {
		if writersOf(f.opened) == someWriters || f.version.Size() != f.size || !f.version.ModTime().Equal(f.modified) {
			return stillChanging
		}
		return nil
	}
	finished, err := r.awaitWriter(ctx, f.opened)
	if err == nil {
		f.version, f.size = finished, finished.Size()
	}
	return err
}

// awaitWriter waits until no program has the file open for writing or, where that cannot be known, until it has settled.
func (r *run) awaitWriter(ctx context.Context, file *os.File) (fs.FileInfo, error) {
	started, longest := time.Now(), patience*r.settleTime()
	for {
		state := writersOf(file)
		info, err := file.Stat()
		switch {
		case err != nil || state == noWriters || r.opts.AllowPartial:
			return info, err
		case state == unknownWriters && age(info.ModTime()) >= r.settleTime():
			return info, nil
		case state == someWriters && max(age(info.ModTime()), time.Since(started)) >= longest:
			return nil, stillOpen
		case time.Since(started) >= longest:
			return nil, stillChanging
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// hasChanged is true of a local file that is no longer as it was read.
func (f *file) hasChanged() bool {
	if f.version == nil {
		return false
	}
	now, err := f.opened.Stat()
	return err != nil || !sameVersion(f.version, now)
}

// isFinal is true if a local file is known to be as it was read, with nobody able to add to it.
func (f *file) isFinal() bool { return writersOf(f.opened) == noWriters && !f.hasChanged() }

func isReadOnly(file *os.File) bool {
	flags, err := unix.FcntlInt(file.Fd(), unix.F_GETFL, 0)
	return err == nil && flags&unix.O_ACCMODE == unix.O_RDONLY
}
