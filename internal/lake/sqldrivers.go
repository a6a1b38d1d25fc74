package lake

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
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
)

const embeddedName = "catalog.db"

func openSQLite(config Config, store *storage.Router) (*sqlCatalog, error) {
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
	var embeddedFile string
	if config.URI == "" {
		embeddedFile = path
	}
	return &sqlCatalog{
		db: db, name: config.Name, warehouse: config.Warehouse, store: store, intercept: config.Intercept, embeddedFile: embeddedFile,
		layout: func(ctx context.Context) (exists, typed bool, err error) {
			if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
				return false, false, nil
			}
			if exists, typed, err = readLayout(ctx, db, `SELECT name FROM pragma_table_info('iceberg_tables')`); err != nil {
				err = fmt.Errorf("open %s: %w", path, err)
			}
			return exists, typed, err
		},
		initialize: func(ctx context.Context) error {
			// SQLite would give the file permissions that keep the group from committing.
			if err := storage.CreateEmpty(path); err != nil {
				return err
			}
			return inTransaction(ctx, db, sqlSchema)
		},
	}, nil
}

// refuseCopy stops at a table that lies in another embedded warehouse. Paths are
// absolute, so a copy of a warehouse names the original's files, and its expiry would delete them.
func (c *sqlCatalog) refuseCopy(location string) error {
	path, local := pathname.Local(location)
	own, err := os.Stat(c.embeddedFile)
	if err != nil || !local {
		return nil
	}
	for folder := filepath.Dir(path); folder != path; path, folder = folder, filepath.Dir(folder) {
		switch found, err := os.Stat(filepath.Join(folder, embeddedName)); {
		case err != nil:
		case os.SameFile(found, own):
			return nil
		default:
			return fmt.Errorf("its files lie in the warehouse %s, of which %s seems to be a copy; "+
				"a job here would change the original, so use --warehouse %[1]s", folder, filepath.Dir(c.embeddedFile))
		}
	}
	return nil
}

func openPostgres(config Config, store *storage.Router) (*sqlCatalog, error) {
	if config.URI == "" {
		return nil, errors.New("postgres needs a uri, like postgres://user@host/database")
	}
	server, err := pgx.ParseConfig(config.URI)
	if err != nil {
		// The parser's message quotes the URI, which may hold a password.
		return nil, errors.New("the uri is not a PostgreSQL address; write it like postgres://user@host/database")
	}
	if server.ConnectTimeout == 0 {
		server.ConnectTimeout = 30 * time.Second
	}
	db := stdlib.OpenDB(*server)
	return &sqlCatalog{
		db: db, name: config.Name, warehouse: config.Warehouse, store: store, intercept: config.Intercept,
		layout: func(ctx context.Context) (exists, typed bool, err error) {
			return readLayout(ctx, db, `SELECT attname AS name FROM pg_attribute WHERE attrelid = to_regclass('iceberg_tables')`)
		},
		// Without the lock, one of two concurrent CREATE TABLE IF NOT EXISTS fails.
		initialize: func(ctx context.Context) error {
			return inTransaction(ctx, db, `SELECT pg_advisory_xact_lock(hashtext('iceberg_tables'));`+sqlSchema)
		},
	}, nil
}

func readLayout(ctx context.Context, db *sql.DB, columnNames string) (exists, typed bool, err error) {
	err = db.QueryRowContext(ctx, `SELECT COUNT(*) > 0, COUNT(CASE WHEN name = 'iceberg_type' THEN 1 END) > 0
		FROM (`+columnNames+`) AS c`).Scan(&exists, &typed)
	return exists, typed, err
}

func inTransaction(ctx context.Context, db *sql.DB, statements string) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, statements); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}
