package datafile

import (
	"context"
	"math"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/sortkeys"
)

// laneWriter turns one lane into files.
type laneWriter struct {
	*finishing
	lane    *lane
	workers int
	// ratio is the size on disk of a byte of rows, once it matters.
	ratio float64
	// Outliers get files of their own when a lane has several, so that they do not spoil the bounds of each.
	files, outliers *fileWriter
}

func (f *finishing) writeLane(ctx context.Context, l *lane, workers int) error {
	lw := &laneWriter{finishing: f, lane: l, workers: workers}
	lw.files = lw.newFileWriter()
	lw.outliers = lw.files
	defer func() {
		lw.files.abandon()
		lw.outliers.abandon()
	}()
	if len(l.blocks) == 0 {
		if err := lw.write(ctx, l.records); err != nil {
			return err
		}
		l.records = nil
	} else {
		for _, s := range stretches(l.blocks, f.limit*3/4) {
			if err := lw.writeStretch(ctx, s); err != nil {
				return err
			}
		}
	}
	if err := lw.files.finish(); err != nil {
		return err
	}
	return lw.outliers.finish()
}

func (lw *laneWriter) newFileWriter() *fileWriter {
	order, declared := string(lw.order), lw.sortOrder
	if sorted := lw.lane.sorted; sorted != nil {
		if order = keptOrder; !sorted.disturbed.Load() {
			declared = sorted.orderID
		}
	}
	return &fileWriter{
		table: lw.dataset.Table, shape: lw.dataset.Shape, settings: lw.settings, sortOrder: declared,
		template: manifest.File{Content: iceberg.EntryContentData, SpecID: lw.dataset.specID(), Partition: lw.lane.partition},
		folder:   lw.scattering.folderOf(lw.lane.region),
		footer:   map[string]string{orderKey: order, runKey: lw.run},
		created: func(file *manifest.File) {
			lw.mu.Lock()
			defer lw.mu.Unlock()
			lw.written = append(lw.written, file)
		},
	}
}

func (lw *laneWriter) writeStretch(ctx context.Context, s stretch) error {
	release, err := lw.loading.claim(ctx, s.memory)
	if err != nil {
		return err
	}
	defer release()
	// A stretch that leaves no memory for other lanes takes their cores too.
	lw.workers = max(lw.workers, encoders(min(float64(s.memory)/float64(lw.limit), 1)), 2)
	memory, err := scratch.Map(s.size())
	if err != nil {
		return err
	}
	defer scratch.Unmap(memory)
	records, err := lw.load(ctx, lw.lane, s, memory)
	if err != nil {
		return err
	}
	return lw.write(ctx, records)
}

// write arranges rows and appends them to the lane's files.
func (lw *laneWriter) write(ctx context.Context, all []record) error {
	records, boxes, sizes, bytes := lw.measure(all)
	lw.rowsDone.Add(int64(len(all) - len(records)))
	if len(records) == 0 {
		return nil
	}
	target := float64(lw.settings.TargetFileSize)
	if lw.ratio == 0 && float64(lw.lane.bytes) > target {
		if err := lw.sampleRatio(records); err != nil {
			return err
		}
		if float64(lw.lane.bytes)*lw.ratio > target {
			lw.outliers = lw.newFileWriter()
		}
	}
	limits := lw.settings.Limits
	limits.OtherRows, limits.TableRows = lw.lane.rows-int64(len(all)), max(lw.dataset.tableRows(), lw.allRows)
	limits.Files = max(int(math.Ceil(float64(bytes)*lw.ratio/target)), 1)
	var groups []sortkeys.Group
	if lw.lane.sorted == nil {
		groups = lw.order.Arrange(boxes, sizes, limits)
	} else {
		groups = sortkeys.ArrangeByKey(sizes, limits, func(row int32) sortkeys.Key { return lw.keyOf(lw.lane, records[row]) })
	}
	fileSize := int64(float64(bytes) * lw.ratio / float64(limits.Files))

	return lw.writeGroups(ctx, groups, records, sizes, fileSize)
}

