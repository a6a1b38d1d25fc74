package source

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/storage"
)

// spoolInMemory is how much a spool holds before it takes a file.
const spoolInMemory = 16 << 10

// Spool is append-only temporary space. Its file has no name, so a crash leaves nothing behind.
type Spool struct {
	dir    string
	memory []byte
	file   *os.File
	size   int64
}

// NewSpool returns a spool that takes a file in dir once it needs one.
func NewSpool(dir string) *Spool { return &Spool{dir: dir} }

// spoolError is a fault of the spill disk, and so no reason to refuse a source.
type spoolError struct{ error }

func (e spoolError) Unwrap() error { return e.error }

func noRoom(err error) error {
	return spoolError{fmt.Errorf("write a temporary file: %w; make room, or choose another --spill-dir", err)}
}

// Write appends.
func (s *Spool) Write(data []byte) (int, error) {
	if err := s.write(data); err != nil {
		return 0, noRoom(err)
	}
	s.size += int64(len(data))
	return len(data), nil
}

func (s *Spool) write(data []byte) (err error) {
	if s.file == nil {
		if len(s.memory)+len(data) <= spoolInMemory {
			s.memory = append(s.memory, data...)
			return nil
		}
		if s.file, err = scratch.TempFile(s.dir, "ingest"); err != nil {
			return err
		}
		if _, err := s.file.Write(s.memory); err != nil {
			return err
		}
		s.memory = nil
	}
	_, err = s.file.Write(data)
	return err
}

// ReadAt reads what has been written.
func (s *Spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file == nil {
		return bytes.NewReader(s.memory).ReadAt(p, offset)
	}
	return s.file.ReadAt(p, offset)
}

// Section returns what has been written from an offset on.
func (s *Spool) Section(from int64) *io.SectionReader {
	return io.NewSectionReader(s, from, s.size-from)
}

// Close frees the space.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func interruptible(ctx context.Context, r io.Reader) io.Reader {
	// A read from a pipe or terminal cannot be cancelled, so it is left behind with a buffer of its own.
	type outcome struct {
		n   int
		err error
	}
	buffer, done := make([]byte, 256<<10), make(chan outcome, 1)
	return readerFunc(func(p []byte) (int, error) {
		go func() {
			n, err := r.Read(buffer[:min(len(p), len(buffer))])
			done <- outcome{n, err}
		}()
		select {
		case read := <-done:
			return copy(p, buffer[:read.n]), read.err
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	})
}

// readInLargeParts reads a stored file from start to end in few requests.
func readInLargeParts(object storage.File) io.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(object, 0, object.Size()), int(min(object.Size(), 16<<20)))
}
