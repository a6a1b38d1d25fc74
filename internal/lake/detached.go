package lake

import (
	"context"
	"errors"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/storage"
)

// Detached is what another process needs to work on one version of a table
// without its catalog. Its properties may hold storage credentials.
type Detached struct {
	Name       string            `json:"name"`
	Location   string            `json:"location"`
	Properties map[string]string `json:"properties"`
}

// Detach copies this version's metadata to a location, since later commits may delete the original.
func (t *Table) Detach(ctx context.Context, location string) (Detached, error) {
	detached := Detached{Name: t.name, Location: location, Properties: t.version.Storage.Properties()}
	return detached, t.Storage().WriteFile(ctx, location, t.Metadata().JSON())
}

// Open returns a table that cannot be reloaded or committed to. The interceptor may be nil.
func (d Detached) Open(ctx context.Context, intercept storage.Interceptor) (*Table, error) {
	read, err := catalog.ReadVersion(ctx, storage.New(d.Properties, intercept), d.Location)
	if err != nil {
		return nil, err
	}
	return newTable(nil, d.Name, read), nil
}

var errDetached = errors.New("the table was opened without its catalog")
