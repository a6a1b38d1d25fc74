package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// Verdict is the outcome for one file.
type Verdict struct {
	// Rows and Size are the file's true ones. Checked counts its live rows.
	Rows           int64 `json:"rows"`
	Size           int64 `json:"size"`
	Checked        int64 `json:"checked"`
	Findings       int64 `json:"findings"`
	Repairable     int64 `json:"repairable"`
	LooseBoxes     int64 `json:"loose_boxes"`
	NullGeometries int64 `json:"null_geometries"`
	// Unreadable files cannot be rewritten.
	Unreadable bool `json:"unreadable"`
}

type fileCheck struct {
	mu      sync.Mutex
	verdict Verdict
	opened  bool
	// needsIDs is set once a scan without ids has met a finding.
	needsIDs atomic.Bool
	// whole has the findings that are reported once a file, by kind.
	whole map[string]job.Finding
}

type checker struct {
	dataset *datafile.Dataset
	rules   Rules
	id      tabledef.Column
	// hasID is set while a scan reads ids, and idsDeferred while it leaves findings to such a scan.
	hasID, idsDeferred bool
	files              map[*manifest.File]*fileCheck
	report             func(job.Finding) error
}

// groupCheck is a worker's state in one row group.
type groupCheck struct {
	*checker
	file    *manifest.File
	group   int
	profile *spatial.Profile
	// isPlain says that the file has a flat box and an SRID for each planar geometry, and nothing else to check.
	isPlain bool
	// partitions has a function for each spec, or nil where geoberg cannot compute its values.
	partitions       map[int]func(parquetrow.Row) ([][]byte, error)
	partitionOf      func(parquetrow.Row) ([][]byte, error)
	footer, manifest claim
	window           window
	facts            facts
	position         int64
	// The rest is gathered for one batch.
	found, whole []job.Finding
	loose, nulls int64
}

// Check audits files and returns a verdict for each. It needs no catalog, so
// another process can run it. It calls report from several goroutines.
func Check(ctx context.Context, env job.Env, dataset *datafile.Dataset, rules Rules, files []*manifest.File, report func(job.Finding) error) ([]Verdict, error) {
	c := &checker{dataset: dataset, rules: rules, files: map[*manifest.File]*fileCheck{}, report: report}
	var canName bool
	if dataset.ID != nil {
		c.id, canName = tabledef.NewColumn(dataset.ID)
	}
	// Only findings need ids, and most files have none. The others are read again.
	c.idsDeferred = canName
	err := c.scan(ctx, env, files)
	if again := slices.DeleteFunc(slices.Clone(files), func(file *manifest.File) bool { return !c.files[file].needsIDs.Load() }); err == nil && len(again) > 0 {
		c.idsDeferred, c.hasID = false, true
		err = c.scan(ctx, env, again)
	}
	if err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(files))
	for i, file := range files {
		if verdicts[i], err = c.conclude(file); err != nil {
			return nil, err
		}
	}
	return verdicts, nil
}

// scan checks files afresh.
func (c *checker) scan(ctx context.Context, env job.Env, files []*manifest.File) error {
	for _, file := range files {
		c.files[file] = &fileCheck{verdict: Verdict{Size: file.Size}, whole: map[string]job.Finding{}}
	}
	workers := make([]*groupCheck, parallel.Workers())
	for i := range workers {
		workers[i] = &groupCheck{checker: c, partitions: map[int]func(parquetrow.Row) ([][]byte, error){}}
	}
	var done atomic.Int64
	total := datafile.RowsIn(files)
	opts := datafile.ScanOptions{Only: c.leaves(), Verify: true, Budget: env.Budget().Part(2), OnFileError: c.unreadable}
	_, err := c.dataset.Scan(ctx, files, opts, func(worker int, b *datafile.Batch) error {
		env.Report(job.Progress{Stage: "audit", Done: done.Add(int64(len(b.Rows))), Total: total, Unit: job.Rows})
		return workers[worker].checkBatch(b)
	})
	return err
}

