package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
)

// open finds and hashes the texts in a file. A fault of the file itself is kept in the file, not returned.
// A file that is alone in its batch may still be unpacking afterwards, for as long as ctx lasts.
func (r *run) open(ctx context.Context, f *file, alone bool) error {
	if f.retried != nil {
		return r.openRetried(ctx, f)
	}
	raw, err := r.fetch(ctx, f)
	if raw == nil {
		return err
	}
	u := unwrapper{run: r, file: f, alone: alone}
	if err := u.unwrapFile(ctx, raw); err != nil {
		return f.failed(err)
	}
	return nil
}

// failed keeps a refusal, or a fault in reading the file itself, and returns any other error.
func (f *file) failed(err error) error {
	refusal, refused := errors.AsType[*feature.Refusal](err)
	switch read, fromSystem := errors.AsType[*fs.PathError](err); {
	case err == nil:
		return nil
	case fromSystem && f.opened != nil && read.Path == f.opened.Name() && !isPassing(err):
		refusal = cannotRead(read.Err)
	case !refused:
		return fmt.Errorf("%s: %w", f.name(), err)
	}
	f.unreadable, f.contents = refusal, nil
	return nil
}

// fetch makes a file's bytes readable at any offset. It returns nil if the file's fate is already known.
func (r *run) fetch(ctx context.Context, f *file) (*io.SectionReader, error) {
	stream := r.env.Stdin
	switch {
	case f.path == job.StdinPath:
		if redirected, ok := stream.(*os.File); ok {
			if rest, err := r.restOfFile(ctx, redirected); rest != nil || err != nil {
				return rest, f.failed(err)
			}
		}
	case pathname.IsURL(f.path):
		object, err := r.openObject(ctx, f.path)
		if err != nil {
			return nil, f.cannotFetch(ctx, err)
		}
		defer object.Close()
		stream, f.fetched = readInLargeParts(object), versionOf(object)
	default:
		var err error
		if f.opened, err = r.env.Folders.Open(f.path); err != nil {
			return nil, f.cannotOpen(err)
		}
		if f.version, err = f.opened.Stat(); err != nil {
			return nil, err
		}
		if f.version.Mode().IsRegular() {
			if err := r.checkFinished(ctx, f); err != nil {
				return nil, f.failed(err)
			}
			return io.NewSectionReader(f.opened, 0, f.size), nil
		}
		stream, f.version = f.opened, nil
	}
	s := f.newSpool(r.env)
	if _, err := io.Copy(s, interruptible(ctx, stream)); err != nil {
		if _, ours := errors.AsType[spoolError](err); !ours && pathname.IsURL(f.path) {
			return nil, f.cannotFetch(ctx, err)
		}
		return nil, fmt.Errorf("%s: %w", f.name(), err)
	}
	return s.section(0), nil
}

// restOfFile spares copying a stream that is a regular file. It returns nil for any other.
func (r *run) restOfFile(ctx context.Context, file *os.File) (*io.SectionReader, error) {
	info, statErr := file.Stat()
	at, seekErr := file.Seek(0, io.SeekCurrent)
	if statErr != nil || seekErr != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	// A caller that hands over the descriptor through which it wrote has finished.
	if isReadOnly(file) {
		var err error
		if info, err = r.awaitWriter(ctx, file); err != nil {
			return nil, err
		}
	}
	return io.NewSectionReader(file, at, max(info.Size()-at, 0)), nil
}

var (
	vanished      = &feature.Refusal{Reason: "the file was removed before it could be read"}
	stillChanging = &feature.Refusal{Reason: "the file changed while it was read; ingest it when its writer has finished"}
)

// cannotOpen tells the file's own faults from the process's, such as having no descriptor left.
func (f *file) cannotOpen(err error) error {
	switch _, fromSystem := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, fs.ErrNotExist):
		f.unreadable = vanished
	case errors.Is(err, fs.ErrPermission):
		f.unreadable = &feature.Refusal{Reason: "permission denied; let geoberg's user read the file"}
	case !fromSystem:
		f.unreadable = &feature.Refusal{Reason: "it is a link that leads outside the folders that the daemon may use"}
	case isPassing(err):
		return err
	default:
		f.unreadable = cannotRead(errors.Unwrap(err))
	}
	return nil
}

// cannotFetch is cannotOpen for an object.
func (f *file) cannotFetch(ctx context.Context, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.unreadable = vanished
	case ctx.Err() != nil || fault.ClassOf(err) == fault.Transient || f.folder == "":
		return fmt.Errorf("%s: %w", f.name(), err)
	default:
		f.unreadable, f.unfetched = cannotRead(err), true
	}
	return nil
}

func cannotRead(cause error) *feature.Refusal {
	return &feature.Refusal{Reason: fmt.Sprintf("it cannot be read: %v", cause)}
}

// isPassing is true of the faults of the process or its mounts, which say nothing of a file.
func isPassing(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return errno.Temporary() || errno == syscall.ENOMEM || errno == syscall.ESTALE
}

func (r *run) openObject(ctx context.Context, location string) (storage.File, error) {
	store, err := r.storage(ctx, location)
	if err != nil {
		return nil, err
	}
	return store.Open(ctx, location)
}

type objectVersion struct{ size, modified int64 }

func versionOf(object storage.File) objectVersion {
	return objectVersion{object.Size(), object.ModTime().UnixNano()}
}

func sameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// changedFiles returns the files whose bytes may differ from those that were hashed.
func (r *run) changedFiles(ctx context.Context, files []*file) (map[*file]bool, error) {
	changed, listings := map[*file]bool{}, map[string]map[string]*file{}
	for _, f := range files {
		if changed[f] = f.hasChanged(); !pathname.IsURL(f.folder) {
			continue
		}
		if listings[f.folder] == nil {
			listed, err := r.list(ctx, f.folder, nil)
			if err != nil {
				return nil, err
			}
			listings[f.folder] = map[string]*file{}
			for _, now := range listed {
				listings[f.folder][now.path] = now
			}
		}
		now := listings[f.folder][f.path]
		changed[f] = now == nil || now.size != f.size || !now.modified.Equal(f.modified)
	}
	return changed, nil
}
