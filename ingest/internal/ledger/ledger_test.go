package ledger

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/manifest"
)

func TestEntriesSurviveEncodingAndACutIsNoticed(t *testing.T) {
	entries := []Entry{
		{Hash: Hash{1}, Size: 1 << 39, Lead: 7, Tail: -3, Flags: Upsert | OneDay, From: 5, Stamp: 1e15, Day: -1, IDs: 2, Delivery: 9, commit: -4},
		{Hash: Hash{2}, Flags: quarantined, commit: pending, quarantine: Hash{3}, quarantineSum: 1 << 63},
	}
	data := appendEntries(nil, entries)
	decoded, err := decodeEntries(nil, data)
	require.NoError(t, err)
	require.Equal(t, entries, decoded)
	for size := 1; size < len(data); size++ {
		if _, err := decodeEntries(nil, data[:size]); size != len(appendEntries(nil, entries[:1])) {
			require.ErrorIs(t, err, errCutShort, size)
		}
	}
}

func measured(t *testing.T, text string) Text {
	m, err := Measure(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), xxh3.HashString128(text).Bytes())
	require.NoError(t, err)
	return m
}

func TestATextMatchesItselfAndWhatItStartsWith(t *testing.T) {
	for _, size := range []int{firstStep, 1000, 3 * lastStep} {
		text := strings.Repeat("x", size)
		loaded := measured(t, text)
		entries := []Entry{{Hash: loaded.Hashes[0], Marks: loaded.Marks}}
		texts := []Text{loaded, measured(t, text+"more"), measured(t, "y"+text), measured(t, text[1:]), measured(t, text[1:]+"ymore")}
		var counts []int
		for _, found := range Match(texts, entries) {
			counts = append(counts, len(found))
		}
		require.Equal(t, []int{1, 1, 0, 0, 0}, counts, size)
		require.Equal(t, []bool{true, false}, []bool{texts[0].Is(&entries[0]), texts[1].Is(&entries[0])})
	}
}

func TestSpansJoinNeighboursAndKeepTheNewest(t *testing.T) {
	require.Equal(t, spans{{1, 3}, {7, 7}}, spansOf([]int64{7, 2, 1, 3, 2}))
	var apart []int64
	for i := range int64(maxSpans + 1) {
		apart = append(apart, 2*i)
	}
	kept := spansOf(apart)
	require.Equal(t, []bool{false, true, false, true}, []bool{kept.has(0), kept.has(2), kept.has(3), kept.has(2 * maxSpans)})
}

func TestALinksIDCoversAllThatItHolds(t *testing.T) {
	ids := map[uint64]bool{}
	add := func(id uint64, _ record) { ids[id] = true }
	entries := []Entry{{Hash: Hash{1}}}
	add(newLink(pointer{}, entries, nil))
	add(newLink(pointer{ID: 1}, entries, nil))
	add(newLink(pointer{Commit: 1}, entries, nil))
	add(newLink(pointer{}, []Entry{{Hash: Hash{1}, Stamp: 1}}, nil))
	add(newLink(pointer{}, entries, appendKeys(nil, []string{"key"})))
	require.Len(t, ids, 5)
}

func TestAQuarantinesSummariesGiveItsSizeAndFirstLine(t *testing.T) {
	text := append([]byte("header\n"), bytes.Repeat([]byte{'x'}, 2*partSize)...)
	id := Hash{1}
	s := &parts{of: map[Hash]map[int64]*part{id: {}}}
	w := &partWriter{id: id, sum: xxh3.New(), emit: func(r record) error {
		r.file = &manifest.File{}
		return s.note(r)
	}}
	_, err := w.Write(text)
	require.NoError(t, err)
	e := &Entry{quarantine: id, quarantineSum: w.sum.Sum64()}
	held := s.held(e, nil)
	require.EqualValues(t, len(text), held.Size)
	stored, err := held.Open(t.Context())
	require.NoError(t, err)
	header, err := io.ReadAll(io.LimitReader(stored, 7))
	require.NoError(t, err, "the first line needs no table")
	require.Equal(t, "header\n", string(header))
}