func (c *checker) leaves() []*parquetrow.Leaf {
	leaves := c.dataset.SpatialLeaves()
	if c.hasID {
		leaves = append(leaves, c.dataset.ID)
	}
	specs := map[int]bool{}
	for file := range c.files {
		specs[file.SpecID] = true
	}
	for _, spec := range c.dataset.Table.Metadata().PartitionSpecs() {
		for _, field := range spec.Fields() {
			if specs[spec.ID()] {
				leaves = append(leaves, c.dataset.Leaf(field.SourceID()))
			}
		}
	}
	return leaves
}

// unreadableKind is empty for an error that is not the file's.
func unreadableKind(err error) string {
	switch class := fault.ClassOf(err); {
	case errors.Is(err, fs.ErrNotExist):
		return missingFile
	case class == fault.Corrupt:
		return corruptFile
	case class == fault.Failed:
		return unreadableFile
	}
	return ""
}

func (c *checker) unreadable(file *manifest.File, err error) error {
	kind := unreadableKind(err)
	if kind == "" {
		return err
	}
	detail := err.Error()
	if slices.ContainsFunc(file.Deletes, func(deletes *manifest.File) bool { return strings.Contains(detail, deletes.Path) }) {
		detail = "its delete file cannot be read: " + detail
	}
	state := c.files[file]
	state.mu.Lock()
	defer state.mu.Unlock()
	state.verdict.Unreadable, state.whole[kind] = true, newFinding(file, flaw{kind, detail})
	return nil
}

func newFinding(file *manifest.File, f flaw) job.Finding {
	return job.Finding{Kind: f.kind, File: file.Path, Detail: f.detail, Repairable: isRepairable(f.kind)}
}

func (c *checker) conclude(file *manifest.File) (Verdict, error) {
	state := c.files[file]
	v := &state.verdict
	if !state.opened && len(file.Deletes) > 0 {
		v.Rows = file.Rows // Every row is deleted, so none can be missed.
	}
	if v.Rows != file.Rows && !v.Unreadable {
		state.whole[badRecordCount] = newFinding(file, flaw{badRecordCount, fmt.Sprintf("the manifest lists %d rows, and the file has %d", file.Rows, v.Rows)})
	}
	if v.Size != file.Size && !v.Unreadable {
		state.whole[badFileSize] = newFinding(file, flaw{badFileSize, fmt.Sprintf("the manifest lists %d bytes, and the file has %d", file.Size, v.Size)})
	}
	for _, finding := range state.whole {
		v.count(finding)
		if err := c.report(finding); err != nil {
			return *v, err
		}
	}
	return *v, nil
}

func (v *Verdict) count(finding job.Finding) {
	v.Findings++
	if finding.Repairable {
		v.Repairable++
	}
}

func (g *groupCheck) start(b *datafile.Batch) {
	s := g.dataset.ProfileOf(b)
	g.file, g.group, g.profile = b.File, b.Group, s
	g.isPlain = s.MinX != nil && s.SRID != nil && s.MinZ == nil && s.Mirror == nil && !s.Spherical
	if f := g.rules.crsFault(s); f.kind != "" {
		g.whole = append(g.whole, newFinding(b.File, f))
	}
	g.footer, g.manifest = newClaim(badGroupStats, s, g.dataset.GroupClaims(b)), newClaim(badFileBounds, s, g.dataset.FileClaims(b.File))
	g.window = newWindow(&g.footer, &g.manifest)
	if _, known := g.partitions[b.File.SpecID]; !known && len(b.File.Partition) > 0 {
		// This fails for a dropped column or an unknown transform, by which readers skip nothing.
		g.partitions[b.File.SpecID], _ = g.dataset.PartitionOf(b.File.SpecID)
	}
	g.partitionOf = g.partitions[b.File.SpecID]
}

func (g *groupCheck) checkBatch(b *datafile.Batch) error {
	needsIDs := &g.files[b.File].needsIDs
	if needsIDs.Load() {
		return nil
	}
	g.found, g.whole, g.loose, g.nulls = g.found[:0], g.whole[:0], 0, 0
	if g.file != b.File || g.group != b.Group {
		g.start(b)
	}
	for i, row := range b.Rows {
		g.position = b.Positions[i]
		g.facts.load(g.profile, row)
		if !g.isPlain || !g.facts.isUsual(g.profile, g.rules.SRID) {
			g.checkRow()
		}
		if !g.window.admits(&g.facts) {
			g.checkClaims()
		}
		if g.partitionOf != nil {
			g.checkPartition()
		}
	}
	if g.idsDeferred && len(g.found)+len(g.whole) > 0 {
		needsIDs.Store(true)
		return nil
	}
	g.record(b)
	for _, finding := range g.found {
		if err := g.report(finding); err != nil {
			return err
		}
	}
	return nil
}

