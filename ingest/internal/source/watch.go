package source

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/job"
)

// A writer that has only paused follows its file through a rename, and writes into
// nothing after a delete. So a loaded drop that may still have one is watched for a time.
const (
	watchedFolder = ".geoberg-watched"
	watchSuffix   = ".watch"
	watchTime     = 24 * time.Hour
)

// watch describes a drop as it was loaded. Names are bytes, as they need not be UTF-8.
type watch struct {
	// Name is the drop's own, and Archived its name in the archive. Without that, it waits beside its watch to be deleted.
	Name     []byte `json:"name"`
	Archived []byte `json:"archived,omitempty"`
	Size     int64  `json:"size"`
	// End is a hash of the last bytes that were loaded.
	End uint64 `json:"end"`
}

func hashEnd(file io.ReaderAt, size int64) uint64 {
	end := make([]byte, min(size, 64<<10))
	n, _ := file.ReadAt(end, size-int64(len(end)))
	return xxh3.Hash(end[:n])
}

// retire renames a loaded drop into the archive, or with no such name deletes it.
func (f *File) retire(root *os.Root, from, archived string) error {
	kept := path.Join(watchedFolder, rand.Text())
	note := kept + watchSuffix
	if archived != "" {
		if err := makeRoom(root, archived); err != nil {
			return err
		}
	}
	startWatch := func() error {
		text, err := json.Marshal(watch{[]byte(from), []byte(archived), f.Size, hashEnd(f.opened, f.Size)})
		return cmp.Or(err, root.MkdirAll(watchedFolder, 0o777), root.WriteFile(note, text, 0o666))
	}
	// The watch comes first, so that no crash leaves the drop without one.
	watched := archived == "" || !f.isFinal()
	if watched {
		if err := startWatch(); err != nil {
			return err
		}
	}
	to := cmp.Or(archived, kept)
	if err := root.Rename(from, to); err != nil {
		_ = root.Remove(note)
		return err
	}
	if moved, err := root.Lstat(to); err == nil && moved.Mode().IsRegular() && !os.SameFile(moved, f.version) {
		// A producer replaced the drop at the last moment.
		if err := root.Rename(to, freshName(from)); err != nil {
			return err
		}
		return endWatch(root, kept)
	}
	// Only now can no new writer find it.
	switch final := f.isFinal(); {
	case final && watched:
		return endWatch(root, kept)
	case !final && !watched:
		return startWatch()
	}
	return nil
}

// endWatch deletes a watch, and the drop that waits beside it if there is one.
func endWatch(root *os.Root, kept string) error {
	for _, name := range []string{kept, kept + watchSuffix} {
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// reviewWatched looks at each watched drop once more before it lets that go.
func (s *Set) reviewWatched(root *os.Root) {
	entries, err := fs.ReadDir(root.FS(), watchedFolder)
	if !errors.Is(err, fs.ErrNotExist) {
		s.noteArchiveErr(s.inDrop(watchedFolder), err)
	}
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), watchSuffix); ok && entry.Type().IsRegular() {
			kept := path.Join(watchedFolder, id)
			s.noteArchiveErr(s.inDrop(kept+watchSuffix), s.reviewWatch(root, kept))
		}
	}
}

func (s *Set) reviewWatch(root *os.Root, kept string) error {
	text, err := root.ReadFile(kept + watchSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // Another ingest has ended it.
	} else if err != nil {
		return err
	}
	var w watch
	if json.Unmarshal(text, &w) != nil {
		// Whatever waits beside a damaged watch is set aside, not deleted.
		w = watch{Name: []byte(path.Base(kept)), Size: -1}
	}
	current := cmp.Or(string(w.Archived), kept)
	if now, err := root.Stat(current); err == nil && now.Mode().IsRegular() && now.Size() != w.Size {
		if err := s.bringBack(root, current, w); err != nil {
			return err
		}
	} else if note, err := root.Stat(kept + watchSuffix); err != nil || age(note.ModTime()) < watchTime || hasWriters(root, current) {
		return err
	}
	return endWatch(root, kept)
}

func hasWriters(root *os.Root, name string) bool {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	return IsOpenForWriting(file)
}

// bringBack makes a drop that has grown a drop again, of which only the rest will load.
// One that has changed in another way is refused, since loading it could double rows.
func (s *Set) bringBack(root *os.Root, current string, w watch) error {
	file, err := root.Open(current)
	if err != nil {
		return err
	}
	defer file.Close()
	name := string(w.Name)
	if w.Size >= 0 && hashEnd(file, w.Size) == w.End {
		if makeRoom(root, name) != nil {
			name = freshName(path.Base(name))
		}
		return root.Rename(current, name)
	}
	reason := "it was rewritten after it was loaded, and the table has its earlier features. Drop what is new in a file of its own"
	name = path.Join(refusedFolder, freshName(path.Base(name)))
	if err := setAside(root, current, name, reason); err != nil {
		return fmt.Errorf("%s: %w", reason, err)
	}
	s.record(job.SourceResult{Source: s.inDrop(string(w.Name)), Status: job.Refused, Reason: reason})
	return nil
}
