package source

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake/laketest"
)

func startingWith(magic string) func([]byte) bool {
	return func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }
}

var testFormats = feature.Formats{
	{Name: "default", Sniff: startingWith("{"), Streams: true},
	{Name: "text", Sniff: startingWith("text")},
	{Name: "binary", Sniff: startingWith("\xff\xfeBIN"), Binary: true},
}

// folder is a Set over a temporary folder, which is its drop folder until Sources are given.
type folder struct {
	*testing.T
	dir      string
	set      *Set
	reported []job.SourceResult
}

func newFolder(t *testing.T) *folder {
	t.Parallel()
	f := &folder{T: t, dir: t.TempDir()}
	f.set = &Set{
		Env: job.Env{Memory: 64 << 20, SpillDir: t.TempDir()}, Options: job.IngestOptions{Drop: f.dir, Settle: new(job.Duration(time.Minute))},
		Formats: testFormats, Storage: laketest.Open(t, catalog.Config{Warehouse: t.TempDir()}).Storage,
		Report: func(r job.SourceResult) { f.reported = append(f.reported, r) },
	}
	return f
}

func (f *folder) write(name, data string, age time.Duration) string {
	path := filepath.Join(f.dir, name)
	require.NoError(f, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(data), 0o644)))
	require.NoError(f, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	return path
}

func (f *folder) open() []*File {
	files, err := f.set.List(f.Context())
	require.NoError(f, err)
	f.Cleanup(func() { Close(files) })
	require.NoError(f, f.set.Open(f.Context(), files))
	return files
}

func (f *folder) names(files []*File) (names []string) {
	for _, file := range files {
		names = append(names, strings.TrimPrefix(file.Path, f.dir+"/"))
	}
	return names
}

func (f *folder) gzipped(data string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, data)
	require.NoError(f, errors.Join(err, w.Close()))
	return out.String()
}

func (f *folder) zipped(name, data string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	member, err := w.Create(name)
	require.NoError(f, err)
	_, err = io.WriteString(member, data)
	require.NoError(f, errors.Join(err, w.Close()))
	return out.String()
}

func (f *folder) read(c *Content) string {
	data, err := io.ReadAll(io.NewSectionReader(c.Bytes(), 0, c.Bytes().Reach(math.MaxInt64)))
	require.NoError(f, err)
	return string(data)
}

func TestDropsAreListedOldestFirstOnceTheyHaveSettled(t *testing.T) {
	f := newFolder(t)
	f.write("a", "{}", time.Hour)
	f.write("sub/z", "{}", 2*time.Hour)
	young := f.write("young", "{}", 0)
	for _, passedOver := range []string{".hidden", "b.part", "archive/old", "refused/bad"} {
		f.write(passedOver, "{}", time.Hour)
	}
	require.Equal(t, []string{"sub/z", "a"}, f.names(f.open()))
	require.Equal(t, []job.SourceResult{{Source: young, Status: job.Waiting, Reason: "it may still be being written"}}, f.reported)
}

func TestNamedSourcesKeepTheirOrder(t *testing.T) {
	f := newFolder(t)
	f.write("in/a.json", "{}", time.Hour)
	f.write("in/b.txt", "{}", time.Hour)
	f.set.Options.Sources = []string{f.write("z", "{}", time.Hour), f.dir + "/in/*.txt", f.dir + "/in"}
	files := f.open()
	require.Equal(t, []string{"z", "in/b.txt", "in/a.json", "in/b.txt"}, f.names(files))
	require.Equal(t, [][]*File{files[:2], files[2:]}, Batches(files, 5))
}

