package lake

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
)

// fewFiles is how many are too few to sample or to count against a job's memory.
const fewFiles = 1000

// countLive counts the files of the main branch, from its summary if that shows them to be few. Otherwise it returns the list too.
func (t *Table) countLive(ctx context.Context) (counts fileCounts, list []manifest.Manifest, err error) {
	snapshot := t.Metadata().CurrentSnapshot()
	if stated, known := totalsOf(snapshot); known && stated["data-files"]+stated["delete-files"] <= fewFiles {
		return fileCounts{stated["data-files"], stated["delete-files"]}, nil, nil
	}
	list, _, err = t.readList(ctx, snapshot)
	for _, m := range list {
		counts[m.Content] += int64(m.LiveFiles())
	}
	return counts, list, t.explainMissing(ctx, err)
}

// SampleFiles returns the data files of a small table, and some from all over a large one, without their deletes.
func (t *Table) SampleFiles(ctx context.Context) ([]*manifest.File, error) {
	const places, filesEach = 8, 4
	counts, list, err := t.countLive(ctx)
	if err != nil {
		return nil, err
	} else if counts[0]+counts[1] <= fewFiles {
		return t.Files(ctx)
	}
	list = slices.DeleteFunc(list, func(m manifest.Manifest) bool { return m.Content != iceberg.ManifestContentData })
	wanted, passed := make([]int, len(list)), int64(0)
	for i, place := 0, int64(0); i < len(list); i++ {
		for passed += int64(list[i].LiveFiles()); place*counts[0] < passed*places; place++ {
			wanted[i] += filesEach
		}
	}
	samples, enough := make([][]*manifest.File, len(list)), errors.New("enough")
	err = parallel.IO(ctx, list, func(ctx context.Context, i int, m manifest.Manifest) error {
		if wanted[i] == 0 {
			return nil
		}
		err := t.scanManifest(ctx, &m, func(file *manifest.File) error {
			if samples[i] = append(samples[i], file); len(samples[i]) == wanted[i] {
				return enough
			}
			return nil
		})
		if errors.Is(err, enough) {
			return nil
		}
		return err
	})
	return slices.Concat(samples...), t.explainMissing(ctx, err)
}

// ListMemory estimates the bytes that the list of the table's files takes, with what a job keeps besides for each file,
// and describes the list for a message. A short list counts as nothing, and so does one that cannot be read: the job reports that.
func (t *Table) ListMemory(ctx context.Context, besides int64) (bytes int64, what string) {
	counts, _, err := t.countLive(ctx)
	if err != nil || counts[0]+counts[1] <= fewFiles {
		return 0, ""
	}
	sample, err := t.SampleFiles(ctx)
	if err != nil || len(sample) == 0 {
		return 0, ""
	}
	var sampled int64
	for _, file := range sample {
		sampled += file.Memory()
	}
	// A delete file has two paths for bounds, and comes with a copy of its data file.
	each := sampled / int64(len(sample))
	return counts[0]*(each+besides) + counts[1]*3*each, fmt.Sprintf("the %d files of %s", counts[0]+counts[1], t.name)
}
