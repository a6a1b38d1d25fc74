// Package display has the forms in which results are shown to a person.
package display

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
)

// Columns writes aligned rows.
type Columns struct {
	writer  *tabwriter.Writer
	aligned *strings.Builder
	to      io.Writer
}

// NewColumns returns rows that go to w at Flush.
func NewColumns(w io.Writer) Columns {
	aligned := new(strings.Builder)
	return Columns{tabwriter.NewWriter(aligned, 0, 0, 2, ' ', 0), aligned, w}
}

// Add adds a row.
func (c Columns) Add(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = fmt.Sprint(cell)
	}
	fmt.Fprintln(c.writer, strings.Join(texts, "\t"))
}

// Flush cannot fail, as results are shown to memory first.
func (c Columns) Flush() {
	_ = c.writer.Flush()
	for line := range strings.Lines(c.aligned.String()) {
		fmt.Fprintln(c.to, strings.TrimRight(line, " \n"))
	}
	c.aligned.Reset()
}

// Count writes "1 file" or "1,204 files".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// Time writes a time in UTC, to the second.
func Time(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05Z") }
