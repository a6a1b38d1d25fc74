package datafile

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/storage"
)

// Condition chooses rows by their values, and rules out the files and row groups that have none such.
type Condition interface {
	Leaves() []*parquetrow.Leaf
	Matches(row parquetrow.Row) bool
	RulesOutFile(file *manifest.File) bool
	RulesOutGroup(file *manifest.File, parquet *parquetrow.File, group int) (bool, error)
}

// ScanOptions narrow a scan.
type ScanOptions struct {
	// Only lists the leaves to read; the others read as null. Nil reads all.
	Only []*parquetrow.Leaf
	// Where, if set, leaves out the rows that do not match. Its leaves are read too.
	Where Condition
	// Skip rules out files and row groups by their bounds.
	Skip func(geometry.Box) bool
	// Lookup rules out row groups by their Bloom filters.
	Lookup *parquetrow.Lookup
	// Groups, if set, lists the row groups to read of each file, in order.
	Groups      map[*manifest.File][]int
	KeepDeleted bool
	// Verify also checks all that the scan has no need of: the other columns, Bloom filters, and the rest of
	// each delete file. It leaves a data file's row count and size for the caller to compare with the manifest's.
	Verify bool
	// Budget bounds the pages that are open at once, and the equality deletes. Zero bytes are no bound.
	Budget scratch.Budget
	// OnFileError may return nil to go on without the rest of a file that cannot be read.
	// It is called at most once a file.
	OnFileError func(file *manifest.File, err error) error
}

// Batch is some rows of one row group. Its memory is reused after the call that receives it.
type Batch struct {
	File *manifest.File
	parquetrow.Batch

	source *openFile
}

// FileAsStored returns the true row count and size of a batch's file, whatever its manifest says.
func (b *Batch) FileAsStored() (rows, size int64) { return b.source.Rows(), b.source.Size() }

// ScanStats count what a scan read and skipped. Groups are those of the files that it opened.
type ScanStats struct {
	FilesRead, FilesSkipped   int64
	GroupsRead, GroupsSkipped int64
	// RowsRead counts deleted rows too.
	RowsRead, RowsDeleted int64
}

// scan is one call of Scan.
type scan struct {
	*Dataset
	opts    ScanOptions
	visit   func(worker int, b *Batch) error
	deletes *deleteIndex
	memory  *scratch.Allowance
	stats   ScanStats
	// wholeUpTo is the size of the files that an object store sends in one request.
	wholeUpTo int64
}

// scanFile is opened by the first split to need it, and closed by the last.
type scanFile struct {
	file    *manifest.File
	once    sync.Once
	parquet *openFile
	deletes *fileDeletes
	err     error
	failed  atomic.Bool
	splits  atomic.Int64
}

// split is the row groups of a file that start in a range of bytes.
type split struct {
	file     *scanFile
	from, to int64

	// Once chosen, groups are those that nothing rules out.
	chosen bool
	groups []int
	err    error
}

// scanWorkerMemory is what a worker's buffers take however small the pages.
const scanWorkerMemory = 4 << 20

type scanWorker struct {
	rows, keys parquetrow.Reader
	batch      Batch
}

