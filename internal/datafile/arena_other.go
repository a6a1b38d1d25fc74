//go:build !linux

package datafile

import "os"

func adviseHugePages([]byte) {}

func punchHole(*os.File, int64, int64) {}

func reserveSpace(file *os.File, size int64) error { return file.Truncate(size) }
