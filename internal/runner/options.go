package runner

import (
	"reflect"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

// Resolve fills the options that a request does not give from its table's config, and checks it.
func Resolve(c *config.Config, req jobs.Request) (jobs.Request, error) {
	if jobs.Of(req.Kind) == nil {
		return req, fault.Errorf(fault.Usage, "%q is not a job", req.Kind)
	}
	if !req.Traits().AllTables || req.Table != "" {
		if err := CheckTableName(req.Table); err != nil {
			return req, err
		}
	}
	req = req.Clone()
	unset, ingest := req.Unset, jobs.OptionsOf[job.IngestOptions](req)
	if len(ingest.Sources) > 0 {
		unset = append(slices.Clip(unset), "drop")
	}
	defaults := c.Table(req.Table).Defaults()
	for key, section := range req.Sections() {
		if defaults[key] != nil && !slices.Contains(unset, key) {
			fill(reflect.ValueOf(section).Elem(), reflect.ValueOf(defaults[key]).Elem(), unset)
		}
	}
	if options, ok := req.Options.(job.Validator); ok {
		if err := options.Validate(); err != nil {
			return req, fault.Errorf(fault.Usage, "%w", err)
		}
	}
	if ingest.Drop != "" && !ingest.FromQuarantine {
		if err := c.CheckDrop(req.Table, *ingest); err != nil {
			return req, fault.Errorf(fault.Usage, "drop folder %s: %w", ingest.Drop, err)
		}
	}
	return req, nil
}

// CheckTableName refuses what is not namespace.name.
func CheckTableName(name string) error { return catalog.CheckName(name) }

// fill sets the zero fields of a struct to their defaults.
func fill(given, defaults reflect.Value, unset []string) {
	for field, value := range given.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && value.IsZero() && !slices.Contains(unset, key) {
			value.Set(defaults.FieldByIndex(field.Index))
		}
	}
}
