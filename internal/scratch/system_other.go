//go:build !linux

package scratch

import "os"

func adviseHugePages([]byte) {}

// PunchHole does nothing here: the file's space is freed on close.
func PunchHole(*os.File, int64, int64) {}

// ReserveSpace gives a file its size.
func ReserveSpace(file *os.File, size int64) error { return file.Truncate(size) }
