//go:build !linux

package ingest

import "os"

// isOpenForWriting cannot tell here, which leaves the settle time to do so.
func isOpenForWriting(*os.File) bool { return false }
