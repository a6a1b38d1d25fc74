//go:build !linux

package ingest

import "os"

func writersOf(*os.File) writers { return unknownWriters }
