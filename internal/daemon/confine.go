package daemon

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/lazy"
	"github.com/geoberg/geoberg/internal/pathname"
)

// confine refuses a socket request that would steer the daemon to files that its config does not give it.
// Jobs check paths again as they open each file, since links can change and globs match more.
func confine(req jobs.Request, c *config.Config) error {
	for _, properties := range []map[string]string{
		jobs.OptionsOf[job.TableSpec](req).Properties, jobs.OptionsOf[job.AlterOptions](req).SetProperties,
	} {
		for _, key := range slices.Sorted(maps.Keys(properties)) {
			if steersFiles(key, properties[key]) {
				return fmt.Errorf("property %s: refused: a socket client may not choose where the daemon writes or what it deletes; "+
					"run without --socket, or set it under `create` in the config", key)
			}
		}
	}
	configured := jobspec.Find[job.ExpireOptions](c.Table(req.Table).Defaults())
	if jobs.OptionsOf[job.ExpireOptions](req).DeleteRegistered && !req.DryRun && !configured.DeleteRegistered {
		return errors.New("--delete-registered: refused: a socket client may not make the daemon delete files outside a table; " +
			"run without --socket, or set `delete_registered` under `expire` in the config")
	}
	folders := c.AllowedFolders()
	for _, path := range job.Paths(req.Options) {
		if local, ok := pathname.Local(*path); ok {
			if !filepath.IsAbs(local) {
				return fault.Errorf(fault.Usage, "%s: the daemon has no working folder; give an absolute path", *path)
			}
			*path = filepath.Clean(local)
		}
		if err := folders.Check(*path); err != nil {
			return err
		}
	}
	return nil
}

var steeringKeys = lazy.Regexp(`^(?:` + strings.Join([]string{
	// Where files go, and the code that decides it in other engines.
	`write\..*\.(?:path|impl)`, `location`, `io-impl`,
	// Hive and Glue keep a table's pointer among its properties.
	`(?:previous_)?metadata_location`, `table_type`,
	// Remote catalogs pass a table's properties on to its storage.
	`(?:s3|s3a|gcs|adls|client)\..*`,
}, "|") + `)$`)

// settableKeys are geoberg's own properties that describe a table. The others are its state, and name files.
var settableKeys = []string{"geoberg.srid", "geoberg.encoding", "geoberg.edges", "geoberg.geoparquet"}

// steersFiles is true of setting or removing a property that decides which files are written or deleted.
func steersFiles(key, value string) bool {
	switch key = strings.ToLower(strings.TrimSpace(key)); {
	case key == "gc.enabled":
		// Engines switch it off in a table that shares its files.
		return !strings.EqualFold(value, "false")
	case strings.HasPrefix(key, "geoberg."):
		return !slices.Contains(settableKeys, key)
	}
	return steeringKeys().MatchString(key)
}
