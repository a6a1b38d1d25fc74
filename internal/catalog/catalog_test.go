package catalog

import (
	"context"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

const name = "gis.assets"

var setComment = []tablemeta.Update{tablemeta.SetProperties(iceberg.Properties{"comment": "x"})}

// must unwraps a call that the test is not about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, config Config) Catalog {
	t.Helper()
	c := must(Open(config, storage.New(config.Properties, config.Intercept)))
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

func create(t *testing.T, c Catalog) (*Version, error) {
	schema := iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.String})
	return c.Create(t.Context(), name, "", schema, *iceberg.UnpartitionedSpec, nil)
}

func TestACommitLandsOnlyOnItsBase(t *testing.T) {
	warehouse := t.TempDir()
	c := open(t, Config{Warehouse: warehouse})
	_, err := c.Load(t.Context(), name, nil)
	require.ErrorIs(t, err, ErrNoTable)
	first := must(create(t, c))
	_, err = create(t, c)
	require.ErrorIs(t, err, ErrTableExists)
	assert.Equal(t, []string{name}, must(c.List(t.Context())).Tables)
	assert.Same(t, first, must(c.Load(t.Context(), name, first)))

	second := must(c.Commit(t.Context(), name, first, nil, setComment))
	_, err = c.Commit(t.Context(), name, first, nil, setComment)
	require.ErrorIs(t, err, ErrStale)
	current := must(c.Load(t.Context(), name, first))
	assert.Equal(t, second.Location, current.Location)
	assert.Equal(t, "x", current.Metadata.Properties()["comment"])
	assert.Len(t, must(os.ReadDir(warehouse+"/gis/assets/metadata")), 2, "the loser leaves no file")
}

func TestAFullDatabaseIsAFullDisk(t *testing.T) {
	c := open(t, Config{Warehouse: t.TempDir()}).(*sqlCatalog)
	must(create(t, c))
	err := c.change(t.Context(), "catalog-commit", name, func(context.Context) error {
		_, err := c.db.ExecContext(t.Context(), `PRAGMA max_page_count = 1; CREATE TABLE more (x)`)
		return err
	})
	assert.True(t, storage.IsFull(err), err)
	assert.Equal(t, fault.Transient, fault.ClassOf(err))
}

func TestAnUnknownTypeListsTheKnownOnes(t *testing.T) {
	_, err := Open(Config{Type: "nessie"}, storage.New(nil, nil))
	require.EqualError(t, err, `catalog: unknown type "nessie"; use sqlite, postgres, rest, glue or hive`)
	assert.Equal(t, fault.Usage, fault.ClassOf(err))
}

func TestTheGroupCanCommitIfTheUmaskAllows(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o007))
	warehouse := t.TempDir()
	must(create(t, open(t, Config{Warehouse: warehouse})))
	assert.Equal(t, fs.FileMode(0o660), must(os.Stat(warehouse+"/catalog.db")).Mode())
	assert.Len(t, must(os.ReadDir(warehouse)), 2)
}
