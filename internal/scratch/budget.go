// Package scratch owns a job's working memory and temporary files, and Go's soft memory limit. Nothing else may set that.
package scratch

// Budget is what some work may use.
type Budget struct {
	// Bytes is the memory that it may hold at once.
	Bytes int64
	// Dir is an existing local folder for what does not fit.
	Dir string
}

// Part returns one of n equal parts.
func (b Budget) Part(n int64) Budget { return Budget{Bytes: b.Bytes / n, Dir: b.Dir} }
