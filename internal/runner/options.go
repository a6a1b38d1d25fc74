package runner

import (
	"encoding"
	"reflect"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
)

// Resolve fills the options that a request does not give from its table's config, and checks it.
func Resolve(c *config.Config, req job.Request) (job.Request, error) {
	if req.Options() == nil {
		return req, fault.Errorf(fault.Usage, "%q is not a job", req.Kind)
	}
	if req.Kind != job.Status || req.Table != "" {
		if err := CheckTableName(req.Table); err != nil {
			return req, err
		}
	}
	unset := req.Unset
	if len(req.Ingest.Sources) > 0 {
		unset = append(slices.Clip(unset), "drop")
	}
	fill(reflect.ValueOf(&req).Elem(), reflect.ValueOf(c.Table(req.Table).Defaults()), unset)
	if options, ok := req.Options().(job.Validator); ok {
		if err := options.Validate(); err != nil {
			return req, fault.Errorf(fault.Usage, "%w", err)
		}
	}
	if req.Kind == job.Ingest && req.Ingest.Drop != "" && !req.Ingest.FromQuarantine {
		if err := c.CheckDrop(req.Table, req.Ingest); err != nil {
			return req, fault.Errorf(fault.Usage, "drop folder %s: %w", req.Ingest.Drop, err)
		}
	}
	return req, nil
}

// CheckTableName refuses what is not namespace.name.
func CheckTableName(name string) error { return catalog.CheckName(name) }

// fill sets the zero fields of a struct, at any depth, to their defaults.
func fill(given, defaults reflect.Value, unset []string) {
	for field, value := range given.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch fallback := defaults.FieldByIndex(field.Index); {
		case !field.IsExported() || slices.Contains(unset, key):
		case value.Kind() == reflect.Struct && !isLeaf(value):
			fill(value, fallback, unset)
		case value.IsZero():
			value.Set(fallback)
		}
	}
}

// isLeaf tells one value made of several fields, such as a box or a time, from a group of options.
func isLeaf(v reflect.Value) bool {
	return v.Type().PkgPath() != reflect.TypeFor[job.Request]().PkgPath() || v.Addr().Type().Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}
