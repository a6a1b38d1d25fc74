package gdal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// command is one run of one of GDAL's programs.
type command struct {
	program string
	args    []string
	// drivers are the only ones that it has.
	drivers []string
	// It may read the folder or file input, of inputSize bytes in all, and write in the folder output.
	input, output string
	inputSize     int64
	memory        int64
	// needsSandbox is set if a source can name other files or hosts in a way that no option of GDAL's turns off.
	needsSandbox bool
	// warn, if set, takes every warning. Otherwise one that tells of a changed value is a failure.
	warn func(string)
}

// limits are what the kernel lets a program use.
type limits struct {
	memory, fileSize int64
	cpu              time.Duration
}

const (
	// leastMemory is enough for a format that streams, unless single features are huge.
	leastMemory = 64 << 20
	// maxListing is some ten times what the description of a geodatabase with a thousand layers takes.
	maxListing = 32 << 20
)

// limits leave some twenty times the time and room that the slowest and the densest format take.
func (c command) limits() limits {
	return limits{
		memory:   max(c.memory, leastMemory),
		fileSize: 256<<20 + 100*c.inputSize,
		cpu:      30*time.Second + time.Duration(c.inputSize>>20)*3*time.Second,
	}
}

// settings keep GDAL from plugins, config files, the network, and whatever a source refers to.
var settings = []string{
	"LC_ALL=C", "TZ=UTC", "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1",
	"GDAL_DRIVER_PATH=disable", "GDAL_PYTHON_DRIVER_PATH=disable", "GDAL_CONFIG_FILE=/dev/null", "GDAL_PAM_ENABLED=NO", "PROJ_NETWORK=OFF",
	// Xerces, unlike Expat, would load external entities.
	"GML_PARSER=EXPAT", "GML_DOWNLOAD_WFS_SCHEMA=NO", "GML_DOWNLOAD_SCHEMA=NO", "GML_SKIP_RESOLVE_ELEMS=ALL",
	"LIBKML_EXTERNAL_STYLE=NO", "LIBKML_RESOLVE_STYLE=NO",
	// After a thousand messages GDAL would keep its errors to itself.
	"CPL_MAX_ERROR_REPORTS=-1",
	"OGR_SQLITE_JOURNAL=WAL", "OGR_SQLITE_SYNCHRONOUS=OFF", "OGR_GEOJSON_MAX_OBJ_SIZE=0",
}

// run returns what a program prints. It gives a *failure if the data is at fault, and stops the program at its first error.
func (g *installation) run(parent context.Context, c command) (string, error) {
	bounds := c.limits()
	// The clock is for a program that hangs without working, so it allows for a busy machine.
	ctx, stop := context.WithTimeout(parent, 20*bounds.cpu)
	defer stop()
	cmd := exec.CommandContext(ctx, filepath.Join(g.bin, c.program), c.args...)
	others := slices.DeleteFunc(slices.Clone(g.drivers), func(driver string) bool { return slices.Contains(c.drivers, driver) })
	cmd.Env = slices.Concat(settings, g.env, []string{"GDAL_SKIP=" + strings.Join(others, ","), "TMPDIR=" + c.output})
	cmd.Dir, cmd.WaitDelay = cmp.Or(c.output, "/"), time.Second
	// In a group of its own it does not get the terminal's signals, which would look like a crash.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	said := &messages{command: c, stop: stop}
	printed := &listing{stop: stop}
	cmd.Stdout, cmd.Stderr = printed, said
	err := runConfined(cmd, sandbox{readable: append(slices.Clip(g.readable), c.input), writable: c.output, required: c.needsSandbox}, bounds)
	switch _, exited := errors.AsType[*exec.ExitError](err); {
	case parent.Err() != nil:
		return "", parent.Err()
	case printed.overflowed:
		return "", &failure{"GDAL's description of it is too long: it has too many layers or columns"}
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", tooSlow(20 * bounds.cpu)
	case said.fatal != "" || exited:
		return "", said.explain(cmd.ProcessState, bounds)
	case err != nil:
		return "", fmt.Errorf("run %s: %w", c.program, err)
	}
	return printed.text.String(), nil
}

// sandbox is the files that a program can reach.
type sandbox struct {
	readable []string
	writable string
	required bool
}

var errNoSandbox = fmt.Errorf("%w to be confined by Landlock and seccomp, which this system does not allow. "+
	"Use Linux 5.13 or later with Landlock enabled, or convert the source with ogr2ogr", ErrUnavailable)

// listing is a program's output, up to a limit.
type listing struct {
	stop       func()
	text       bytes.Buffer
	overflowed bool
}

func (l *listing) Write(p []byte) (int, error) {
	if l.overflowed = l.overflowed || l.text.Len()+len(p) > maxListing; l.overflowed {
		l.stop()
		return len(p), nil
	}
	return l.text.Write(p)
}
