//go:build !linux

package source

import "os"

func writersOf(*os.File) writers { return unknownWriters }