// Scan reads files on as many cores as its memory allows, in no fixed order, and
// leaves out deleted rows. Workers are numbered below parallel.Workers.
func (d *Dataset) Scan(ctx context.Context, files []*manifest.File, opts ScanOptions, visit func(worker int, b *Batch) error) (ScanStats, error) {
	if opts.Budget.Bytes == 0 {
		opts.Budget.Bytes = math.MaxInt64
	}
	if opts.Where != nil && opts.Only != nil {
		opts.Only = append(slices.Clip(opts.Only), opts.Where.Leaves()...)
	}
	s := &scan{Dataset: d, opts: opts, visit: visit, memory: scratch.NewAllowance(opts.Budget.Bytes), deletes: newDeleteIndex(d.Table, opts.Budget.Bytes)}
	s.deletes.verify = opts.Verify
	var opened []*scanFile
	var total int64
	for _, file := range files {
		if box, ok := d.FileBox(file); ok && opts.Skip != nil && opts.Skip(box) || opts.Where != nil && opts.Where.RulesOutFile(file) {
			s.stats.FilesSkipped++
			continue
		}
		if !opts.KeepDeleted {
			s.deletes.add(file)
		}
		opened, total = append(opened, &scanFile{file: file}), total+file.Size
	}
	s.stats.FilesRead = int64(len(opened))

	cores := min(int64(parallel.Workers()), max(opts.Budget.Bytes/scanWorkerMemory, 2))
	splitSize := min(max(total/(16*cores), 512<<10), 8<<20, max(opts.Budget.Bytes/(4*cores), 512<<10))
	var window int64
	if slices.ContainsFunc(opened, func(f *scanFile) bool { _, local := pathname.Local(f.file.Path); return !local }) {
		ctx, window = storage.Caching(ctx, min(max(opts.Budget.Bytes/4, 2*remoteSplit), 16*remoteSplit))
		window = min(window/2, max(opts.Budget.Bytes/4, remoteSplit))
		splitSize = min(max(splitSize, remoteSplit), max(window/2, 512<<10))
		if opts.Skip == nil && opts.Groups == nil {
			s.wholeUpTo = min(splitSize, remoteSplit)
		}
	}
	var splits []split
	for _, file := range opened {
		from := int64(math.MinInt64)
		for to := splitSize; to < file.file.Size; to += splitSize {
			splits, from = append(splits, split{file: file, from: from, to: to}), to
			file.splits.Add(1)
		}
		splits = append(splits, split{file: file, from: from, to: math.MaxInt64})
		file.splits.Add(1)
	}
	workers := make([]scanWorker, cores)
	var err error
	if window > 0 {
		err = s.readAhead(ctx, splits, window, splitSize, workers)
	} else {
		err = parallel.Each(ctx, len(splits), len(workers), func(ctx context.Context, worker, i int) error {
			return s.readSplit(ctx, &splits[i], worker, &workers[worker])
		})
	}
	for _, file := range opened {
		file.close()
	}
	return s.stats, err
}

func (f *scanFile) close() {
	if f.parquet != nil {
		f.parquet.close()
	}
	f.parquet, f.deletes = nil, nil
}

func (s *scan) open(ctx context.Context, file *scanFile) (err error) {
	tail := footerGuess(file.file, s.Shape)
	if file.file.Size <= s.wholeUpTo {
		tail = file.file.Size
	}
	if file.parquet, err = openWithTail(ctx, s.Table, file.file, s.Shape, tail); err != nil {
		return err
	}
	// Audit repairs both the values and the statistics of boxes.
	file.parquet.SkipCrossCheck(s.BoxLeaves())
	if !s.opts.Verify {
		err = file.parquet.checkCounts()
	}
	if err == nil {
		err = file.parquet.CheckColumns(statsOf(file.file))
	}
	if err == nil && !s.opts.KeepDeleted {
		file.deletes, err = s.deletes.load(ctx, file.parquet)
	}
	return err
}

// choose opens a split's file, unless another split has, and finds its row groups.
func (s *scan) choose(ctx context.Context, sp *split) {
	file := sp.file
	file.once.Do(func() { file.err = s.open(ctx, file) })
	if sp.chosen, sp.err = true, file.err; sp.err == nil && !file.failed.Load() {
		sp.groups, sp.err = s.chooseGroups(sp)
	}
}

func (s *scan) readSplit(ctx context.Context, sp *split, worker int, buffers *scanWorker) error {
	file := sp.file
	if !sp.chosen {
		s.choose(ctx, sp)
	}
	defer func() {
		if file.splits.Add(-1) == 0 {
			file.close()
		}
	}()
	err, visitFailed := sp.err, false
	if err == nil && len(sp.groups) > 0 && !file.failed.Load() {
		err = s.readGroups(ctx, sp, buffers, func(b *Batch) error {
			err := s.visit(worker, b)
			visitFailed = err != nil
			return err
		})
	}
	if err == nil || visitFailed || ctx.Err() != nil || s.opts.OnFileError == nil {
		return err
	}
	if file.failed.Swap(true) {
		return nil
	}
	return s.opts.OnFileError(file.file, err)
}

