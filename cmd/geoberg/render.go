package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

// print writes a value as JSON or through its renderer, as the flags ask.
func (a *app) print(value any, render func(io.Writer)) error {
	return a.printTo(a.stdout, value, render)
}

func (a *app) printTo(w io.Writer, value any, render func(io.Writer)) error {
	if a.json {
		return printJSON(w, value)
	}
	var text bytes.Buffer
	render(&text)
	_, err := printable{w}.Write(text.Bytes())
	return err
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printable escapes control characters, so that names and values from data cannot drive a terminal.
type printable struct{ io.Writer }

func (p printable) Write(text []byte) (int, error) {
	var safe strings.Builder
	for _, r := range string(text) {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(p.Writer, safe.String())
	return len(text), err
}

// columns prints aligned rows.
type columns struct{ writer *tabwriter.Writer }

func newColumns(w io.Writer) columns { return columns{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)} }

func (c columns) add(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = fmt.Sprint(cell)
	}
	fmt.Fprintln(c.writer, strings.TrimRight(strings.Join(texts, "\t"), "\t"))
}

// flush cannot fail, as renderers write to memory.
func (c columns) flush() { _ = c.writer.Flush() }

// count writes "1 file" or "1,204 files".
func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05Z") }