// writeGroups encodes groups side by side. They get their memory, and are written, in order.
func (lw *laneWriter) writeGroups(laneCtx context.Context, groups []sortkeys.Group, records []record, sizes []uint32, fileSize int64) error {
	claims, writes := newTurns(len(groups)), newTurns(len(groups))
	return parallel.Each(laneCtx, len(groups), lw.workers, func(ctx context.Context, _, i int) error {
		group := groups[i]
		members, groupBytes := make([]record, len(group.Rows)), int64(0)
		for i, row := range group.Rows {
			members[i], groupBytes = records[row], groupBytes+int64(sizes[row])
		}
		if err := claims.await(ctx, i); err != nil {
			return err
		}
		// An encoder holds a row group about twice over.
		release, err := lw.encoding.claim(ctx, 2*groupBytes+encoderOverhead)
		if err != nil {
			return err
		}
		defer release()
		claims.pass(i)
		encoder := newEncoder(lw.dataset.Shape, lw.settings)
		defer encoder.release()
		encoder.geo = lw.lane.spatial.newGeoStats()
		if err := lw.encode(encoder, members); err != nil {
			return err
		}
		if err := writes.await(ctx, i); err != nil {
			return err
		}
		to, coming := lw.files, int64(0)
		if group.Outliers {
			to = lw.outliers
		} else if i == 0 || groups[i-1].File != group.File {
			coming = fileSize
		}
		// Files end where the arrangement planned. Only a bad estimate ends one elsewhere.
		if coming > 0 && (i > 0 || to.size+coming > lw.settings.TargetFileSize) || float64(to.size+encoder.size()) > 1.5*float64(lw.settings.TargetFileSize) {
			if err := to.finish(); err != nil {
				return err
			}
		}
		// A file outlives this call, and so needs the lane's context.
		if err := to.append(laneCtx, encoder, !group.Empty); err != nil {
			return err
		}
		writes.pass(i)
		lw.env.Report(job.Progress{Stage: "write", Done: lw.rowsDone.Add(int64(len(group.Rows))), Total: lw.allRows, Unit: job.Rows})
		return nil
	})
}

// encoderOverhead is the compressor's own memory.
const encoderOverhead = 1 << 20

// turns lets numbered goroutines through one after another.
type turns []chan struct{}

func newTurns(n int) turns {
	t := make(turns, n+1)
	for i := range t {
		t[i] = make(chan struct{})
	}
	close(t[0])
	return t
}

func (t turns) await(ctx context.Context, i int) error {
	select {
	case <-t[i]:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t turns) pass(i int) { close(t[i+1]) }

// encode makes one row group of records.
func (lw *laneWriter) encode(e *encoder, records []record) error {
	e.shared = lw.shared.byLeaf
	var rows [fetchedRows]Row
	for _, run := range fetching(records, int(lw.lane.bytes/lw.lane.rows)) {
		for i, r := range run {
			rows[i] = r.row()
		}
		if err := e.add(rows[:len(run)]); err != nil {
			return err
		}
	}
	return e.finish()
}

// measure drops the rows that are not kept, in place, and reads the others' boxes and sizes.
func (lw *laneWriter) measure(records []record) (kept []record, boxes []geometry.Box, sizes []uint32, bytes int64) {
	boxes, sizes = make([]geometry.Box, len(records)), make([]uint32, len(records))
	lw.eachHead(records, func(i int, r record) {
		if lw.keep == nil || lw.keep(r.tag(), r.row()) {
			boxes[i], sizes[i] = lw.lane.spatial.Box(r.row()), r.size()
		}
	})
	n := 0
	for i, size := range sizes {
		if size == 0 {
			continue
		}
		if n < i {
			records[n], boxes[n], sizes[n] = records[i], boxes[i], size
		}
		n, bytes = n+1, bytes+int64(size)
	}
	return records[:n], boxes[:n], sizes[:n], bytes
}

func (lw *laneWriter) sampleRatio(records []record) error {
	var sample []record
	var bytes int64
	limits := lw.settings.Limits
	for i := 0; i < len(records) && len(sample) < limits.GroupRows && bytes < limits.GroupBytes; i += len(records)/limits.GroupRows + 1 {
		sample, bytes = append(sample, records[i]), bytes+int64(records[i].size())
	}
	encoder := newEncoder(lw.dataset.Shape, lw.settings)
	defer encoder.release()
	err := lw.encode(encoder, sample)
	lw.ratio = float64(encoder.size()) / float64(bytes)
	return err
}
