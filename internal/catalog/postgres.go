package catalog

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/transport"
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
	// The default prepares named statements, which fail behind a pooler such as PgBouncer in transaction mode.
	server.DefaultQueryExecMode = pgx.QueryExecModeExec
	c := newSQLCatalog(stdlib.OpenDB(*server), config, store)
	c.remote = true
	c.layout = func(ctx context.Context) (exists, typed bool, err error) {
		return readLayout(ctx, c.db, `SELECT attname AS name FROM pg_attribute WHERE attrelid = to_regclass('iceberg_tables')`)
	}
	// Without the lock, one of two concurrent CREATE TABLE IF NOT EXISTS fails.
	c.initialize = func(ctx context.Context) error {
		return inTransaction(ctx, c.db, `SELECT pg_advisory_xact_lock(hashtext('iceberg_tables'));`+sqlSchema)
	}
	c.deadline, err = transport.Duration(config.Properties, transport.TimeoutProperty, transport.DefaultTimeout)
	return c, err
}
