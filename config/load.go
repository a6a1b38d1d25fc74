package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/user"
	"path"
	"path/filepath"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
)

const maxFileSize = 16 << 20

// Load reads a config file. Its errors are usage errors that name the line.
func Load(file string) (*Config, error) {
	text, err := readFile(file)
	if err != nil {
		return nil, fault.Errorf(fault.Usage, "read config: %w", err)
	}
	var document yaml.Node
	documents := yaml.NewDecoder(bytes.NewReader(text))
	if err := documents.Decode(&document); errors.Is(err, io.EOF) {
		return nil, fault.Errorf(fault.Usage, "%s: the file is empty; start it with `warehouse: DIR`", file)
	} else if err != nil && strings.Contains(err.Error(), "unknown anchor") {
		// The library's message quotes the value, which may be a secret.
		return nil, fault.Errorf(fault.Usage, "%s: a value starts with *, which YAML takes for an alias; put it in quotes", file)
	} else if err != nil {
		return nil, fault.Errorf(fault.Usage, "%s: %s", file, libraryMessage(err))
	}
	if second := new(yaml.Node); !errors.Is(documents.Decode(second), io.EOF) {
		return nil, fault.Errorf(fault.Usage, "%s:%d: a second YAML document starts here; keep one", file, second.Line)
	}
	absolute, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(absolute)
	c, d := &Config{file: absolute}, &decoder{file: file, lines: map[string]int{}}
	if err := d.decode(document.Content[0], reflect.ValueOf(c).Elem(), ""); err != nil {
		return nil, err
	}
	if err := checkWarehouse(c.Warehouse); err != nil {
		return nil, d.errorf("warehouse", "%v", err)
	}
	c.Catalog.anchor(dir)
	// To a REST catalog the warehouse is a name, not a folder.
	named := c.Warehouse
	c.complete(dir)
	if c.Catalog.Type == "rest" {
		c.Warehouse = named
	}
	if err := d.validate(c); err != nil {
		return nil, err
	}
	return c, nil
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %s", name, job.Size(maxFileSize))
	}
	return text, err
}

// validate checks what no single value can tell.
func (d *decoder) validate(c *Config) error {
	if c.IsBare() {
		return d.errorf("warehouse", "missing; name a folder, or a catalog under `catalog`")
	}
	if err := d.validateCatalog(c); err != nil {
		return err
	}
	for key, size := range map[string]job.Size{"memory": c.Memory, "spark.task_memory": c.Spark.TaskMemory} {
		if size < MinMemory {
			return d.errorf(key, "%s is too little; give at least %s", size, MinMemory)
		}
	}
	for key, count := range map[string]int{"workers": c.Workers, "history": c.History, "retry.attempts": c.Retry.Attempts} {
		if count < 1 {
			return d.errorf(key, "%d is too few; give 1 or more", count)
		}
	}
	if c.Metrics.Listen != "" {
		if _, _, err := net.SplitHostPort(c.Metrics.Listen); err != nil {
			return d.errorf("metrics.listen", "%v; write it like 127.0.0.1:9464", err)
		}
	}
	if c.SocketGroup != "" {
		if _, err := user.LookupGroup(c.SocketGroup); err != nil {
			return d.errorf("socket_group", "%v; create it, or name another", err)
		}
	}
	if err := d.validateTables(c.Tables); err != nil {
		return err
	}
	return d.validateDrops(c)
}

func (d *decoder) validateTables(tables []Table) error {
	names := map[string]bool{}
	for i, t := range tables {
		key, drop := fmt.Sprintf("tables[%d]", i), t.Ingest().Drop
		_, badPattern := path.Match(t.Name, "")
		switch {
		case badPattern != nil || !strings.Contains(strings.Trim(t.Name, "."), "."):
			return d.errorf(key+".name", "%q is not a table; write it like gis.assets or gis.*", t.Name)
		case names[t.Name]:
			return d.errorf(key+".name", "%s is listed twice; merge the two entries", t.Name)
		case drop != "" && t.IsPattern():
			return d.errorf(key+".ingest.drop", "a drop folder feeds one table; name the table instead of a pattern")
		case drop == "" && t.Schedules()[job.Ingest] != "":
			return d.errorf(key+".ingest.schedule", "nothing to ingest on this schedule; add `drop: DIR`")
		case t.ExpectDropsEvery != 0 && t.Schedules()[job.Ingest] == "":
			return d.errorf(key+".expect_drops_every", "the daemon does not look for this table's drops; add `ingest: {drop: DIR}`, with a schedule that is not off")
		}
		names[t.Name] = true
	}
	return nil
}
