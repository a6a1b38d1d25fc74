package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
)

// Open finds and hashes the contents of files, which must be closed. A fault of a file itself is kept
// in its Unreadable, not returned. A single file may still be unpacking afterwards, for as long as ctx lasts.
func (s *Set) Open(ctx context.Context, files []*File) error {
	if len(files) == 1 {
		return s.open(ctx, files[0], true)
	}
	// Unpacking may wait on a network, so there are more workers than cores.
	return parallel.Each(ctx, len(files), 2*parallel.Workers(), func(ctx context.Context, _, i int) error {
		return s.open(ctx, files[i], false)
	})
}

func (s *Set) open(ctx context.Context, f *File, alone bool) error {
	var raw []*io.SectionReader
	// Even a refused source is fetched whole, so that all of it can be moved.
	for _, part := range Ungroup(f) {
		data, err := s.fetch(ctx, part)
		if err != nil {
			return err
		}
		raw, f.unfetched = append(raw, data), f.unfetched || part.unfetched
		if why := part.Unreadable; why == StillChanging || why == vanished {
			f.Unreadable = why
		} else if why != nil && f.Unreadable == nil {
			f.Unreadable = &feature.Refusal{Reason: path.Base(part.Path) + ": " + why.Reason}
		}
	}
	if f.Unreadable != nil {
		return nil
	}
	u := unwrapper{set: s, file: f, alone: alone}
	if err := u.unwrapFile(ctx, raw); err != nil {
		return f.failed(err)
	}
	return f.failed(s.hashLayers(ctx, f))
}

// failed keeps a refusal, or a fault in reading the file itself, and returns any other error.
func (f *File) failed(err error) error {
	refusal, refused := errors.AsType[*feature.Refusal](err)
	switch read, fromSystem := errors.AsType[*fs.PathError](err); {
	case err == nil:
		return nil
	case fromSystem && f.opened != nil && read.Path == f.opened.Name() && !isTemporary(err):
		refusal = cannotRead(read.Err)
	case !refused:
		return fmt.Errorf("%s: %w", f.Name(), err)
	}
	f.Refuse(refusal)
	return nil
}

// fetch makes a file's bytes readable at any offset. It returns nil if the file's fate is already known.
func (s *Set) fetch(ctx context.Context, f *File) (*io.SectionReader, error) {
	stream := s.Env.Stdin
	switch {
	case f.Path == job.StdinPath:
		if redirected, ok := stream.(*os.File); ok {
			if rest, err := s.restOfFile(ctx, redirected); rest != nil || err != nil {
				return rest, f.failed(err)
			}
		}
	case pathname.IsURL(f.Path):
		object, err := s.openObject(ctx, f.Path)
		if err != nil {
			return nil, f.cannotFetch(ctx, err)
		}
		defer object.Close()
		stream, f.fetched = readInLargeParts(object), versionOf(object)
	default:
		var err error
		if f.opened, err = s.Env.Folders.Open(f.Path); err != nil {
			return nil, f.cannotOpen(err)
		}
		if f.version, err = f.opened.Stat(); err != nil {
			return nil, err
		}
		if f.version.Mode().IsRegular() {
			if err := s.checkFinished(ctx, f); err != nil {
				return nil, f.failed(err)
			}
			return io.NewSectionReader(f.opened, 0, f.Size), nil
		}
		stream, f.version = f.opened, nil
	}
	spool := f.NewSpool(s.Env.SpillDir)
	if _, err := io.Copy(spool, interruptible(ctx, stream)); err != nil {
		if _, ours := errors.AsType[spoolError](err); !ours && pathname.IsURL(f.Path) {
			return nil, f.cannotFetch(ctx, err)
		}
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	return spool.Section(0), nil
}

// restOfFile spares copying a stream that is a regular file. It returns nil for any other.
func (s *Set) restOfFile(ctx context.Context, file *os.File) (*io.SectionReader, error) {
	info, statErr := file.Stat()
	at, seekErr := file.Seek(0, io.SeekCurrent)
	if statErr != nil || seekErr != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	// A caller that hands over the descriptor through which it wrote has finished.
	if isReadOnly(file) {
		var err error
		if info, err = s.awaitWriter(ctx, file); err != nil {
			return nil, err
		}
	}
	return io.NewSectionReader(file, at, max(info.Size()-at, 0)), nil
}

var (
	vanished = &feature.Refusal{Reason: "the file was removed before it could be read"}
	// StillChanging refuses a file that is no longer as it was when it was opened.
	StillChanging = &feature.Refusal{Reason: "the file changed while it was read; ingest it when its writer has finished"}
)

// cannotOpen tells the file's own faults from the process's, such as having no descriptor left.
func (f *File) cannotOpen(err error) error {
	switch _, fromSystem := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, fs.ErrNotExist):
		f.Unreadable = vanished
	case errors.Is(err, fs.ErrPermission):
		f.Unreadable = &feature.Refusal{Reason: "permission denied; let geoberg's user read the file"}
	case !fromSystem:
		f.Unreadable = &feature.Refusal{Reason: "it is a link that leads outside the folders that the daemon may use"}
	case isTemporary(err):
		return err
	default:
		f.Unreadable = cannotRead(errors.Unwrap(err))
	}
	return nil
}

// cannotFetch is cannotOpen for an object.
func (f *File) cannotFetch(ctx context.Context, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.Unreadable = vanished
	case errors.Is(err, storage.ErrReplaced):
		f.Unreadable = StillChanging
	case ctx.Err() != nil || fault.ClassOf(err) == fault.Transient || f.Folder == "":
		return fmt.Errorf("%s: %w", f.Name(), err)
	default:
		f.Unreadable, f.unfetched = cannotRead(err), true
	}
	return nil
}

func cannotRead(cause error) *feature.Refusal {
	return &feature.Refusal{Reason: fmt.Sprintf("it cannot be read: %v", cause)}
}

// isTemporary is true of the faults of the process or its mounts, which say nothing of a file.
func isTemporary(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return errno.Temporary() || errno == syscall.ENOMEM || errno == syscall.ESTALE
}

func (s *Set) openObject(ctx context.Context, location string) (storage.File, error) {
	store, err := s.Storage(ctx, location)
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

// RefuseChanged refuses the files whose bytes may differ from those that were hashed.
func (s *Set) RefuseChanged(ctx context.Context, files []*File) error {
	changed, err := s.changedFiles(ctx, files)
	for _, f := range files {
		if changed[f] {
			f.Refuse(StillChanging)
		}
	}
	return err
}

// changedFiles lists each prefix once, rather than ask for each object.
func (s *Set) changedFiles(ctx context.Context, files []*File) (map[*File]bool, error) {
	changed, listings := map[*File]bool{}, map[string]map[string]*File{}
	for _, f := range Ungroup(files...) {
		if changed[f] = f.hasChanged(); !pathname.IsURL(f.Folder) {
			continue
		}
		if listings[f.Folder] == nil {
			listed, err := s.list(ctx, f.Folder, s.ownFolders())
			if err != nil {
				return nil, err
			}
			listings[f.Folder] = map[string]*File{}
			for _, now := range listed {
				listings[f.Folder][now.Path] = now
			}
		}
		now := listings[f.Folder][f.Path]
		changed[f] = now == nil || now.Size != f.Size || !now.Modified.Equal(f.Modified)
	}
	for _, f := range files {
		changed[f] = slices.ContainsFunc(Ungroup(f), func(part *File) bool { return changed[part] })
	}
	return changed, nil
}
