package expiry

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/avro/ocf"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

var everything = job.ExpireOptions{OlderThan: allOld.OlderThan, Orphans: true, OrphansOlderThan: allOld.OlderThan, Unsafe: true, MaxOrphanShare: 1}

// editAvro writes a manifest or list again as another engine would, with no checksum.
func (f *fixture) editAvro(location string, codec ocf.Codec, edit func(record map[string]any)) {
	reader := must(ocf.NewReader(bytes.NewReader(must(os.ReadFile(onDisk(location))))))
	var file bytes.Buffer
	options := []ocf.WriterOpt{ocf.WithSchema(string(reader.Metadata()["avro.schema"])), ocf.WithSyncMarker([16]byte{1, 2, 3})}
	if codec != nil {
		options = append(options, ocf.WithCodec(codec))
	}
	writer := must(ocf.NewWriter(&file, reader.Schema(), options...))
	for {
		var record map[string]any
		if reader.Decode(&record) != nil {
			break
		}
		edit(record)
		require.NoError(f, writer.Encode(record))
	}
	require.NoError(f, writer.Close())
	require.NoError(f, os.WriteFile(onDisk(location), file.Bytes(), 0o644))
}

// needs returns the files of the current snapshot, by kind.
func (f *fixture) needs() map[job.FileKind][]string {
	files, tbl := map[job.FileKind][]string{}, f.table()
	walk := lake.Walk{Visit: func(file lake.Needed) { files[fileKinds[file.Kind]] = append(files[fileKinds[file.Kind]], file.Path) }}
	require.NoError(f, walk.Run(f.Context(), tbl, []tablemeta.Snapshot{*tbl.Metadata().CurrentSnapshot()}))
	return files
}

// partlyCompacted commits files that are numbered as Spark's are, and replaces the first few.
func (f *fixture) partlyCompacted(count, replaced int) (paths []string) {
	var files []*manifest.File
	for i := range count {
		paths = append(paths, f.plant(f.path(fmt.Sprintf("data/00000-7-write-%05d.parquet", i))))
		files = append(files, described(paths[i])...)
	}
	tbl := must(f.table().Commit(f.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: files}))
	must(tbl.Commit(f.Context(), lake.Change{Operation: tablemeta.OpReplace, Remove: must(tbl.Files(f.Context()))[:replaced], Add: described(f.newFile())}))
	return paths
}

// garble changes one path in the current manifests.
func (f *fixture) garble(from, to string) {
	for _, manifest := range f.needs()[job.ManifestFile] {
		f.editAvro(manifest, nil, func(entry map[string]any) {
			if file := entry["data_file"].(map[string]any); file["file_path"] == from {
				file["file_path"] = to
			}
		})
	}
}

func TestFlippedBitsWithoutChecksumsDeleteNothingLive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, codec := range []ocf.Codec{nil, ocf.DeflateCodec(6)} {
		f := newFixture(t, nil)
		f.partlyCompacted(16, 3)
		needs := f.needs()
		targets := slices.Concat(needs[job.ManifestFile], needs[job.ManifestListFile])
		live := slices.Concat(targets, needs[job.DataFile])
		for i := range live {
			live[i] = onDisk(live[i])
		}
		for _, location := range targets {
			f.editAvro(location, codec, func(map[string]any) {})
		}
		// The second round has no older snapshot to compare with.
		for range 2 {
			stopped := 0
			for range 150 {
				path := onDisk(targets[random.IntN(len(targets))])
				whole := must(os.ReadFile(path))
				records := bytes.Index(whole, whole[len(whole)-16:])
				flipped := slices.Clone(whole)
				at := records + random.IntN(len(whole)-records)
				flipped[at] ^= 1 << random.IntN(8)
				require.NoError(t, os.WriteFile(path, flipped, 0o644))
				if plan, err := f.tryExpire(everything, true, nil); err != nil {
					stopped++
				} else {
					for _, file := range plan.Files {
						require.NotContains(t, live, onDisk(file.Path), "byte %d of %s", at, path)
					}
				}
				require.NoError(t, os.WriteFile(path, whole, 0o644))
			}
			assert.Greater(t, stopped, 50)
			assert.Empty(t, f.expire(allOld).Kept)
			f.exist(live...)
		}
	}
}

