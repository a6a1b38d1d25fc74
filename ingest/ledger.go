package ingest

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// The ledger records which content a table has loaded. It is a table property, so it commits with the
// data and outlives every snapshot. Past maxRecent entries they move to a file that the property names.
const (
	ledgerProperty = "geoberg.ledger"
	ledgerVersion  = 1
	maxRecent      = 128
	// An entry is a content hash, then the batch and the big-endian sequence number of its commit.
	entrySize = len(contentHash{}) + len(batchID{}) + 8
)

// batchID tells apart the attempts to load some content, of which at most one commits.
type batchID [8]byte

func (id batchID) String() string { return hex.EncodeToString(id[:]) }

// entries are sorted by hash.
type entries []byte

func (e entries) find(hash contentHash) []byte {
	at := func(i int) []byte { return e[i*entrySize:][:entrySize] }
	if i, found := sort.Find(len(e)/entrySize, func(i int) int { return bytes.Compare(hash[:], at(i)[:len(hash)]) }); found {
		return at(i)
	}
	return nil
}

// merge joins two lists. Of entries for one hash, the newer stays.
func merge(older, newer entries) entries {
	const hashSize = len(contentHash{})
	merged := make(entries, 0, len(older)+len(newer))
	for len(older) > 0 && len(newer) > 0 {
		switch bytes.Compare(older[:hashSize], newer[:hashSize]) {
		case -1:
			merged, older = append(merged, older[:entrySize]...), older[entrySize:]
		case 0:
			older = older[entrySize:]
		default:
			merged, newer = append(merged, newer[:entrySize]...), newer[entrySize:]
		}
	}
	return append(append(merged, older...), newer...)
}

// ledgerHead is the property's value.
type ledgerHead struct {
	Version int     `json:"v"`
	Recent  entries `json:"recent,omitempty"`
	Segment string  `json:"segment,omitempty"`
	// Previous is kept for ingests that read the property just before Segment replaced it.
	Previous string `json:"previous,omitempty"`
	// Undone has the sequence numbers of commits that were rolled back, in order, to remember that once snapshots expire.
	Undone []int64 `json:"undone,omitempty"`
}

func (h ledgerHead) encode() string {
	text, _ := json.Marshal(h)
	return string(text)
}

type ledger struct {
	ledgerHead
	segment entries
	history history
}

func segmentPath(t *lake.Table, name string) string {
	if name == "" {
		return ""
	}
	return t.StatePath("ledger", name)
}

