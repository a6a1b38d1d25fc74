package config

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
)

// decoder fills a Config from a YAML tree. Unlike the library's own decoding,
// it knows the line and key of every fault, and it expands variables only
// inside values, where their text cannot become YAML.
type decoder struct {
	file  string
	lines map[string]int
}

func (d *decoder) errorf(key, format string, args ...any) error {
	line, holder := 0, key
	for line == 0 && holder != "" {
		line = d.lines[holder]
		holder = holder[:max(strings.LastIndexByte(holder, '.'), 0)]
	}
	return fault.Errorf(fault.Usage, "%s:%d: %s: %s", d.file, max(line, 1), cmp.Or(key, "config"), fmt.Sprintf(format, args...))
}

func (d *decoder) decode(node *yaml.Node, v reflect.Value, key string) error {
	node = cmp.Or(node.Alias, node)
	if node.Tag == "!!null" {
		return nil
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	_, fromText := v.Addr().Interface().(encoding.TextUnmarshaler)
	_, fromYAML := v.Addr().Interface().(yaml.Unmarshaler)
	var err error
	switch kind := v.Kind(); {
	case fromText || fromYAML:
		err = d.value(node, v, key)
	case kind == reflect.Struct || kind == reflect.Map:
		err = d.mapping(node, v, key)
	case kind == reflect.Slice:
		err = d.list(node, v, key)
	default:
		err = d.value(node, v, key)
	}
	if err != nil {
		return err
	}
	return d.check(v, key)
}

func (d *decoder) check(v reflect.Value, key string) error {
	if validator, ok := v.Addr().Interface().(job.Validator); ok {
		if err := validator.Validate(); err != nil {
			return d.errorf(key, "%v", err)
		}
	}
	return nil
}

func (d *decoder) list(node *yaml.Node, v reflect.Value, key string) error {
	if node.Kind != yaml.SequenceNode {
		return d.errorf(key, "expected a list, written like [a, b]")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		itemKey := fmt.Sprintf("%s[%d]", key, i)
		d.lines[itemKey] = item.Line
		if err := d.decode(item, v.Index(i), itemKey); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) mapping(node *yaml.Node, v reflect.Value, key string) error {
	// Decoding to a map applies merge keys and refuses repeated ones.
	var entries map[string]yaml.Node
	if node.Kind != yaml.MappingNode {
		return d.errorf(key, "expected keys and values")
	}
	if err := node.Decode(&entries); err != nil {
		return d.errorf(key, "%s", libraryMessage(err))
	}
	keyLines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		keyLines[pair[0].Value] = pair[0].Line
	}
	fields, inlined := fieldsOf(v)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry, entryKey := entries[name], strings.TrimPrefix(key+"."+name, ".")
		d.lines[entryKey] = cmp.Or(keyLines[name], entry.Line)
		target, known := fields[name]
		if v.Kind() == reflect.Map {
			target = reflect.New(v.Type().Elem()).Elem()
		} else if !known {
			return d.errorf(entryKey, "unknown key; use one of %s", strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		if err := d.decode(&entry, target, entryKey); err != nil {
			return err
		}
		if v.Kind() == reflect.Map {
			if v.IsNil() {
				v.Set(reflect.MakeMap(v.Type()))
			}
			v.SetMapIndex(reflect.ValueOf(name), target)
		}
	}
	for _, options := range inlined {
		if err := d.check(options, key); err != nil {
			return err
		}
	}
	return nil
}

// fieldsOf returns a struct's fields by YAML key, and the structs that its inline fields point to.
func fieldsOf(v reflect.Value) (fields map[string]reflect.Value, inlined []reflect.Value) {
	if v.Kind() != reflect.Struct {
		return nil, nil
	}
	fields = map[string]reflect.Value{}
	for field, value := range v.Fields() {
		switch name, flag, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case flag == "inline":
			options := value.Elem().Elem()
			inner, _ := fieldsOf(options)
			maps.Copy(fields, inner)
			inlined = append(inlined, options)
		case name != "" && name != "-":
			fields[name] = value
		}
	}
	if table, ok := v.Addr().Interface().(*Table); ok {
		maps.Copy(fields, table.sectionFields())
	}
	return fields, inlined
}

var variable = regexp.MustCompile(`\$?\$\{[^}]*\}`)

func (d *decoder) value(node *yaml.Node, v reflect.Value, key string) error {
	expanded, unset := *node, ""
	expanded.Value = variable.ReplaceAllStringFunc(node.Value, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		text, set := os.LookupEnv(reference[2 : len(reference)-1])
		if !set {
			unset = reference
		}
		return text
	})
	if unset != "" {
		return d.errorf(key, "%s is not set; set it, or write $%s for the text itself", unset, unset)
	}
	if expanded.Value != node.Value && v.Kind() != reflect.String {
		expanded.Tag, expanded.Style = "", 0 // let the variable's text be a number or a boolean
	}
	if srid, ok := v.Addr().Interface().(*int); ok && strings.HasSuffix(key, ".srid") {
		if err := (*crs.Code)(srid).Set(expanded.Value); err != nil {
			return d.errorf(key, "%v", err)
		}
	} else if err := expanded.Decode(v.Addr().Interface()); err != nil {
		return d.errorf(key, "%s", libraryMessage(err))
	}
	return nil
}

var libraryPrefix = regexp.MustCompile(`^yaml: (unmarshal errors:\s*line \d+: )?`)

func libraryMessage(err error) string {
	return strings.Join(strings.Fields(libraryPrefix.ReplaceAllString(err.Error(), "")), " ")
}
