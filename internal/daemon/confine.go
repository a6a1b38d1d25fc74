package daemon

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/job"
)

// confine refuses a socket request that names a path outside the configured folders.
// Jobs check again as they open each file, since links can change and globs match more.
func confine(req *job.Request, c *config.Config) error {
	for key := range req.Create.Properties {
		if strings.HasPrefix(key, "write.") && strings.HasSuffix(key, ".path") || key == "location" {
			return fmt.Errorf("property %s: refused: a socket client may not choose where the daemon writes; "+
				"set it under `create` in the config, or run without --socket", key)
		}
	}
	folders := c.AllowedFolders()
	for _, path := range job.Paths(req) {
		if !job.IsURL(*path) {
			if !filepath.IsAbs(*path) {
				return job.Errorf(job.Usage, "%s: the daemon has no working folder; give an absolute path", *path)
			}
			*path = filepath.Clean(*path)
		}
		if err := folders.Check(*path); err != nil {
			return err
		}
	}
	return nil
}
