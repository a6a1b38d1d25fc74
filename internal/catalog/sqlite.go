package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
)

const embeddedName = "catalog.db"

func openSQLite(config Config, store *storage.Router) (Catalog, error) {
	path, _ := pathname.Local(strings.TrimPrefix(config.URI, "sqlite:///"))
	if config.URI == "" {
		folder, local := pathname.Local(config.Warehouse)
		if !local || folder == "" {
			return nil, errors.New("the embedded catalog needs a local warehouse folder, or a uri that names its SQLite file")
		}
		path = filepath.Join(folder, embeddedName)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// The journal mode stays as it is: single-row updates gain nothing from WAL,
	// whose side files keep out readers that cannot write to the folder.
	// EXTRA also syncs the journal's removal, which is the moment of commit.
	source := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(30000)&_pragma=synchronous(EXTRA)&_txlock=immediate"}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	c := newSQLCatalog(db, config, store)
	if config.URI == "" {
		c.embeddedFile = path
	}
	c.layout = func(ctx context.Context) (exists, typed bool, err error) {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return false, false, nil
		}
		if exists, typed, err = readLayout(ctx, db, `SELECT name FROM pragma_table_info('iceberg_tables')`); err != nil {
			err = fmt.Errorf("open %s: %w", path, err)
		}
		return exists, typed, err
	}
	c.initialize = func(ctx context.Context) error {
		// SQLite would give the file permissions that keep the group from committing.
		if err := storage.CreateEmpty(path); err != nil {
			return err
		}
		return inTransaction(ctx, db, sqlSchema)
	}
	return c, nil
}
