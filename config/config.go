// Package config parses, defaults and validates geoberg's YAML file.
package config

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/notify"
	"github.com/geoberg/geoberg/internal/pathname"
)

// Config is the whole file. After Load or ForWarehouse its defaults are set and its paths absolute.
type Config struct {
	Warehouse   string   `yaml:"warehouse" path:"true"`
	Catalog     Catalog  `yaml:"catalog"`
	Memory      job.Size `yaml:"memory"`
	SpillDir    string   `yaml:"spill_dir" path:"true"`
	StateDir    string   `yaml:"state_dir" path:"true"`
	Socket      string   `yaml:"socket"    path:"true"`
	SocketGroup string   `yaml:"socket_group"`
	// Folders are where, besides the drop folders, a socket client may name files.
	Folders []string `yaml:"folders" path:"true"`
	// Workers is how many jobs of each lane the daemon runs at once.
	Workers int               `yaml:"workers"`
	History int               `yaml:"history"`
	Retry   Retry             `yaml:"retry"`
	Metrics Metrics           `yaml:"metrics"`
	Notify  notify.Settings   `yaml:"notify"`
	Log     Log               `yaml:"log"`
	Spark   job.SparkSettings `yaml:"spark"`
	Tables  []Table           `yaml:"tables"`

	// file is the config's own path, if it has one.
	file  string
	feeds []feed
}

// Catalog names a catalog other than the warehouse's embedded one.
type Catalog struct {
	Type       string            `yaml:"type"`
	Name       string            `yaml:"name"`
	URI        string            `yaml:"uri"`
	Properties map[string]string `yaml:"properties"`
}

// Retry says how the daemon repeats a job after a passing fault.
type Retry struct {
	Attempts int `yaml:"attempts"`
	// Backoff is the first wait. Each later one is twice as long.
	Backoff job.Duration `yaml:"backoff"`
}

// Metrics says where to serve metrics and probes besides the socket.
type Metrics struct {
	Listen string `yaml:"listen"`
}

// Log says how to write logs.
type Log struct {
	Level  LogLevel  `yaml:"level"`
	Format LogFormat `yaml:"format"`
}

// ForWarehouse returns the config that --warehouse alone stands for.
func ForWarehouse(warehouse string) (*Config, error) {
	if err := checkWarehouse(warehouse); err != nil {
		return nil, fault.Errorf(fault.Usage, "--warehouse: %w", err)
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	c := &Config{Warehouse: warehouse}
	c.complete(dir)
	return c, nil
}

// Bare returns the defaults, for a job that needs no table.
func Bare() (*Config, error) { return ForWarehouse("") }

// IsBare reports whether the config leads to no tables.
func (c *Config) IsBare() bool { return c.Warehouse == "" && c.Catalog.Type == "" }

// complete anchors relative paths at dir and sets the defaults.
func (c *Config) complete(dir string) {
	warehouse := c.Warehouse
	if job.Anchor(c, dir); strings.HasPrefix(warehouse, "file://") {
		c.Warehouse = warehouse // New tables' locations start with it, scheme and all.
	}
	if c.Memory == 0 {
		c.Memory = defaultMemory(CgroupLimit())
	}
	c.Notify.Dir = dir
	// /tmp is often held in memory, where a spill would save nothing.
	c.SpillDir = cmp.Or(c.SpillDir, os.Getenv("TMPDIR"), "/var/tmp")
	c.StateDir = cmp.Or(c.StateDir, filepath.Join(cmp.Or(c.LocalWarehouse(), dir), ".geoberg"))
	c.Socket = cmp.Or(c.Socket, filepath.Join(c.StateDir, "geoberg.sock"))
	c.Workers = cmp.Or(c.Workers, 1)
	c.History = cmp.Or(c.History, 1000)
	c.Retry.Attempts = cmp.Or(c.Retry.Attempts, 5)
	c.Retry.Backoff = cmp.Or(c.Retry.Backoff, job.Duration(2*time.Second))
	c.Spark.TaskSize = cmp.Or(c.Spark.TaskSize, 512<<20)
	c.Spark.TaskMemory = cmp.Or(c.Spark.TaskMemory, DefaultMemory)
	c.Spark.StartTimeout = cmp.Or(c.Spark.StartTimeout, job.Duration(10*time.Minute))
	for i := range c.Tables {
		c.Tables[i].defaultSchedules()
	}
}

// LocalWarehouse returns the warehouse's folder, or "" if it has none on this machine.
func (c *Config) LocalWarehouse() string {
	if dir := strings.TrimPrefix(c.Warehouse, "file://"); filepath.IsAbs(dir) && c.Catalog.Type != "rest" {
		return dir
	}
	return ""
}

// Table returns the entry that governs a table: the one with its name, or else
// the first pattern that matches it. It is empty when there is none.
func (c *Config) Table(name string) Table {
	i := slices.IndexFunc(c.Tables, func(t Table) bool { return t.Name == name })
	if i < 0 {
		i = slices.IndexFunc(c.Tables, func(t Table) bool {
			matched, _ := path.Match(t.Name, name) // patterns were validated
			return matched
		})
	}
	if i < 0 {
		return Table{}
	}
	return c.Tables[i]
}

// AllowedFolders returns where the daemon's jobs may use the paths that they are given.
func (c *Config) AllowedFolders() pathname.Folders {
	folders := append(pathname.Folders{}, c.Folders...)
	for _, configured := range job.Paths(&c.Tables) {
		folders = append(folders, *configured)
	}
	return folders
}
