// Package laketest gives tests a warehouse, and ways to make its calls fail.
package laketest

import (
	"errors"
	"sync"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/storage"
)

// Catalog opens an embedded catalog in a temporary folder.
func Catalog(t testing.TB) *lake.Catalog {
	t.Helper()
	return Open(t, catalog.Config{Warehouse: t.TempDir()})
}

// Open opens a catalog until the test ends.
func Open(t testing.TB, config catalog.Config) *lake.Catalog {
	t.Helper()
	cat, err := lake.Open(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, cat.Close()) })
	return cat
}

// Table creates gis.assets in a catalog of its own.
func Table(t testing.TB, schema *iceberg.Schema, spec iceberg.PartitionSpec, props iceberg.Properties) *lake.Table {
	t.Helper()
	table, err := Catalog(t).Create(t.Context(), "gis.assets", schema, spec, props)
	require.NoError(t, err)
	return table
}

// ErrInjected is the error of a Fault that names no other.
var ErrInjected = errors.New("injected fault")

// Fault fails calls to storage or the catalog. Set catalog.Config.Intercept to its Intercept.
type Fault struct {
	// Match chooses the calls that count. Nil counts all.
	Match func(storage.Call) bool
	// Skip is how many of them succeed first.
	Skip int
	// After lets the failing call take effect.
	After bool
	// Lasting also fails every later call that counts.
	Lasting bool
	Err     error

	mu     sync.Mutex
	seen   int
	failed []storage.Call
}

// Op matches the calls of one kind.
func Op(op string) func(storage.Call) bool {
	return func(call storage.Call) bool { return call.Op == op }
}

// Intercept is a storage.Interceptor.
func (f *Fault) Intercept(call storage.Call, do func() error) error {
	if !f.due(call) {
		return do()
	}
	if f.After {
		_ = do()
	}
	if f.Err != nil {
		return f.Err
	}
	return ErrInjected
}

func (f *Fault) due(call storage.Call) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.Match != nil && !f.Match(call) {
		return false
	}
	f.seen++
	due := f.seen == f.Skip+1 || f.Lasting && f.seen > f.Skip
	if due {
		f.failed = append(f.failed, call)
	}
	return due
}

// Failed returns the calls that have failed so far.
func (f *Fault) Failed() []storage.Call {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.failed
}