func readHead(t *lake.Table) (head ledgerHead, err error) {
	text := t.Metadata().Properties()[ledgerProperty]
	if text == "" {
		return head, nil
	}
	err = json.Unmarshal([]byte(text), &head)
	if head.Version > ledgerVersion {
		return head, fmt.Errorf("table %s has a ledger of version %d, which this geoberg cannot read; upgrade it", t.Name(), head.Version)
	}
	if err != nil || head.Version == 0 || len(head.Recent)%entrySize != 0 || strings.ContainsAny(head.Segment+head.Previous, `/\`) {
		return head, damagedLedger(t, "property "+ledgerProperty+" is unreadable")
	}
	return head, nil
}

func damagedLedger(t *lake.Table, cause string) error {
	return job.Errorf(job.Corrupt, "the record of what table %s has loaded is damaged: %s. "+
		"Restore it, or remove the table property %s to forget which files were loaded", t.Name(), cause, ledgerProperty)
}

// loadLedger reads a table's ledger. An earlier one, which may be nil, can spare it reading the segment.
func loadLedger(ctx context.Context, t *lake.Table, earlier *ledger) (*ledger, error) {
	head, err := readHead(t)
	if err != nil {
		return nil, err
	}
	l := &ledger{ledgerHead: head, history: readHistory(t.Metadata())}
	switch path := segmentPath(t, head.Segment); {
	case path == "":
	case earlier != nil && earlier.Segment == head.Segment:
		l.segment = earlier.segment
	default:
		l.segment, err = t.Storage().ReadFile(ctx, path)
		if errors.Is(err, fs.ErrNotExist) || len(l.segment)%entrySize != 0 {
			if now, err := t.Reload(ctx); err == nil && now.MetadataLocation() != t.MetadataLocation() {
				return nil, errOvertaken
			}
			return nil, damagedLedger(t, path+" is missing or cut short")
		} else if err != nil {
			return nil, fmt.Errorf("read the ledger: %w", err)
		}
	}
	return l, nil
}

func sequenceOf(entry []byte) int64 { return int64(binary.BigEndian.Uint64(entry[entrySize-8:])) }

// entry returns the entry of some content, or nil if it was never loaded or has been rolled back.
func (l *ledger) entry(hash contentHash) []byte {
	entry := l.Recent.find(hash)
	if entry == nil {
		entry = l.segment.find(hash)
	}
	if entry == nil || !l.history.holds(sequenceOf(entry), l.Undone) {
		return nil
	}
	return entry
}

func (l *ledger) has(hash contentHash) bool { return l.entry(hash) != nil }

// loadedBy reports whether some content was last loaded by the batch of this name.
func (l *ledger) loadedBy(hash contentHash, batch string) bool {
	entry := l.entry(hash)
	return entry != nil && batchID(entry[len(hash):]).String() == batch
}

// nextLedger is a ledger to commit. If segmentData is set, it must first be written as Segment.
type nextLedger struct {
	ledgerHead
	segmentData []byte
}

// with records that the table's next commit loads some content.
func (l *ledger) with(hashes []contentHash, id batchID) nextLedger {
	var added entries
	for _, hash := range slices.SortedFunc(slices.Values(hashes), func(a, b contentHash) int { return bytes.Compare(a[:], b[:]) }) {
		sequence := l.history.next
		if first := l.entry(hash); first != nil {
			sequence = sequenceOf(first) // Undoing a forced load leaves the first one in the table.
		}
		added = binary.BigEndian.AppendUint64(append(append(added, hash[:]...), id[:]...), uint64(sequence))
	}
	next := nextLedger{ledgerHead: l.ledgerHead}
	next.Version, next.Recent = ledgerVersion, merge(l.Recent, added)
	undone := map[int64]bool{}
	for _, list := range []entries{l.Recent, l.segment} {
		for entry := range slices.Chunk(list, entrySize) {
			if sequence := sequenceOf(entry); !l.history.holds(sequence, l.Undone) {
				undone[sequence] = true
			}
		}
	}
	next.Undone = slices.Sorted(maps.Keys(undone))
	if len(next.Recent) > maxRecent*entrySize {
		next.segmentData = merge(l.segment, next.Recent)
		next.Recent, next.Previous, next.Segment = nil, l.Segment, rand.Text()+".ledger"
	}
	return next
}

// unusedSegments picks the segments among paths that a table's ledger no longer names.
func unusedSegments(t *lake.Table, paths []string) []string {
	head, err := readHead(t)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return err != nil || !strings.HasSuffix(path, ".ledger") || path == segmentPath(t, head.Segment) || path == segmentPath(t, head.Previous)
	})
}

// history is what a table's retained snapshots say about which commits are part of the main branch.
type history struct {
	// ancestors has the sequence numbers of main's snapshots, back to the oldest that has not expired.
	ancestors map[int64]bool
	oldest    int64
	// next is the sequence number of the next commit. It is 0 on format 1, which has none.
	next int64
}

func readHistory(meta table.Metadata) history {
	h := history{ancestors: map[int64]bool{}}
	if meta.Version() > 1 {
		h.next = meta.LastSequenceNumber() + 1
	}
	snapshots := meta.Snapshots()
	byID := make(map[int64]*table.Snapshot, len(snapshots))
	for i := range snapshots {
		byID[snapshots[i].SnapshotID] = &snapshots[i]
	}
	for s, steps := meta.CurrentSnapshot(), 0; s != nil && steps < len(snapshots); steps++ {
		h.ancestors[s.SequenceNumber], h.oldest = true, s.SequenceNumber
		if s.ParentSnapshotID == nil {
			break
		}
		s = byID[*s.ParentSnapshotID]
	}
	return h
}

// holds reports whether a commit is part of main. One that is older than all of main's snapshots is, unless it is known to be undone.
func (h history) holds(sequence int64, undone []int64) bool {
	if sequence < h.oldest {
		_, isUndone := slices.BinarySearch(undone, sequence)
		return !isUndone
	}
	return sequence == 0 || h.ancestors[sequence]
}
