package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/geoberg/geoberg/internal/storage"
)

func openPostgres(config Config, store *storage.Router) (Catalog, error) {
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
