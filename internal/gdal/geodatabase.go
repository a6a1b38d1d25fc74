package gdal

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/lazy"
)

// catalogPart is the table that lists the others.
const catalogPart = ".gdb/a00000001.gdbtable"

var (
	geodatabaseTable = lazy.Regexp(`^a[0-9a-f]{8}\.gdbtabl[ex]$`)
	// geodatabaseExtra matches indexes, locks and the like, so that nothing else in the folder is moved or deleted with it.
	geodatabaseExtra = lazy.Regexp(`^(a[0-9a-f]{8}\.(gdbindexes|spx|freelist|horizon|gdbtable\.(cdf|sdc)|.+\.atx)|gdb|timestamps|.+\.lock)$`)
)

var geodatabaseParts = &feature.Bundle{
	Main: catalogPart,
	Split: func(path string) (source, part string) {
		slash := strings.LastIndexByte(path, '/')
		folder, name := path[:max(slash, 0)], strings.ToLower(path[slash+1:])
		isExtra := geodatabaseExtra().MatchString(name) && (strings.HasSuffix(strings.ToLower(folder), ".gdb") || name[0] == 'a' && !strings.HasSuffix(name, ".lock"))
		if !isExtra && !geodatabaseTable().MatchString(name) {
			return "", ""
		}
		return folder, ".gdb/" + name
	},
	Reads: isTablePart,
	Lacks: func(parts []string) (missing []string) {
		parts = slices.Sorted(slices.Values(parts))
		for _, part := range parts {
			if table, _, _ := strings.Cut(part, ".gdbtabl"); isTablePart(part) {
				for _, half := range []string{table + ".gdbtable", table + ".gdbtablx"} {
					if _, present := slices.BinarySearch(parts, half); !present && half != catalogPart {
						missing = append(missing, half)
					}
				}
			}
		}
		return missing
	},
	// No part has this name, as there can always be another table.
	Expected: []string{".gdbtable"},
}

func isTablePart(part string) bool {
	return geodatabaseTable().MatchString(strings.TrimPrefix(part, ".gdb/"))
}

// catalogRow finds a table's number and name in ogrinfo's listing of the catalog.
var catalogRow = lazy.Regexp(`(?m)^OGRFeature\(GDB_SystemCatalog\):(\d+)\n  Name \(String\) = (.*)`)

// checkTables refuses a geodatabase that lacks a table. GDAL would not mention it, and another might pass for the only one.
func (d *dataset) checkTables(ctx context.Context) error {
	c := d.base
	c.program, c.args = "ogrinfo", []string{"-ro", "-q", d.path, "GDB_SystemCatalog"}
	listing, err := d.gdal.run(ctx, c)
	for _, row := range catalogRow().FindAllStringSubmatch(listing, -1) {
		number, _ := strconv.Atoi(row[1])
		file := fmt.Sprintf("a%08x.gdbtable", number)
		// The geodatabase's own tables are made when they are needed.
		if _, err := os.Stat(filepath.Join(d.path, file)); err != nil && !strings.HasPrefix(row[2], "GDB_") {
			return &feature.Refusal{Unfinished: true, Reason: fmt.Sprintf(
				"it lacks %s, which has its table %.80q. Send the whole folder, and uncompress its tables in ArcGIS if they are compressed", file, row[2])}
		}
	}
	return err
}
