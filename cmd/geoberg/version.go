package main

import (
	"fmt"
	"runtime"
)

// version is set by the Makefile, from git.
var version = "devel"

func buildVersion() string {
	return fmt.Sprintf("%s (%s, %s/%s)", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
