//go:build !linux

package datafile

import "os"

func adviseHugePages([]byte) {}

func reserveSpace(file *os.File, size int64) error { return file.Truncate(size) }
