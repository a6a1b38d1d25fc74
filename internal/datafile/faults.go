package datafile

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/manifest"
)

// Fault is why a data file, or one of its delete files, could not be read. It survives JSON.
type Fault struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Damaged is set for a file that is corrupt or missing, and not for one that geoberg refuses.
	Damaged bool `json:"damaged,omitempty"`
	Missing bool `json:"missing,omitempty"`

	cause error
}

// Faults is the error of a job that left some files as they are. The others are not affected.
type Faults []Fault

// namedFaults keeps the message readable when storage has lost thousands of files.
const namedFaults = 20

func (f Faults) Error() string {
	var reasons []string
	for _, fault := range f {
		reasons = append(reasons, fault.Reason)
	}
	slices.Sort(reasons)
	if reasons = slices.Compact(reasons); len(reasons) > namedFaults {
		reasons = append(reasons[:namedFaults], fmt.Sprintf("and %d more", len(reasons)-namedFaults))
	}
	text := fmt.Sprintf("%d data files were not rewritten: ", len(f))
	if len(f) == 1 {
		text = "1 data file was not rewritten: "
	}
	if text += strings.Join(reasons, "; "); f.damaged() {
		text += ". geoberg audit lists the damaged files: restore them from a backup, or roll the table back to before they were written"
	}
	return text
}

func (f Faults) damaged() bool {
	return slices.ContainsFunc(f, func(fault Fault) bool { return fault.Damaged })
}

// Unwrap gives the causes. After JSON, only that of a missing file is left.
func (f Faults) Unwrap() (causes []error) {
	for _, fault := range f {
		if fault.cause != nil {
			causes = append(causes, fault.cause)
		} else if fault.Missing {
			causes = append(causes, fs.ErrNotExist)
		}
	}
	return causes
}

// Has reports whether the data file at path is among them.
func (f Faults) Has(path string) bool {
	return slices.ContainsFunc(f, func(fault Fault) bool { return fault.Path == path })
}

// Err returns nil for no faults, and otherwise an error that is fault.Corrupt if any file is damaged.
func (f Faults) Err() error {
	switch {
	case len(f) == 0:
		return nil
	case f.damaged():
		return fault.Errorf(fault.Corrupt, "%w", f)
	}
	return fault.Errorf(fault.Failed, "%w", f)
}

// FaultsIn returns the faults that err consists of, or nil.
func FaultsIn(err error) Faults {
	faults, _ := errors.AsType[Faults](err)
	return faults
}

// FaultLog gathers faults from several goroutines.
type FaultLog struct {
	mu     sync.Mutex
	faults Faults
	paths  map[string]bool
}

// Note is a ScanOptions.OnFileError. It records what is wrong with the file itself,
// and returns any other error, such as an outage.
func (l *FaultLog) Note(file *manifest.File, err error) error {
	if other := skipUnreadable(file, err); err == nil || other != nil {
		return other
	}
	l.Add(Fault{
		Path: file.Path, Reason: err.Error(), Damaged: fault.ClassOf(err) == fault.Corrupt, Missing: errors.Is(err, fs.ErrNotExist), cause: err,
	})
	return nil
}

// Add records the first fault of each file.
func (l *FaultLog) Add(faults ...Fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.paths == nil {
		l.paths = map[string]bool{}
	}
	for _, fault := range faults {
		if !l.paths[fault.Path] {
			l.faults, l.paths[fault.Path] = append(l.faults, fault), true
		}
	}
}

// Faults returns those so far. The caller must not change them.
func (l *FaultLog) Faults() Faults {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.faults)
}

// ListedTwiceReason says why no job rewrites the files of ListedTwice.
const ListedTwiceReason = "the table lists this file more than once, so readers see its rows again for each entry; " +
	"roll back the commit that repeated it, or remove the file with another engine and add it once"

// ListedTwice returns the paths that have more than one entry.
func ListedTwice(files []*manifest.File) map[string]bool {
	seen, repeated := make(map[string]bool, len(files)), map[string]bool{}
	for _, file := range files {
		if seen[file.Path] {
			repeated[file.Path] = true
		}
		seen[file.Path] = true
	}
	return repeated
}

// skipUnreadable returns nil for an error that concerns one file alone.
func skipUnreadable(_ *manifest.File, err error) error {
	_, isBug := errors.AsType[*errgroup.Panic](err)
	if class := fault.ClassOf(err); isBug || class != fault.Corrupt && class != fault.Failed {
		return err
	}
	return nil
}