// chooseGroups returns the row groups of a split that nothing rules out.
func (s *scan) chooseGroups(sp *split) (groups []int, err error) {
	p := sp.file.parquet
	for group := range p.Footer().RowGroups {
		if start := p.GroupOffset(group); start < sp.from || start >= sp.to {
			continue
		}
		if _, listed := slices.BinarySearch(s.opts.Groups[sp.file.file], group); s.opts.Groups != nil && !listed {
			continue
		}
		groups = append(groups, group)
	}
	keep := func(rulesOut func(group int) (bool, error)) {
		groups = slices.DeleteFunc(groups, func(group int) (absent bool) {
			if err == nil {
				absent, err = rulesOut(group)
			}
			return absent
		})
	}
	all := len(groups)
	keep(func(group int) (bool, error) { return s.rulesOut(p, group) })
	if filters, _ := joined(s.opts.Lookup.RangesToRead(p.File, groups)); err == nil && len(filters) > 0 {
		err = p.prefetch(filters)
	}
	keep(func(group int) (bool, error) { return s.opts.Lookup.RulesOut(p.File, group) })
	atomic.AddInt64(&s.stats.GroupsSkipped, int64(all-len(groups)))
	return groups, err
}

func (s *scan) rulesOut(p *openFile, group int) (bool, error) {
	if s.opts.Skip != nil {
		if box, ok := s.FooterBox(p.File, group); ok && s.opts.Skip(box) {
			return true, nil
		}
	}
	if s.opts.Where != nil {
		return s.opts.Where.RulesOutGroup(p.entry, p.File, group)
	}
	return false, nil
}

func (s *scan) readGroups(ctx context.Context, sp *split, buffers *scanWorker, visit func(*Batch) error) error {
	p, groups := sp.file.parquet, sp.groups
	need := min(p.MemoryToRead(groups, s.opts.Only, s.opts.Verify), s.opts.Budget.Bytes)
	release, err := s.memory.Claim(ctx, need)
	if err != nil {
		return err
	}
	defer release()
	buffers.rows.Verify = s.opts.Verify
	buffers.rows.Pages = scratch.Budget{Bytes: max(need*3/4, scanWorkerMemory), Dir: s.opts.Budget.Dir}
	atomic.AddInt64(&s.stats.GroupsRead, int64(len(groups)))

	isDeleted, err := sp.file.deletes.inGroups(ctx, groups, &buffers.keys)
	if err != nil {
		return err
	}
	return buffers.rows.Read(ctx, p.File, groups, s.opts.Only, func(read *parquetrow.Batch) error {
		b := &buffers.batch
		*b = Batch{File: p.entry, Batch: *read, source: p}
		atomic.AddInt64(&s.stats.RowsRead, int64(len(b.Rows)))
		if isDeleted != nil {
			deleted := b.keep(func(i int) bool { return !isDeleted(uint64(b.Positions[i])) })
			atomic.AddInt64(&s.stats.RowsDeleted, int64(deleted))
		}
		if s.opts.Where != nil {
			b.keep(func(i int) bool { return s.opts.Where.Matches(b.Rows[i]) })
		}
		if len(b.Rows) == 0 {
			return nil
		}
		return visit(b)
	})
}

// keep drops the rows that are not wanted, and counts them.
func (b *Batch) keep(wanted func(i int) bool) (dropped int) {
	kept := 0
	for i := range b.Rows {
		if wanted(i) {
			b.Rows[kept], b.Positions[kept] = b.Rows[i], b.Positions[i]
			kept++
		}
	}
	dropped, b.Rows, b.Positions = len(b.Rows)-kept, b.Rows[:kept], b.Positions[:kept]
	return dropped
}
