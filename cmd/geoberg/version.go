package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by the Makefile, from git, or else is that of the module that `go install` fetched.
var version = "devel"

func init() {
	// A build in a checkout has no checksum.
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" && version == "devel" {
		version = info.Main.Version
	}
}

func buildVersion() string {
	return fmt.Sprintf("%s (%s, %s/%s)", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