func TestOnlyTextIsTranscoded(t *testing.T) {
	f := newFolder(t)
	f.set.Options.Encoding = "latin1"
	const binary = "\xff\xfeBIN\xfc"
	f.write("1", f.zipped("member", f.gzipped("text \xfc")), 5*time.Hour)
	f.write("2", "\ufefftext ü", 4*time.Hour)
	f.write("3", "\xff\xfet\x00e\x00x\x00t\x00 \x00\xfc\x00", 3*time.Hour)
	f.write("4", f.gzipped(binary), 2*time.Hour)
	f.write("5", "junk", time.Hour)
	files := f.open()
	var got []string
	for _, file := range files {
		got = append(got, file.Contents[0].Format.Name+": "+f.read(file.Contents[0]))
	}
	require.Equal(t, []string{"text: text ü", "text: text ü", "text: text ü", "binary: " + binary, "default: junk"}, got)
	member := files[0].Contents[0]
	require.Equal(t, files[0].Path+"!member", member.Name)
	require.Equal(t, files[1].Contents[0].Hash, member.Hash)
	require.NotEqual(t, member.Hash, member.Undecoded.Hash)
}

func TestALoneCompressedTextStreams(t *testing.T) {
	f := newFolder(t)
	text := "{" + strings.Repeat("0123456789", 100_000)
	packed := f.gzipped(text)
	f.write("a.gz", packed, time.Hour)
	file := f.open()[0]
	c := file.Contents[0]
	require.True(t, c.Streaming())
	require.Equal(t, text, f.read(c))
	early := c.AwaitHash()
	require.NoError(t, file.FinishUnpacking())
	require.Equal(t, []any{false, early, int64(len(text))}, []any{c.Streaming(), c.Hash, c.Size()})

	f.write("a.gz", packed[:len(packed)/2], 2*time.Minute)
	file = f.open()[0]
	require.NoError(t, file.FinishUnpacking())
	require.ErrorContains(t, file.Unreadable, "truncated")
	require.Empty(t, file.Contents)
	require.True(t, f.set.ShouldWait(file, file.Unreadable))

	f.write("a.gz", f.gzipped("text"), time.Hour)
	require.False(t, f.open()[0].Contents[0].Streaming())
}

func TestArchivePutsEachDropInItsPlace(t *testing.T) {
	f := newFolder(t)
	f.set.Options.DeleteLoaded = true
	for _, name := range []string{"bad", "changed", "loaded", "partly", "waiting"} {
		f.write(name, "{}", time.Hour)
	}
	var outcomes []Outcome
	for _, file := range f.open() {
		name := filepath.Base(file.Path)
		status := cmp.Or(map[string]job.SourceStatus{"bad": job.Refused, "waiting": job.Waiting}[name], job.Loaded)
		outcomes = append(outcomes, Outcome{File: file, Status: status, Reason: "why", PartlySkipped: name == "partly"})
	}
	f.write("changed", "{} {}", time.Hour)
	f.set.Archive(t.Context(), outcomes)
	require.NoError(t, f.set.ArchiveErr())
	var left []string
	require.NoError(t, fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, watchedFolder) {
			left = append(left, name)
		}
		return err
	}))
	require.Regexp(t, `^\[archive/[-\d]+/partly changed refused/bad refused/bad.reason.txt waiting\]$`, left)
}

func TestAFileThatChangesAfterItsHashIsRefused(t *testing.T) {
	f := newFolder(t)
	f.write("a", "{}", 2*time.Hour)
	f.write("b", "{}", time.Hour)
	files := f.open()
	f.write("b", "{} {}", time.Hour)
	require.NoError(t, f.set.RefuseChanged(t.Context(), files))
	require.Equal(t, []*feature.Refusal{nil, StillChanging}, []*feature.Refusal{files[0].Unreadable, files[1].Unreadable})
}

func TestADropFolderMustNotHoldATablesFiles(t *testing.T) {
	f := newFolder(t)
	f.write("data/a.parquet", "PAR1", time.Hour)
	f.set.TableFolders = func(context.Context) ([]string, error) { return []string{f.dir + "/data"}, nil }
	_, err := f.set.List(t.Context())
	require.ErrorContains(t, err, "overlaps the Iceberg table")
}

func TestTheContentHashNeverChanges(t *testing.T) {
	text := strings.Repeat("0123456789", 60_000)
	hash, err := HashOf(t.Context(), io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
	require.NoError(t, err)
	require.Equal(t, "fd62d5c50f45c4696b16048649e35956", hex.EncodeToString(hash[:]))
}
