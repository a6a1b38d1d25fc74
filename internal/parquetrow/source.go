package parquetrow

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/fault"
)

// Source is a stored file. It remembers a failure of its storage, which the errors of decoders do not tell from damage.
type Source struct {
	name    string
	reader  io.ReaderAt
	size    int64
	ioError atomic.Pointer[error]
}

// NewSource takes the name by which errors know the file.
func NewSource(name string, reader io.ReaderAt, size int64) *Source {
	return &Source{name: name, reader: reader, size: size}
}

// Size is the file's length.
func (s *Source) Size() int64 { return s.size }

// ReadAt is io.ReaderAt's.
func (s *Source) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := s.reader.ReadAt(buf, offset)
	if err != nil && !errors.Is(err, io.EOF) && offset >= 0 {
		s.ioError.Store(&err)
	}
	return n, err
}

// Blame names the file in an error from decoding it, and tells damage from a failing store and from a refusal.
func (s *Source) Blame(err error) error {
	if err == nil {
		return nil
	}
	if cause := s.ioError.Load(); cause != nil {
		return StorageError(s.name, *cause)
	}
	if _, refused := errors.AsType[refusal](err); refused {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	return fault.Errorf(fault.Corrupt, "%s is corrupt: %w", s.name, err)
}

// StorageError names a file that its storage failed to give. A missing one counts as damage.
func StorageError(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.Errorf(fault.Corrupt, "%s is missing: %w", name, fs.ErrNotExist)
	}
	return fmt.Errorf("read %s: %w", name, err)
}

// refusal is the error for a file that may be valid, and that geoberg cannot read without changing it.
type refusal struct{ error }

func unsupported(feature string, args ...any) error {
	return refusal{fmt.Errorf("it uses %s, which geoberg cannot read; rewrite it without that in the engine that wrote it", fmt.Sprintf(feature, args...))}
}

// enumName gives a number for a name that arrow-go does not know.
func enumName(name string, number int) string {
	if name == "<UNSET>" {
		return "number " + strconv.Itoa(number)
	}
	return name
}

// InLibrary runs another library's decoder, as those panic on some damaged input.
// geoberg's own decoders stay outside, so that a bug in them is never blamed on a file.
func InLibrary(decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return decode()
}
