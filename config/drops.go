package config

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/pathname"
)

// feed is where a table's drops arrive and where they go, with links followed.
type feed struct{ table, drop, archive string }

func feedOf(table string, opts job.IngestOptions) feed {
	return feed{table, pathname.Real(opts.Drop), pathname.Real(opts.Archive)}
}

// CheckDrop keeps a table's drop folder and archive apart from those of other
// tables and from our own files, since ingest moves away all that it finds.
func (c *Config) CheckDrop(table string, opts job.IngestOptions) error {
	given := feedOf(table, opts)
	for _, own := range c.ownPaths() {
		if pathname.Holds(given.drop, pathname.Real(own)) {
			return fmt.Errorf("it holds %s, which would be taken for a drop; give drops a folder of their own", own)
		}
	}
	for _, other := range c.feeds {
		switch {
		case other.table == table:
		case pathname.Holds(given.drop, other.drop) || pathname.Holds(other.drop, given.drop):
			return fmt.Errorf("%s already takes its drops from %s; give each table its own folder", other.table, other.drop)
		case pathname.Holds(given.drop, other.archive):
			return fmt.Errorf("it holds %s, the archive of %s, which would be loaded; give drops a folder of their own", other.archive, other.table)
		case pathname.Holds(other.drop, given.archive):
			return fmt.Errorf("its archive lies in %s, from which %s would load it; choose another archive", other.drop, other.table)
		}
	}
	return nil
}

func (c *Config) ownPaths() []string {
	paths := []string{c.file, c.StateDir, c.Socket}
	// To a REST catalog the warehouse may be a mere name.
	if pathname.IsURL(c.Warehouse) || filepath.IsAbs(c.Warehouse) {
		paths = append(paths, c.Warehouse)
	}
	if c.Catalog.isSQLite() {
		paths = append(paths, strings.TrimPrefix(c.Catalog.URI, "sqlite:///"))
	}
	return paths
}

// validateDrops checks each table's folders against those of the tables before it.
func (d *decoder) validateDrops(c *Config) error {
	for i, t := range c.Tables {
		if t.Ingest().Drop == "" {
			continue
		}
		if err := c.CheckDrop(t.Name, t.Ingest()); err != nil {
			return d.errorf(fmt.Sprintf("tables[%d].ingest.drop", i), "%v", err)
		}
		c.feeds = append(c.feeds, feedOf(t.Name, t.Ingest()))
	}
	return nil
}
