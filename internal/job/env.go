package job

import (
	"fmt"
	"io"
	"log/slog"

	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/spatial"
)

// Env is what the runner lends to a job.
type Env struct {
	DryRun bool
	// Memory is the heap, in bytes, that the job may hold at once.
	Memory int64
	// Borrow, if set, raises the job's whole memory to a size, or says why it cannot. Call Holding instead of calling it.
	Borrow func(size int64) error
	// Spare, if set, raises the job's whole memory toward a size, as far as other jobs can spare it, and returns what it is then.
	// Most is as far as it ever goes. Call Sized and Widest instead of using these.
	Spare func(size int64) int64
	Most  int64
	// held is what Holding has taken out of Memory.
	held int64
	// SpillDir is an existing local folder for temporary files.
	SpillDir string
	// Columns names the spatial columns where they are not detected.
	Columns spatial.Columns
	// Folders confines the paths that a user names. Open them through it.
	Folders pathname.Folders
	// Spark is for the jobs whose engine is Spark.
	Spark SparkSettings
	Log   *slog.Logger
	// Progress may be nil. Call Report instead of calling it.
	Progress func(Progress)
	Stdin    io.Reader
	Stdout   io.Writer
}

// Budget is the job's memory and spill folder, for the packages that know no job.
func (e Env) Budget() scratch.Budget { return scratch.Budget{Bytes: e.Memory, Dir: e.SpillDir} }

// Report passes progress on. It is safe to call from any goroutine, and often.
func (e Env) Report(p Progress) {
	if e.Progress != nil {
		e.Progress(p)
	}
}

// ReportRows is Report for the packages that know no job.
func (e Env) ReportRows(stage string, done, total int64) {
	e.Report(Progress{Stage: stage, Done: done, Total: total, Unit: Rows})
}

// leastToWork is the memory that a job needs besides what it holds.
const leastToWork = 32 << 20

// Holding returns the surroundings of a job that keeps something in memory which it cannot spill.
func (e Env) Holding(bytes int64, what string) (Env, error) {
	// With less room than this, the collector would run without a pause.
	bytes += bytes / 4
	rest := max(e.Memory-bytes, min(e.Memory, leastToWork))
	if bytes+rest > e.Memory && e.Borrow != nil {
		if err := e.Borrow(e.held + bytes + rest); err != nil {
			return e, fmt.Errorf("%s take about %s of memory: %w", what, Size(bytes), err)
		}
	}
	e.held, e.Memory = e.held+bytes, rest
	return e, nil
}

// Sized returns the surroundings of work on files of so many bytes. A job in the daemon starts small, and takes idle memory here.
func (e Env) Sized(bytes int64) Env {
	// Rows that are held for sorting can take this many times their size in a Parquet file.
	const expansion = 32
	if e.Spare != nil {
		e.Memory = max(e.Memory, e.Spare(e.held+2*leastToWork+expansion*min(bytes, e.Most))-e.held)
	}
	return e
}

// Widest returns the surroundings of a job that would otherwise refuse something for want of memory. It fails while other jobs hold that.
func (e Env) Widest(what string) (Env, error) {
	if e.Most <= e.held+e.Memory {
		return e, nil
	}
	if err := e.Borrow(e.Most); err != nil {
		return e, fmt.Errorf("more memory is needed for %s: %w", what, err)
	}
	e.Memory = e.Most - e.held
	return e, nil
}

// Progress says how far one stage of a job has come. Total is 0 when unknown.
type Progress struct {
	Stage string `json:"stage"`
	Done  int64  `json:"done"`
	Total int64  `json:"total,omitempty"`
	Unit  Unit   `json:"unit"`
}

// Unit is what a Progress counts.
type Unit string

// The units of progress.
const (
	Bytes Unit = "bytes"
	Rows  Unit = "rows"
	Files Unit = "files"
)
