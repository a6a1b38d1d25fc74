package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkUsualWork is what `make profile` records for the compiler. Its inputs are not those of `make bench`.
func BenchmarkUsualWork(b *testing.B) {
	generator := filepath.Join(b.TempDir(), "generate")
	require.NoError(b, exec.CommandContext(b.Context(), "go", "build", "-o", generator, "../../test/generate").Run())
	b.Chdir(b.TempDir())
	generate := func(name, flags string) {
		text, err := exec.CommandContext(b.Context(), generator, strings.Fields("-features=200000 -framing=seq "+flags)...).Output()
		require.NoError(b, err)
		require.NoError(b, os.WriteFile(name+".geojsonl", text, 0o600))
		require.NoError(b, os.WriteFile(name+"-next.geojsonl", bytes.ReplaceAll(text, []byte(`"built":2001`), []byte(`"built":2002`)), 0o600))
	}
	generate("mixed", "-seed=101")
	generate("points", "-seed=102 -kind=points -extra-properties=4")
	for round := 0; b.Loop(); round++ {
		for _, set := range []string{"mixed", "points"} {
			for _, command := range []string{
				"ingest gis.a SET.geojsonl", "ingest gis.a SET-next.geojsonl --mode sync", "compact gis.a --force",
				"audit gis.a --full", "audit gis.a --full", "audit gis.a --full", "inspect SET.geojsonl",
				"export gis.a -o OUT.geojsonl", "export gis.a -o OUT-tall.geojsonl --where height>30",
				"export gis.a -o OUT.parquet", "export gis.a -o OUT.csv", "export gis.a -o OUT.gpkg",
				"ingest gis.b OUT.parquet", "ingest gis.c OUT.csv", "ingest gis.d OUT.gpkg",
			} {
				out := fmt.Sprint(set, round)
				args := strings.Fields(strings.NewReplacer("SET", set, "OUT", out).Replace(command + " --warehouse OUT"))
				var errors strings.Builder
				require.Zero(b, run(b.Context(), args, nil, io.Discard, &errors), "%s: %s", args, &errors)
			}
		}
	}
}
