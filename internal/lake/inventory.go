package lake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parallel"
)

// fewFiles is how many are too few to sample or to count against a job's memory.
const fewFiles = 1000

// countLive counts the files of the main branch, from its summary if that shows them to be few. Otherwise it returns the list too.
func (t *Table) countLive(ctx context.Context) (counts fileCounts, list []manifest, err error) {
	snapshot := t.Metadata().CurrentSnapshot()
	if stated, known := totalsOf(snapshot); known && stated["data-files"]+stated["delete-files"] <= fewFiles {
		return fileCounts{stated["data-files"], stated["delete-files"]}, nil, nil
	}
	list, _, err = t.readList(ctx, snapshot)
	for _, m := range list {
		counts[m.Content] += int64(m.liveFiles())
	}
	return counts, list, t.explainMissing(ctx, err)
}

// SampleFiles returns the data files of a small table, and some from all over a large one, without their deletes.
func (t *Table) SampleFiles(ctx context.Context) ([]*File, error) {
	const places, filesEach = 8, 4
	counts, list, err := t.countLive(ctx)
	if err != nil {
		return nil, err
	} else if counts[0]+counts[1] <= fewFiles {
		return t.Files(ctx)
	}
	list = slices.DeleteFunc(list, func(m manifest) bool { return m.Content != iceberg.ManifestContentData })
	wanted, passed := make([]int, len(list)), int64(0)
	for i, place := 0, int64(0); i < len(list); i++ {
		for passed += int64(list[i].liveFiles()); place*counts[0] < passed*places; place++ {
			wanted[i] += filesEach
		}
	}
	samples, enough := make([][]*File, len(list)), errors.New("enough")
	err = parallel.IO(ctx, list, func(ctx context.Context, i int, m manifest) error {
		if wanted[i] == 0 {
			return nil
		}
		_, err := t.scanManifest(ctx, &m, func(file *File) error {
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

// ReserveList takes the list of the table's files out of a job's memory, with what the job keeps besides for each file.
// It leaves it to the job to report a list that cannot be read.
func (t *Table) ReserveList(ctx context.Context, env job.Env, besides int64) (job.Env, error) {
	counts, _, err := t.countLive(ctx)
	if err != nil || counts[0]+counts[1] <= fewFiles {
		return env, nil
	}
	sample, err := t.SampleFiles(ctx)
	if err != nil || len(sample) == 0 {
		return env, nil
	}
	var sampled int64
	for _, file := range sample {
		sampled += file.memory()
	}
	// A delete file has two paths for bounds, and comes with a copy of its data file.
	each := sampled / int64(len(sample))
	return env.Holding(counts[0]*(each+besides)+counts[1]*3*each, fmt.Sprintf("the %d files of %s", counts[0]+counts[1], t.name))
}

// memory is what a file takes in the list.
func (f *File) memory() int64 {
	const pointers, sliceSize = 64, 32
	size := int(unsafe.Sizeof(*f)) + len(f.Path) + len(f.Columns) + 8*len(f.SplitOffsets)
	for _, value := range f.Partition {
		size += sliceSize + len(value)
	}
	// The allocator rounds sizes up.
	return int64(size+size/16) + pointers
}