func TestPathGarbledIntoNothingStopsTheJob(t *testing.T) {
	f := newFixture(t, nil)
	paths := f.partlyCompacted(4, 1)
	f.garble(paths[2], paths[2]+"x")
	assert.Equal(t, fault.Corrupt, f.refuses(allOld, paths[2]+"x"))
}

func TestPathGarbledIntoASiblingLosesNeither(t *testing.T) {
	for name, sibling := range map[string]int{"a replaced one": 0, "a live one": 3} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nil)
			paths := f.partlyCompacted(4, 1)
			f.garble(paths[2], paths[sibling])
			for range 2 {
				kept := f.expire(everything).Kept
				require.Len(t, kept, 1)
				assert.Equal(t, job.KeptNoEvidence, kept[0].Reason)
				assert.Equal(t, paths[2], onDisk(kept[0].Paths[0]))
				f.exist(paths[1:]...)
			}
		})
	}
}

func TestListWithoutCountsMustAddUpToItsSnapshot(t *testing.T) {
	f := newFixture(t, map[string]string{"format-version": "1"})
	paths := f.partlyCompacted(4, 1)
	needs := f.needs()
	f.editAvro(needs[job.ManifestListFile][0], nil, func(line map[string]any) { line["existing_files_count"] = nil })
	for _, manifest := range needs[job.ManifestFile] {
		f.editAvro(manifest, nil, func(entry map[string]any) {
			if entry["data_file"].(map[string]any)["file_path"] == paths[2] {
				entry["status"] = 2
			}
		})
	}
	assert.Equal(t, fault.Corrupt, f.refuses(allOld, "hold 3 files"))
}

func TestLostFileOfAnOlderSnapshotStopsTheJobUntilThatExpires(t *testing.T) {
	f := newFixture(t, nil)
	f.append(f.newFile())
	lost := f.rewrite()
	f.rewrite()
	require.NoError(t, os.Remove(onDisk(lost)))
	assert.Equal(t, fault.Failed, f.refuses(job.ExpireOptions{OlderThan: allOld.OlderThan, RetainLast: new(2)}, "--older-than"))
	assert.Equal(t, 2, f.expire(allOld).SnapshotsExpired)
}

func TestFilesThatExpiredSnapshotsAloneHoldGo(t *testing.T) {
	t.Run("rollback", func(t *testing.T) {
		f := newFixture(t, nil)
		live, before := f.append(f.newFile()), f.head()
		undone := []string{f.append(f.newFile()), f.rewrite()}
		must(f.table().SetRef(t.Context(), tablemeta.MainBranch, tablemeta.SnapshotRef{SnapshotID: before, SnapshotRefType: tablemeta.BranchRef}))
		assert.Empty(t, f.expire(allOld).Kept)
		f.exist(live)
		f.gone(undone...)
	})
	t.Run("a tag that outlives the record of the removal", func(t *testing.T) {
		f := newFixture(t, nil)
		old := []string{f.append(f.newFile()), f.append(f.newFile())}
		f.tag(f.head())
		f.rewrite()
		f.append(f.newFile())
		f.append(f.newFile())
		f.expire(allOld)
		f.exist(old...)
		f.tag(f.head())
		assert.Empty(t, f.expire(allOld).Kept)
		f.gone(old...)
	})
}

func TestDamagedExpiredManifestIsNoEvidenceAndNoObstacle(t *testing.T) {
	f := newFixture(t, nil)
	old := f.append(f.newFile())
	manifest := f.needs()[job.ManifestFile][0]
	live := f.rewrite()
	f.plant(manifest)
	assert.Equal(t, 1, f.expire(allOld).SnapshotsExpired)
	f.exist(old, live)
	f.expire(orphans)
	f.gone(old, manifest)
}
