package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
)

// passedVersion goes up when the format or a check changes, so that every file is read again.
const passedVersion = 2

type passedFile struct {
	Version int `json:"version"`
	// Marks are 16 bytes each.
	Marks []byte `json:"marks"`
}

// A mark stands for a file together with all else that its verdict depends on. Zero vouches for nothing.
type mark [16]byte

// passed is the set of files in which an audit found nothing.
type passed map[mark]bool

func passedPath(tbl *lake.Table) string { return tbl.StatePath("audit", "passed.json") }

// loadPassed starts afresh if the record is damaged or of another version: that costs only time.
func loadPassed(ctx context.Context, env job.Env, tbl *lake.Table) passed {
	var stored passedFile
	data, err := tbl.Storage().ReadFile(ctx, passedPath(tbl))
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		env.Log.Warn("cannot read which files passed before, so all are checked", "cause", err)
	}
	set := passed{}
	for rest := stored.Marks; err == nil && stored.Version == passedVersion && len(rest) >= len(mark{}); rest = rest[len(mark{}):] {
		set[mark(rest)] = true
	}
	return set
}

// save only warns if it fails, so that a table on read-only storage can be audited.
func (p passed) save(ctx context.Context, env job.Env, tbl *lake.Table) {
	stored := passedFile{Version: passedVersion}
	for m := range maps.Keys(p) {
		stored.Marks = append(stored.Marks, m[:]...)
	}
	data, err := json.Marshal(stored)
	if err == nil {
		err = tbl.Storage().WriteFile(ctx, passedPath(tbl), data)
	}
	if err != nil {
		env.Log.Warn("cannot record which files passed", "cause", err)
	}
}

// marker returns the function that marks files under a layout and rules, as they are now stored.
func marker(dataset *datafile.Dataset, rules Rules, stamps map[string]stamp) func(*manifest.File) mark {
	setting := fmt.Append(nil, dataset.String(), rules)
	for _, leaf := range dataset.SpatialLeaves() {
		setting = fmt.Append(setting, " ", leaf.ID)
	}
	return func(file *manifest.File) mark {
		isUnseen := func(f *manifest.File) bool { return stamps[f.Path] == stamp{} }
		if isUnseen(file) || slices.ContainsFunc(file.Deletes, isUnseen) {
			return mark{}
		}
		text := fmt.Appendf(slices.Clip(setting), " %q %d %d %s %v", file.Path, file.Rows, file.Size, file.PartitionKey(), stamps[file.Path])
		claims := dataset.FileClaims(file)
		for _, r := range newClaim("", &dataset.Profile, claims).ranges {
			text = fmt.Append(text, " ", r.low, r.high, r.allNull)
		}
		text = fmt.Append(text, " ", claims.Native)
		// A rollback can bring back a faulty row that was deleted when the file passed.
		var deletes []string
		for _, d := range file.Deletes {
			deletes = append(deletes, fmt.Sprint(d.Path, " ", d.ContentOffset, stamps[d.Path]))
		}
		slices.Sort(deletes)
		return xxh3.Hash128(fmt.Appendf(text, " %q", deletes)).Bytes()
	}
}

// plan splits files into those to read and those that passed before.
func plan(files []*manifest.File, known passed, markOf func(*manifest.File) mark) (check, skip []*manifest.File) {
	for _, file := range files {
		if m := markOf(file); known[m] && m != (mark{}) {
			skip = append(skip, file)
		} else {
			check = append(check, file)
		}
	}
	return check, skip
}

// A stamp changes when a file is written to or replaced. It is zero for a file that cannot be opened.
type stamp struct{ size, modified int64 }

// stampsOf looks at data files and their delete files. It comes before reading them, so that a change meanwhile shows next time.
func stampsOf(ctx context.Context, tbl *lake.Table, files []*manifest.File) (map[string]stamp, error) {
	stamps := map[string]stamp{}
	for _, file := range files {
		stamps[file.Path] = stamp{}
		for _, deletes := range file.Deletes {
			stamps[deletes.Path] = stamp{}
		}
	}
	paths := slices.Collect(maps.Keys(stamps))
	var mu sync.Mutex
	return stamps, parallel.Each(ctx, len(paths), datafile.FooterReaders(), func(ctx context.Context, _, i int) error {
		// The check of the file says why it cannot be opened.
		if opened, err := tbl.Storage().Open(ctx, paths[i]); err == nil {
			defer opened.Close()
			mu.Lock()
			defer mu.Unlock()
			stamps[paths[i]] = stamp{opened.Size(), opened.ModTime().UnixNano()}
		}
		return nil
	})
}