func (g *groupCheck) record(b *datafile.Batch) {
	state := g.files[b.File]
	state.mu.Lock()
	defer state.mu.Unlock()
	v := &state.verdict
	state.opened = true
	v.Rows, v.Size = b.FileAsStored()
	v.Checked, v.LooseBoxes, v.NullGeometries = v.Checked+int64(len(b.Rows)), v.LooseBoxes+g.loose, v.NullGeometries+g.nulls
	for _, finding := range g.found {
		v.count(finding)
	}
	for _, finding := range g.whole {
		if first, ok := state.whole[finding.Kind]; !ok || finding.Position != nil && *finding.Position < *first.Position {
			state.whole[finding.Kind] = finding
		}
	}
}

func (g *groupCheck) checkRow() {
	s, f := g.profile, &g.facts
	if f.isNull() {
		g.nulls++
		return
	}
	srid, sridFault := f.srid(s, g.rules)
	g.note(sridFault)
	g.note(f.geometryFault(s, srid))
	if boxFault := f.boxFault(s); boxFault.kind != "" {
		g.note(boxFault)
	} else if f.hasBox && f.err == nil && f.isLoose() {
		g.loose++
	}
	if s.Mirror != nil && staleMirror(s, f.row) != nil {
		g.note(flaw{staleNative, fmt.Sprintf("%s does not hold the geometry of %s", s.Mirror.Name, s.Geometry.Name)})
	}
}

func (g *groupCheck) note(f flaw) {
	if f.kind != "" {
		g.found = append(g.found, g.finding(f, nil))
	}
}

func (g *groupCheck) checkClaims() {
	if f, claimed := g.footer.check(g.profile, &g.facts); f.kind != "" {
		f.detail = fmt.Sprintf("the statistics of row group %d are wrong: %s", g.group, f.detail)
		g.found = append(g.found, g.finding(f, claimed))
	}
	if f, claimed := g.manifest.check(g.profile, &g.facts); f.kind != "" {
		f.detail = "the manifest's bounds are wrong: " + f.detail
		g.whole = append(g.whole, g.finding(f, claimed))
	}
}

func (g *groupCheck) checkPartition() {
	same := func(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }
	if values, err := g.partitionOf(g.facts.row); err == nil && !slices.EqualFunc(values, g.file.Partition, same) {
		table := g.dataset.Table
		detail := fmt.Sprintf("the file is listed under %s, and a row belongs in %s",
			table.PartitionName(g.file), table.PartitionName(&manifest.File{SpecID: g.file.SpecID, Partition: values}))
		g.whole, g.partitionOf = append(g.whole, g.finding(flaw{badPartition, detail}, nil)), nil
	}
}

// finding places a flaw at the current row. Without a claimed box it shows the row's own.
func (g *groupCheck) finding(f flaw, claimed []any) job.Finding {
	finding, row, extent := newFinding(g.file, f), g.facts.row, &g.facts.extent
	finding.Position, finding.StoredBox = new(g.position), claimed
	if g.hasID {
		id, _ := g.id.AppendText(nil, row)
		finding.AssetID = string(id)
	}
	if claimed == nil {
		for _, leaf := range g.dataset.BoxLeaves() {
			finding.StoredBox = append(finding.StoredBox, nil)
			if value, ok := leaf.Float(row); ok {
				finding.StoredBox[len(finding.StoredBox)-1] = side(value)
			}
		}
	}
	if !g.facts.isEmpty() {
		finding.TrueBox = sides(extent.Box)
	}
	if g.dataset.MinZ != nil && extent.MinZ <= extent.MaxZ {
		finding.TrueBox = append(finding.TrueBox, side(extent.MinZ), side(extent.MaxZ))
	}
	return finding
}
