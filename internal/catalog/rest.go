package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/catalog/rest"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// restCatalog leaves the metadata files to its server.
type restCatalog struct {
	caller
	client    *rest.Client
	store     *storage.Router
	warehouse string
}

func openREST(config Config, store *storage.Router) (Catalog, error) {
	props := map[string]string{"uri": config.URI, "warehouse": config.Warehouse}
	maps.Copy(props, config.Properties)
	client, err := rest.New(props, AWSConfig)
	return &restCatalog{caller{intercept: config.Intercept, remote: true}, client, store, config.Warehouse}, err
}

// tableReply is the server's answer to a load, a creation or a commit.
type tableReply struct {
	Location    string            `json:"metadata-location"`
	Metadata    json.RawMessage   `json:"metadata"`
	Config      map[string]string `json:"config"`
	Credentials []struct {
		Prefix string            `json:"prefix"`
		Config map[string]string `json:"config"`
	} `json:"storage-credentials"`
}

// storageProperties lays the table's settings over the catalog's, and over those the credentials with the longest matching prefix.
func (c *restCatalog) storageProperties(reply *tableReply) map[string]string {
	props := c.client.ServerProperties()
	maps.Copy(props, reply.Config)
	var best map[string]string
	longest := -1
	for _, credential := range reply.Credentials {
		if strings.HasPrefix(reply.Location, credential.Prefix) && len(credential.Prefix) > longest {
			best, longest = credential.Config, len(credential.Prefix)
		}
	}
	maps.Copy(props, best)
	return props
}

// versionOf parses a reply. The version uses store, or if that is nil, the settings and credentials in the reply.
func (c *restCatalog) versionOf(name string, reply *tableReply, store *storage.Router) (*Version, error) {
	if store == nil {
		store = c.store.Renewing(reply.Location, c.storageProperties(reply), func(ctx context.Context) (map[string]string, error) {
			fresh, err := c.fetch(ctx, name)
			return c.storageProperties(fresh), err
		})
	}
	version, err := parseVersion(store, reply.Location, reply.Metadata)
	if fault.ClassOf(err) == fault.Corrupt {
		// The fault may be the server's, and no reason to halt the table.
		return nil, fault.Errorf(fault.Failed, "the catalog's reply: %w", err)
	}
	return version, err
}

func (c *restCatalog) fetch(ctx context.Context, name string) (*tableReply, error) {
	var reply tableReply
	return &reply, c.read(ctx, "catalog-load", name, func(ctx context.Context) error {
		return meaning(c.client.Do(ctx, http.MethodGet, tablePath(name), nil, &reply), ErrNoTable, nil)
	})
}

func (c *restCatalog) Load(ctx context.Context, name string, known *Version) (*Version, error) {
	reply, err := c.fetch(ctx, name)
	if err != nil {
		return nil, err
	}
	if known == nil {
		return c.versionOf(name, reply, nil)
	}
	return c.versionOf(name, reply, known.Storage)
}

func (c *restCatalog) Create(ctx context.Context, name, location string, schema *iceberg.Schema, spec iceberg.PartitionSpec, props iceberg.Properties) (*Version, error) {
	namespace, short := SplitName(name)
	request := struct {
		Name       string                 `json:"name"`
		Location   string                 `json:"location,omitempty"`
		Schema     *iceberg.Schema        `json:"schema"`
		Spec       *iceberg.PartitionSpec `json:"partition-spec"`
		Staged     bool                   `json:"stage-create"`
		Properties iceberg.Properties     `json:"properties,omitempty"`
	}{short, location, schema, &spec, false, props}
	var reply tableReply
	if err := c.addName(ctx, "catalog-create", name, rest.Path{Namespace: namespace, Tail: "/tables"}, request, &reply); err != nil {
		return nil, err
	}
	created, err := c.versionOf(name, &reply, nil)
	if err != nil || location != "" {
		return created, err
	}
	return c.leaveUsedFolder(ctx, name, created), nil
}

func (c *restCatalog) Commit(ctx context.Context, name string, base *Version, requirements []tablemeta.Requirement, updates []tablemeta.Update) (*Version, error) {
	request := map[string]any{"identifier": identifierOf(name), "requirements": append([]tablemeta.Requirement{}, requirements...), "updates": updates}
	var reply tableReply
	err := c.commit(ctx, name, func(ctx context.Context) error {
		return meaning(c.client.Do(ctx, http.MethodPost, tablePath(name), request, &reply), ErrNoTable, ErrStale)
	})
	// Some servers call it a bad request when a commit to another branch took our sequence number.
	if statusOf(err) == http.StatusBadRequest && !errors.Is(err, ErrUnknownOutcome) && c.isStale(ctx, name, base) {
		return nil, fmt.Errorf("%w: %w", ErrStale, err)
	} else if err != nil {
		return nil, err
	}
	next, err := c.versionOf(name, &reply, base.Storage)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
	}
	return next, nil
}

func (c *restCatalog) isStale(ctx context.Context, name string, base *Version) bool {
	current, err := c.fetch(ctx, name)
	return err == nil && current.Location != base.Location
}

// Traits allows for servers on Java 1.8.1 and older.
func (c *restCatalog) Traits() Traits {
	return Traits{Warehouse: c.warehouse, OneSnapshotAnUpdate: true}
}

func (c *restCatalog) Close() error {
	c.client.Close()
	return nil
}

// meaning turns the statuses 404 and 409 into the errors that they stand for in one call, if any.
func meaning(err, notFound, conflict error) error {
	if _, unsent := errors.AsType[rest.Unsent](err); unsent {
		return Refused(err)
	}
	switch status := statusOf(err); {
	case status == http.StatusNotFound && notFound != nil:
		return notFound
	case status == http.StatusConflict && conflict != nil:
		return conflict
	}
	return err
}
