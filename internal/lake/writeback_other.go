//go:build !linux

package lake

import (
	"io"
	"os"
)

func writeEagerly(file *os.File) io.Writer { return file }
