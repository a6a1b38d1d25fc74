// Package gdal reads Shapefile, FlatGeobuf, File Geodatabase, KML and GML, and writes the first two,
// through GDAL's programs. It finds them at run time, and confines them, since a source is not trusted.
package gdal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/geoberg/geoberg/internal/lazy"
)

// ErrUnavailable is in the errors that are the fault of this machine's GDAL, and not of the data.
var ErrUnavailable = errors.New("needs GDAL")

const howToInstall = "Install the package gdal-bin (Debian and Ubuntu) or libgdal-core (conda-forge)"

// installation is one GDAL.
type installation struct {
	// bin has the programs, of which ogr2ogr was last changed at modified.
	bin      string
	modified time.Time
	// readable has the programs, their libraries and their data.
	readable []string
	env      []string
	drivers  []string
}

// found is the latest installation that worked. A daemon notices a new one without a restart.
var found struct {
	sync.Mutex
	*installation
}

// find returns the GDAL on the PATH, if it runs and has the drivers.
func find(ctx context.Context, drivers ...string) (*installation, error) {
	linked, err := exec.LookPath("ogr2ogr")
	if err != nil {
		return nil, fmt.Errorf("%w, whose program ogr2ogr is not on the PATH. %s", ErrUnavailable, howToInstall)
	}
	program, err := filepath.EvalSymlinks(linked)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(program)
	if err != nil {
		return nil, err
	}
	found.Lock()
	defer found.Unlock()
	g := found.installation
	if g == nil || g.bin != filepath.Dir(program) || !g.modified.Equal(info.ModTime()) {
		g = &installation{bin: filepath.Dir(program), modified: info.ModTime()}
		if err := g.survey(ctx); err != nil {
			return nil, err
		}
		found.installation = g
	}
	for _, driver := range drivers {
		if !slices.Contains(g.drivers, driver) {
			return nil, fmt.Errorf("%w with its %s driver, which %s lacks. %s", ErrUnavailable, driver, program, howToInstall)
		}
	}
	return g, nil
}

var (
	driverLine = lazy.Regexp(`(?m)^  (.+?) -[a-z, ]+- \(`)
	// cachedLibrary finds the folder of a library in the dynamic linker's cache.
	cachedLibrary = lazy.Regexp(`\x00(/[^\x00]+)/[^/\x00]+\.so`)
)

func (g *installation) survey(ctx context.Context) error {
	const linkerCache = "/etc/ld.so.cache"
	prefix := filepath.Dir(g.bin)
	g.readable = []string{g.bin + "/ogr2ogr", g.bin + "/ogrinfo", os.DevNull, "/dev/urandom", linkerCache, "/nix/store"}
	for _, root := range []string{"", "/usr", prefix} {
		g.readable = append(g.readable, root+"/lib", root+"/lib64", root+"/share/gdal", root+"/share/proj")
	}
	cache, _ := os.ReadFile(linkerCache) // Not every system has one.
	for _, match := range cachedLibrary().FindAllSubmatch(cache, -1) {
		g.readable = append(g.readable, string(match[1]))
	}
	g.readable = slices.Compact(slices.Sorted(slices.Values(g.readable)))
	// A conda environment sets these when it is activated.
	for variable, folder := range map[string]string{"GDAL_DATA": "gdal", "PROJ_DATA": "proj"} {
		if entries, _ := os.ReadDir(filepath.Join(prefix, "share", folder)); len(entries) > 0 {
			g.env = append(g.env, variable+"="+filepath.Join(prefix, "share", folder))
		}
	}
	listing, err := g.run(ctx, command{program: "ogrinfo", args: []string{"--formats"}})
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("%w, and %s/ogrinfo does not run: %s. %s", ErrUnavailable, g.bin, err.Error(), howToInstall)
	}
	for _, match := range driverLine().FindAllStringSubmatch(listing, -1) {
		g.drivers = append(g.drivers, match[1])
	}
	return nil
}
