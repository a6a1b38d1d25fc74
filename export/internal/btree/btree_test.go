package btree

import (
	"bytes"
	"database/sql"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"
)

func open(t *testing.T, path string) *sql.DB {
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(OFF)")
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// create returns a file whose only table, t, has its root in page 2.
func create(t *testing.T, columns int) string {
	path, names := filepath.Join(t.TempDir(), "t.db"), make([]string, columns)
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	db := open(t, path)
	_, err := db.Exec("CREATE TABLE t (" + strings.Join(names, ",") + ")")
	require.NoError(t, err)
	require.NoError(t, db.Close())
	return path
}

// fill stores rows under odd keys, and has SQLite read each by its key.
func fill(t *testing.T, path string, rows [][]any) *sql.DB {
	file, err := Open(path)
	require.NoError(t, err)
	table, row := file.Table(2), Row{}
	for i, values := range rows {
		for _, value := range values {
			switch v := value.(type) {
			case int64:
				row.Int(v)
			case float64:
				row.Float(v)
			case string:
				row.Text([]byte(v))
			case []byte:
				row.Blob(v[:1], v[1:])
			default:
				row.Null()
			}
		}
		table.Add(int64(2*i+1), row.AppendTo(nil))
	}
	require.NoError(t, file.Close())
	db := open(t, path)
	byKey, err := db.Prepare("SELECT * FROM t WHERE rowid = ?")
	require.NoError(t, err)
	defer byKey.Close()
	for i, want := range rows {
		got, places := make([]any, len(want)), make([]any, len(want))
		for c := range got {
			places[c] = &got[c]
		}
		require.NoError(t, byKey.QueryRow(2*i+1).Scan(places...))
		require.Equal(t, want, got, "row %d", i)
	}
	return db
}

func requireSound(t *testing.T, db *sql.DB, rows int) {
	var verdict string
	var count int
	require.NoError(t, db.QueryRow("SELECT *, (SELECT count(*) FROM t) FROM pragma_integrity_check").Scan(&verdict, &count))
	require.Equal(t, "ok", verdict)
	require.Equal(t, rows, count)
}

func TestSQLiteReadsEveryValue(t *testing.T) {
	var rows [][]any
	for shift := range 64 {
		n := int64(1) << shift
		rows = append(rows, []any{n, n - 1}, []any{-n, -n - 1}, []any{math.Ldexp(-1.1, shift), nil})
	}
	for _, size := range []int{0, 57, maxLocal, PageSize, minLocal + chainBytes, maxLocal + chainBytes, minLocal + 5*chainBytes} {
		for extra := range 16 {
			size := max(size-extra+4, 1)
			rows = append(rows, []any{strings.Repeat("t", size-1), nil}, []any{math.Inf(1), bytes.Repeat([]byte{7}, size)})
		}
	}
	requireSound(t, fill(t, create(t, 2), rows), len(rows))
}

func TestHeadersOfAnySize(t *testing.T) {
	for _, columns := range []int{126, 127, 128, 2000} {
		row := make([]any, columns)
		row[columns-1] = "last"
		requireSound(t, fill(t, create(t, columns), [][]any{row}), 1)
	}
}

func TestTreesOfAnyShapeCanBeEdited(t *testing.T) {
	check := func(leaves int) {
		db := fill(t, create(t, 1), slices.Repeat([][]any{{strings.Repeat("x", PageSize/2)}}, leaves))
		requireSound(t, db, leaves)
		_, err := db.Exec("INSERT INTO t (rowid, c0) SELECT rowid + 1, 'new' FROM t; DELETE FROM t WHERE rowid % 2")
		require.NoError(t, err)
		requireSound(t, db, leaves)
	}
	check(2*fanOut + 1)
	defer func(full int) { fanOut = full }(fanOut)
	fanOut = 3
	for leaves := range 50 {
		check(leaves)
	}
}

func TestTheLockPageIsLeftOut(t *testing.T) {
	for before := range int64(4) {
		path := create(t, 1)
		require.NoError(t, os.Truncate(path, (lockPage-1-before)*PageSize))
		db := fill(t, path, [][]any{{strings.Repeat("long", PageSize)}, {strings.Repeat("x", maxLocal-9)}, {"short"}})
		var used int
		require.NoError(t, db.QueryRow("SELECT count(*) FROM dbstat WHERE pageno = ?", lockPage).Scan(&used))
		require.Zero(t, used)
	}
}
