package geoparquet

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// Folder is a column that a writer has left out of a file and put in its path, as in theme=buildings.
type Folder struct{ Name, Text string }

// IsNull knows the spellings of Hive and DuckDB.
func (f Folder) IsNull() bool { return f.Text == "__HIVE_DEFAULT_PARTITION__" || f.Text == "NULL" }

// Folders returns those right above a file, the outermost first, apart from the columns that it has itself.
func Folders(path string, has func(column string) bool) (found []Folder) {
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '!' })
	for _, part := range slices.Backward(parts[:max(len(parts)-1, 0)]) {
		name, text, ok := strings.Cut(part, "=")
		if !ok || name == "" {
			break
		}
		if name = unescape(name); !has(name) && !slices.ContainsFunc(found, func(f Folder) bool { return f.Name == name }) {
			found = slices.Insert(found, 0, Folder{name, unescape(text)})
		}
	}
	return found
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// fromPath is Format.FromPath. The scan says what is wrong with a footer that cannot be read.
func fromPath(path string, data *io.SectionReader) string {
	found := Folders(path, func(string) bool { return false })
	if len(found) > 0 {
		if file, err := parquetrow.OpenFooter(parquetrow.NewSource(path, data, data.Size())); err == nil {
			found = Folders(path, func(column string) bool { return file.Footer().Schema.Root().FieldIndexByName(column) >= 0 })
		}
	}
	if len(found) == 0 {
		return ""
	}
	return fmt.Sprintf("%q", found)
}

// addPartition gives all rows the values of the file's folders.
func (l *layout) addPartition(path string, columns []string) {
	for _, folder := range Folders(path, func(name string) bool { return slices.Contains(columns, name) || slices.Contains(l.names, name) }) {
		value := feature.Value{Text: []byte(folder.Text), Kind: feature.String}
		if number, err := strconv.ParseInt(folder.Text, 10, 64); err == nil && strconv.FormatInt(number, 10) == folder.Text {
			value.Kind = feature.Number
		} else if folder.IsNull() {
			value = null
		}
		l.names, l.partition = append(l.names, folder.Name), append(l.partition, value)
	}
}
