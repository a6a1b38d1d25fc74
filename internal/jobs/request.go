package jobs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
)

// Request asks for one job on one table.
type Request struct {
	Kind   job.Kind `json:"kind"`
	Table  string   `json:"table"`
	DryRun bool     `json:"dry_run,omitempty"`
	// Unset names options, by their JSON keys, whose value in the config is to be ignored.
	Unset []string `json:"unset,omitempty"`
	// Options points to the options of the kind, or is nil if none is given. JSON has them under the keys of their sections.
	Options any `json:"-"`
}

// Traits are those of the request's kind, and empty for an unknown one.
func (r Request) Traits() jobspec.Traits {
	if known := Of(r.Kind); known != nil {
		return known.Describe()
	}
	return jobspec.Traits{}
}

// Lock returns the lock that the job holds while it runs.
func (r Request) Lock() jobspec.Lock {
	if r.DryRun {
		return jobspec.NoLock
	}
	return r.Traits().Lock
}

// Sections returns the options that the request gives.
func (r Request) Sections() jobspec.Sections {
	if r.Options == nil {
		return nil
	}
	return r.Traits().SectionsOf(r.Options)
}

// OptionsOf returns the request's options of a type, which are empty if it has none.
func OptionsOf[Options any](r Request) *Options { return jobspec.Find[Options](r.Sections()) }

// Clone returns a request whose options can be set without changing r's. For a known kind they are never nil.
func (r Request) Clone() Request {
	if known, given := Of(r.Kind), r.Options; known != nil {
		if r.Options = known.NewOptions(); given != nil {
			reflect.ValueOf(r.Options).Elem().Set(reflect.ValueOf(given).Elem())
		}
	}
	return r
}

// Call is the request as its job sees it.
func (r Request) Call() jobspec.Call[any] {
	return jobspec.Call[any]{Table: r.Table, DryRun: r.DryRun, Options: r.Clone().Options}
}

// ReadsStdin reports whether the job reads standard input.
func (r Request) ReadsStdin() bool {
	return slices.Contains(OptionsOf[job.IngestOptions](r).Sources, job.StdinPath)
}

// wireType is a request as JSON has it: with a field for the section of every kind.
var wireType = sync.OnceValue(func() reflect.Type {
	fields, sections := reflect.VisibleFields(reflect.TypeFor[Request]()), jobspec.Sections{}
	for _, each := range All {
		maps.Copy(sections, each.Describe().SectionsOf(each.NewOptions()))
	}
	for _, key := range slices.Sorted(maps.Keys(sections)) {
		fields = append(fields, reflect.StructField{
			Name: wireName(key), Type: reflect.TypeOf(sections[key]).Elem(), Tag: reflect.StructTag("json:" + strconv.Quote(key+",omitzero")),
		})
	}
	return reflect.StructOf(fields)
})

// wireName makes a Go name of any key.
func wireName(key string) string { return fmt.Sprintf("Section%x", key) }

// MarshalJSON leaves out empty sections.
func (r Request) MarshalJSON() ([]byte, error) {
	wire := reflect.New(wireType()).Elem()
	for field, value := range reflect.ValueOf(r).Fields() {
		wire.FieldByName(field.Name).Set(value)
	}
	for key, section := range r.Sections() {
		wire.FieldByName(wireName(key)).Set(reflect.ValueOf(section).Elem())
	}
	return json.Marshal(wire.Interface())
}

// UnmarshalJSON passes over unknown fields, which a stored job may have.
func (r *Request) UnmarshalJSON(text []byte) error {
	return r.Decode(json.NewDecoder(bytes.NewReader(text)))
}

// Decode reads a request as strictly as the decoder is set to. It keeps only the sections of the request's kind.
func (r *Request) Decode(decoder *json.Decoder) error {
	wire := reflect.New(wireType()).Elem()
	if err := decoder.Decode(wire.Addr().Interface()); err != nil {
		return err
	}
	for field, value := range reflect.ValueOf(r).Elem().Fields() {
		value.Set(wire.FieldByName(field.Name))
	}
	*r = r.Clone()
	for key, section := range r.Sections() {
		reflect.ValueOf(section).Elem().Set(wire.FieldByName(wireName(key)))
	}
	return nil
}
