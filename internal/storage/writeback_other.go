//go:build !linux

package storage

import (
	"io"
	"os"
)

func writeEagerly(file *os.File) io.Writer { return file }
