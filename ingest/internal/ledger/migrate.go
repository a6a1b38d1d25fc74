package ledger

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Version 1 kept entries, sorted by hash, in the property and in a segment file, and a file of
// quarantined features for each text. An entry is a hash, a batch and a big-endian sequence number.
const (
	firstVersion = 1
	oldEntrySize = 32
	// minSegment is the fewest entries that a segment was written with.
	minSegment = 129
)

type oldHead struct {
	Recent   []byte  `json:"recent"`
	Segment  string  `json:"segment"`
	Previous string  `json:"previous"`
	Undone   []int64 `json:"undone"`
}

// oldFiles are those of version 1 in the table's state folder.
type oldFiles struct {
	segments   []string
	quarantine map[Hash]storage.Object
}

// readFirstVersion converts the ledger in memory. Its next commit stores it.
func (l *Ledger) readFirstVersion(ctx context.Context) error {
	var h oldHead
	err := json.Unmarshal([]byte(l.table.Metadata().Properties()[Property]), &h)
	if err != nil || len(h.Recent)%oldEntrySize != 0 || strings.ContainsAny(h.Segment+h.Previous, `/\`) {
		return damaged(l.table, "the property %s is unreadable", Property)
	}
	if l.old = (&oldFiles{quarantine: map[Hash]storage.Object{}}); l.isCopy() {
		return nil
	}
	l.head.Migrated, l.head.Undone, l.head.Keys = true, spansOf(h.Undone), appendKeys(nil, l.oldKeys())
	segment, segmentErr := l.readSegment(ctx, h)
	quarantines, listErr := l.listOldQuarantine(ctx)
	// Whoever migrates the ledger then deletes the files, so what was read is whole only if nobody has.
	if now, err := l.table.Reload(ctx); err != nil {
		return err
	} else if now.Metadata().Properties()[Property] != l.table.Metadata().Properties()[Property] {
		return ErrOvertaken
	}
	if err := cmp.Or(segmentErr, listErr); err != nil {
		return err
	}
	newest := map[Hash][]byte{}
	for entry := range slices.Chunk(slices.Concat(segment, h.Recent), oldEntrySize) {
		newest[Hash(entry)] = entry
	}
	age := map[Hash]int64{}
	for hash, entry := range newest {
		e := Entry{Hash: hash, Marks: Known(hash).Marks, commit: int64(binary.BigEndian.Uint64(entry[24:]))}
		name := fmt.Sprintf("%x-%x.quarantine", hash, entry[16:24])
		if file, found := quarantines[name]; found {
			e.Flags, e.quarantine = quarantined, xxh3.HashString128(name).Bytes()
			l.old.quarantine[e.quarantine], age[hash] = file, file.ModTime.UnixNano()
		}
		l.recent = append(l.recent, e)
	}
	// The quarantine keeps its order, and a retry comes after what it tried again.
	slices.SortFunc(l.recent, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(cmp.Or(age[a.Hash], math.MaxInt64), cmp.Or(age[b.Hash], math.MaxInt64)), bytes.Compare(a.Hash[:], b.Hash[:]))
	})
	return nil
}

func (l *Ledger) readSegment(ctx context.Context, h oldHead) ([]byte, error) {
	if h.Segment == "" {
		return nil, nil
	}
	location := l.table.StatePath("ledger", h.Segment)
	if l.old.segments = append(l.old.segments, location); h.Previous != "" {
		l.old.segments = append(l.old.segments, l.table.StatePath("ledger", h.Previous))
	}
	segment, err := l.table.Storage().ReadFile(ctx, location)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("read the ledger: %w", err)
	case !isWholeSegment(segment):
		return nil, damaged(l.table, "%s is missing, cut short or overwritten", location)
	}
	return segment, nil
}

// isCopy is true if the table's whole history shows no commit by geoberg. Then its property came from another table.
func (l *Ledger) isCopy() bool {
	meta := l.table.Metadata()
	snapshots := meta.Snapshots()
	whole := len(snapshots) == 0 || int64(len(snapshots)) == meta.LastSequenceNumber()
	return whole && !slices.ContainsFunc(snapshots, func(s tablemeta.Snapshot) bool { return isOurs(&s) })
}

// isWholeSegment stands in for the checksum that segments lack. Their hashes
// rise, and are spread evenly, so the last of a whole one is close to the top.
func isWholeSegment(segment []byte) bool {
	count := len(segment) / oldEntrySize
	if len(segment)%oldEntrySize != 0 || count < minSegment {
		return false
	}
	entries := slices.Collect(slices.Chunk(segment, oldEntrySize))
	reach := float64(binary.BigEndian.Uint64(entries[count-1])) / math.MaxUint64
	return slices.IsSortedFunc(entries, bytes.Compare) && math.Pow(reach, float64(count)) > 1e-9
}

// listOldQuarantine returns the files by name.
func (l *Ledger) listOldQuarantine(ctx context.Context) (map[string]storage.Object, error) {
	files := map[string]storage.Object{}
	for object, err := range l.table.Storage().List(ctx, l.table.StatePath("quarantine")) {
		if err != nil {
			return nil, err
		}
		if strings.HasSuffix(object.Path, ".quarantine") {
			files[path.Base(object.Path)] = object
		}
	}
	return files, nil
}

func (l *Ledger) copyOldQuarantine(ctx context.Context, id Hash, out io.Writer) error {
	err := CopyFile(ctx, l.table.Storage(), l.old.quarantine[id].Path, out)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrOvertaken
	}
	return err
}

// CopyFile reads a stored file in few requests.
func CopyFile(ctx context.Context, store storage.Storage, location string, out io.Writer) error {
	object, err := store.Open(ctx, location)
	if err != nil {
		return err
	}
	defer object.Close()
	// Hiding ReadFrom keeps the requests large.
	_, err = io.CopyBuffer(struct{ io.Writer }{out}, io.NewSectionReader(object, 0, object.Size()), make([]byte, min(object.Size()+1, 8<<20)))
	return err
}

func (l *Ledger) oldHeld(id Hash) Held {
	file := l.old.quarantine[id]
	return Held{ID: id, Size: file.Size, Open: func(ctx context.Context) (io.ReadCloser, error) {
		object, err := l.table.Storage().Open(ctx, file.Path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, ErrOvertaken
		} else if err != nil {
			return nil, err
		}
		return struct {
			io.Reader
			io.Closer
		}{bufio.NewReaderSize(io.NewSectionReader(object, 0, object.Size()), int(min(file.Size, partSize))), object}, nil
	}}
}

// removeOldFiles deletes the files that a migration has copied. If that fails they are only litter.
func (l *Ledger) removeOldFiles(ctx context.Context) {
	if l.old == nil {
		return
	}
	paths := slices.Clone(l.old.segments)
	for _, file := range l.old.quarantine {
		paths = append(paths, file.Path)
	}
	if err := l.table.Storage().Delete(context.WithoutCancel(ctx), paths...); err != nil {
		l.env.Log.Warn("cannot remove the files of the old ledger, which are no longer used", "error", err)
	}
}
