package geopackage

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"strings"

	"modernc.org/libc"
	sqlite "modernc.org/sqlite/lib"

	"github.com/geoberg/geoberg/internal/feature"
)

// database is a connection for one goroutine at a time. It calls SQLite's own functions, as database/sql has no way to distrust a file.
type database struct {
	ctx        context.Context
	tls        *libc.TLS
	handle     uintptr
	statements []uintptr
	// stopWatching returns once the context can no longer interrupt the connection.
	stopWatching func()
}

// maxRow is the limit that GeoJSON has for a feature.
const maxRow = 256 << 20

var errLargeRow = &feature.Refusal{Reason: "a row is larger than the limit of 256 MiB; split it"}

// openDatabase trusts nothing in the file: no view, trigger or virtual table of it ever runs. The address may state a mode.
func openDatabase(ctx context.Context, address string) (_ *database, err error) {
	d := &database{ctx: ctx, tls: libc.NewTLS(), stopWatching: func() {}}
	d.handle, err = d.create(address, func(text, result uintptr) int32 {
		return sqlite.Xsqlite3_open_v2(d.tls, text, result, sqlite.SQLITE_OPEN_READWRITE|sqlite.SQLITE_OPEN_URI|sqlite.SQLITE_OPEN_NOMUTEX, 0)
	})
	if err == nil {
		d.watch()
		err = d.distrust()
	}
	if err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

// create calls a function that takes a text and the place for a new handle.
func (d *database) create(text string, call func(text, result uintptr) int32) (uintptr, error) {
	const slot = 8
	size := slot + len(text) + 1
	address := d.tls.Alloc(size)
	defer d.tls.Free(size)
	memory := libc.GoBytes(address, size)
	clear(memory)
	copy(memory[slot:], text)
	code := call(address+slot, address)
	return uintptr(binary.NativeEndian.Uint64(memory)), d.check(code)
}

func (d *database) watch() {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(d.ctx, func() {
		defer close(interrupted)
		tls := libc.NewTLS()
		defer tls.Close()
		sqlite.Xsqlite3_interrupt(tls, d.handle)
	})
	d.stopWatching = func() {
		if !stop() {
			<-interrupted
		}
	}
}

func (d *database) distrust() error {
	const argumentBytes = 16
	arguments := d.tls.Alloc(argumentBytes)
	defer d.tls.Free(argumentBytes)
	set := func(option, value int32) error {
		return d.check(sqlite.Xsqlite3_db_config(d.tls, d.handle, option, libc.VaList(arguments, value, uintptr(0))))
	}
	sqlite.Xsqlite3_limit(d.tls, d.handle, sqlite.SQLITE_LIMIT_LENGTH, maxRow)
	sqlite.Xsqlite3_limit(d.tls, d.handle, sqlite.SQLITE_LIMIT_SQL_LENGTH, 1<<20)
	return cmp.Or(
		set(sqlite.SQLITE_DBCONFIG_DEFENSIVE, 1), set(sqlite.SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0),
		set(sqlite.SQLITE_DBCONFIG_ENABLE_VIEW, 0), set(sqlite.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0),
		set(sqlite.SQLITE_DBCONFIG_DQS_DML, 0), d.check(sqlite.Xsqlite3_drop_modules(d.tls, d.handle, 0)),
		d.each("PRAGMA cell_size_check = ON", nil), d.each("PRAGMA cache_size = -512", nil))
}

func (d *database) close() {
	d.stopWatching()
	for _, handle := range d.statements {
		sqlite.Xsqlite3_finalize(d.tls, handle)
	}
	sqlite.Xsqlite3_close_v2(d.tls, d.handle)
	d.tls.Close()
}

// check tells the file's faults from those of the machine.
func (d *database) check(code int32) error {
	if code == sqlite.SQLITE_OK || code == sqlite.SQLITE_ROW || code == sqlite.SQLITE_DONE {
		return nil
	}
	switch code & 0xff {
	case sqlite.SQLITE_INTERRUPT:
		return context.Cause(d.ctx)
	case sqlite.SQLITE_NOMEM, sqlite.SQLITE_IOERR, sqlite.SQLITE_CANTOPEN, sqlite.SQLITE_FULL:
		return fmt.Errorf("read the GeoPackage: %s", libc.GoString(sqlite.Xsqlite3_errstr(d.tls, code)))
	case sqlite.SQLITE_TOOBIG:
		return errLargeRow
	}
	return damaged("SQLite says %.200q", libc.GoString(sqlite.Xsqlite3_errmsg(d.tls, d.handle)))
}

func damaged(format string, args ...any) error {
	return &feature.Refusal{Reason: "the GeoPackage is damaged: " + fmt.Sprintf(format, args...) + ". Send it again, or export it anew"}
}

// statement lasts as long as its database.
type statement struct {
	db     *database
	handle uintptr
}

func (d *database) prepare(query string) (statement, error) {
	handle, err := d.create(query, func(text, result uintptr) int32 {
		return sqlite.Xsqlite3_prepare_v2(d.tls, d.handle, text, -1, result, 0)
	})
	d.statements = append(d.statements, handle)
	return statement{d, handle}, err
}

// maxListed bounds the rows of a query for metadata.
const maxListed = 100_000

// each passes the rows of a query for metadata to visit.
func (d *database) each(query string, visit func(statement)) error {
	s, err := d.prepare(query)
	for rows, more := 0, err == nil; more; rows++ {
		if rows > maxListed {
			return &feature.Refusal{Reason: fmt.Sprintf("its metadata has more than %d entries; split it", maxListed)}
		}
		if more, err = s.step(); more && visit != nil {
			visit(s)
		}
	}
	return err
}

// step moves to the next row, if there is one.
func (s statement) step() (bool, error) {
	if code := sqlite.Xsqlite3_step(s.db.tls, s.handle); code != sqlite.SQLITE_ROW {
		return false, s.db.check(code)
	}
	return true, nil
}

// value is a column of the current row, and is valid until the next.
type value struct {
	tls    *libc.TLS
	handle uintptr
}

func (s statement) column(i int) value {
	return value{s.db.tls, sqlite.Xsqlite3_column_value(s.db.tls, s.handle, int32(i))}
}

func (v value) class() int32   { return sqlite.Xsqlite3_value_type(v.tls, v.handle) }
func (v value) integer() int64 { return sqlite.Xsqlite3_value_int64(v.tls, v.handle) }
func (v value) float() float64 { return sqlite.Xsqlite3_value_double(v.tls, v.handle) }
func (v value) text() []byte   { return v.bytesAt(sqlite.Xsqlite3_value_text(v.tls, v.handle)) }
func (v value) blob() []byte   { return v.bytesAt(sqlite.Xsqlite3_value_blob(v.tls, v.handle)) }

// name is a text of the metadata, which is cut to a length that no real one has.
func (v value) name() string {
	text := v.text()
	return string(text[:min(len(text), 1<<10)])
}

func (v value) bytesAt(address uintptr) []byte {
	return libc.GoBytes(address, int(sqlite.Xsqlite3_value_bytes(v.tls, v.handle)))
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
