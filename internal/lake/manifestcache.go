package lake

import (
	"context"
	"sync"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
)

// manifestCache holds the files of the manifests that were last asked for, so
// that a job's commits and their retries read only the manifests that are new.
type manifestCache struct {
	mu    sync.Mutex
	files map[manifestKey][]*manifest.File
}

// manifestKey has all that a manifest's files depend on: an upgrade to format 3
// gives an old manifest row ids, and a new schema may widen partition values.
type manifestKey struct {
	path       string
	firstRowID int64
	schemaID   int
}

func (t *Table) manifestKey(m *manifest.Manifest) manifestKey {
	key := manifestKey{m.Path, -1, t.Metadata().CurrentSchema().ID}
	if m.FirstRowID != nil {
		key.firstRowID = *m.FirstRowID
	}
	return key
}

// readManifests returns the live files of each manifest. They are shared: do not change them.
func (t *Table) readManifests(ctx context.Context, list []manifest.Manifest) ([][]*manifest.File, error) {
	t.manifests.mu.Lock()
	cached := t.manifests.files
	t.manifests.mu.Unlock()

	read, keys := make(map[manifestKey][]*manifest.File, len(list)), make([]manifestKey, len(list))
	for i := range list {
		keys[i] = t.manifestKey(&list[i])
		read[keys[i]] = nil
	}
	moved := leavingFiles(cached, read)
	files := make([][]*manifest.File, len(list))
	err := parallel.IO(ctx, list, func(ctx context.Context, i int, m manifest.Manifest) (err error) {
		var ok bool
		if files[i], ok = cached[keys[i]]; !ok && !m.OnlyRemovals() {
			files[i], err = t.readManifest(ctx, &m, moved)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, key := range keys {
		read[key] = files[i]
	}
	t.manifests.mu.Lock()
	t.manifests.files = read
	t.manifests.mu.Unlock()
	return files, nil
}

// leavingFiles indexes the data files of the cached manifests that are no longer wanted. Most
// have only moved to a new manifest, and the job still holds them, so a second copy would double the list.
func leavingFiles(cached, wanted map[manifestKey][]*manifest.File) map[string]*manifest.File {
	byPath := map[string]*manifest.File{}
	for key, files := range cached {
		if _, stays := wanted[key]; stays {
			continue
		}
		for _, file := range files {
			if _, twice := byPath[file.Path]; twice || !file.IsData() {
				byPath[file.Path] = nil
			} else {
				byPath[file.Path] = file
			}
		}
	}
	return byPath
}

// streamManifests visits the live files of manifests in order. It holds a few manifests at a time, and caches none.
func (t *Table) streamManifests(ctx context.Context, list []manifest.Manifest, visit func(*manifest.File) error) error {
	for len(list) > 0 {
		step := 1
		for held := list[0].LiveFiles(); step < len(list); step++ {
			if held += list[step].LiveFiles(); held > maxAddedFiles {
				break
			}
		}
		read := make([][]*manifest.File, step)
		err := parallel.IO(ctx, list[:step], func(ctx context.Context, i int, m manifest.Manifest) (err error) {
			read[i], err = t.readManifest(ctx, &m, nil)
			return err
		})
		if err != nil {
			return t.staleIfExpired(ctx, err)
		}
		if err := visitAll(read, visit); err != nil {
			return err
		}
		list = list[step:]
	}
	return nil
}

func visitAll(byManifest [][]*manifest.File, visit func(*manifest.File) error) error {
	for _, files := range byManifest {
		for _, file := range files {
			if err := visit(file); err != nil {
				return err
			}
		}
	}
	return nil
}
