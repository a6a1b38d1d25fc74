package test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/test/harness"
)

func TestMistakesGetOneLineAndCreateNothing(t *testing.T) {
	s := harness.New(t)
	s.Write("bad.yaml", "warehouse: w\ntables:\n  - name: gis.a\n    audit: {schedule: weekly}\n")
	s.Write("kept.html", "kept")
	for command, want := range map[string]struct {
		code  int
		cause string
	}{
		"compcat gis.a":                         {2, "compact"},
		"compact":                               {2, "missing TABLE"},
		"compact assets":                        {2, "namespace.name"},
		"compact gis.a gis.b":                   {2, "unexpected argument"},
		"compact gis.a --fast":                  {2, "--fast"},
		"compact gis.a --memory 1MiB":           {2, "at least 192 MiB"},
		"compact gis.a --detach":                {2, "--socket"},
		"compact gis.a --warehouse=":            {2, "--warehouse is empty"},
		"status --warehouse w --config c":       {2, "not both"},
		"map gis.a":                             {2, "output"},
		"config":                                {2, "missing subcommand"},
		"config check bad.yaml":                 {2, "bad.yaml:4:"},
		"serve --config absent.yaml":            {2, "absent.yaml"},
		"compact gis.a":                         {1, "gis.a"},
		"status gis.a":                          {1, "gis.a"},
		"map gis.a -o kept.html":                {1, "gis.a"},
		"ingest gis.a absent.json":              {1, "absent.json"},
		"compact gis.a --socket ./nothing.sock": {1, "nothing.sock"},
	} {
		r := s.Run(strings.Fields(command)...)
		r.Fails(want.code, want.cause)
		require.Empty(t, r.Stdout, command)
	}
	left, err := os.ReadDir(s.Dir)
	require.NoError(t, err)
	require.Len(t, left, 2)
	kept, err := os.ReadFile(s.Path("kept.html"))
	require.NoError(t, err)
	require.Equal(t, "kept", string(kept))
	require.Equal(t, fault.Usage, harness.Decode[admin.Failure](s.Run("compact", "assets", "--json").Exits(2)).Class)
	require.Equal(t, "gis.absent", harness.Decode[map[string]any](s.Run("compact", "gis.absent", "--json").Exits(1))["table"])
}

func TestAnInterruptedJobExits130(t *testing.T) {
	s := harness.New(t)
	var stderr bytes.Buffer
	cmd := s.Command("ingest", "gis.a", "-")
	cmd.Stderr = &stderr
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	// A pipe takes less than this, so the job is running when the write returns.
	_, err = io.WriteString(stdin, featureLines(t, 0, 2000))
	require.NoError(t, err)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())
	require.Equal(t, 130, cmd.ProcessState.ExitCode())
	require.Equal(t, "geoberg: interrupted\n", stderr.String())
	s.Run("status", "gis.a").Exits(1)
}

func TestTheExampleConfigIsValid(t *testing.T) {
	checked := harness.New(t).OK("config", "check", filepath.Join(harness.Root(), "packaging", "geoberg.yaml"))
	require.Contains(t, checked.Stdout, "0 3 * * 0")
}
