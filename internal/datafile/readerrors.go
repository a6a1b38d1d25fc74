package datafile

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/manifest"
)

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

func storageError(f *manifest.File, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.Errorf(fault.Corrupt, "%s is missing: %w", f.Path, fs.ErrNotExist)
	}
	return fmt.Errorf("read %s: %w", f.Path, err)
}

// blame names the file in an error from decoding it, and tells damage from a failing store and from a refusal.
func (p *parquetFile) blame(err error) error {
	if err == nil {
		return nil
	}
	if cause := p.ioError.Load(); cause != nil {
		return storageError(p.file, *cause)
	}
	if _, refused := errors.AsType[refusal](err); refused {
		return fmt.Errorf("%s: %w", p.file.Path, err)
	}
	return fault.Errorf(fault.Corrupt, "%s is corrupt: %w", p.file.Path, err)
}

// inLibrary runs another library's decoder, as those panic on some damaged input.
// geoberg's own decoders stay outside, so that a bug in them is never blamed on a file.
func inLibrary(decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return decode()
}
