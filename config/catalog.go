package config

import (
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/transport"
)

var (
	hasScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+]+:`)
	oneSlash  = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+]+:/[^/]`)
)

// checkWarehouse refuses a mistyped URL, which would otherwise become a local folder.
func checkWarehouse(warehouse string) error {
	if oneSlash.MatchString(warehouse) {
		return fmt.Errorf("%q looks like a URL, which needs two slashes after the colon", warehouse)
	}
	return nil
}

func (c Catalog) isSQLite() bool { return c.Type == "" || c.Type == "sqlite" }

// anchor makes the path of a SQLite file absolute.
func (c *Catalog) anchor(dir string) {
	if path := strings.TrimPrefix(c.URI, "sqlite:///"); c.isSQLite() && path != "" && !hasScheme.MatchString(path) && !filepath.IsAbs(path) {
		c.URI = filepath.Join(dir, path)
	}
}

// validateCatalog never quotes the URI, which may hold a password.
func (d *decoder) validateCatalog(c *Config) error {
	given := c.Catalog
	scheme := hasScheme.FindString(given.URI)
	_, malformed := url.Parse(given.URI)
	endpoint := given.Properties["s3.endpoint"]
	switch {
	case !catalog.IsType(given.Type):
		return d.errorf("catalog.type", "%q is not a catalog; use %s", given.Type, catalog.TypeChoices())
	case scheme == "jdbc:":
		return d.errorf("catalog.uri", "it is a JDBC address; leave out jdbc:")
	case given.isSQLite() && scheme != "" && scheme != "sqlite:" && scheme != "file:":
		return d.errorf("catalog.uri", "it is not a SQLite file; set catalog.type to postgres, rest or hive")
	case given.isSQLite() && given.URI == "" && pathname.IsURL(c.Warehouse) && !strings.HasPrefix(c.Warehouse, "file:"):
		return d.errorf("warehouse", "an object store needs a catalog; set catalog.uri, and catalog.type unless it is a SQLite file")
	case !given.isSQLite() && scheme != "" && malformed != nil:
		return d.errorf("catalog.uri", "it is not a URL; percent-encode special characters in its password")
	case given.Type == "rest" && strings.ContainsAny(given.URI, "?#"):
		return d.errorf("catalog.uri", "a REST catalog's address cannot have ? or #; give a key as the property token or header.NAME")
	case endpoint != "" && !pathname.IsURL(endpoint):
		return d.errorf("catalog.properties", "s3.endpoint must start with http:// or https://")
	}
	for _, key := range given.UnusedProperties() {
		if meant := meantProperty(key); meant != "" {
			return d.errorf("catalog.properties."+key, "no catalog or store reads it; write %q, or remove it", meant)
		}
	}
	for _, key := range []string{transport.TimeoutProperty, "s3.connect-timeout"} {
		if _, err := transport.Duration(given.Properties, key, 0); err != nil {
			return d.errorf("catalog.properties", "%v", err)
		}
	}
	return nil
}
