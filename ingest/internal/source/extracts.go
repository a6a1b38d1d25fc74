package source

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lazy"
	"github.com/geoberg/geoberg/internal/pathname"
)

// Extract is the files that together say what a table, or a part of it, should hold.
type Extract struct {
	Files []*File
	// Loose says that the files lie side by side in a drop folder, and so might be several extracts.
	Loose bool
	// Gap says what could not be listed, if the files may not be all.
	Gap string
}

// Edition tells a newer extract from an older one. It survives JSON.
type Edition struct {
	Name string `json:"name"`
	// Dated is the digits of the date and time in its name, if there is one.
	Dated    string    `json:"dated,omitempty"`
	Modified time.Time `json:"modified"`
	Files    int       `json:"files"`
}

// Compare goes by the dates in the names where both have one, since a copy gives an old file a new time.
func (e Edition) Compare(other Edition) int {
	shared := min(len(e.Dated), len(other.Dated))
	if order := strings.Compare(e.Dated[:shared], other.Dated[:shared]); order != 0 {
		return order
	}
	return e.Modified.Compare(other.Modified)
}

var dateInName = lazy.Regexp(`(?:^|\D)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[T_ -]?([01]\d|2[0-3])[-_.:]?([0-5]\d)(?:[-_.:]?([0-5]\d))?)?(?:\D|$)`)

// datedBy passes over a number that is no date, or one over a year ahead, which would hold back every later extract.
func datedBy(name string) string {
	for _, match := range dateInName().FindAllStringSubmatch(name, -1) {
		if day, err := time.Parse("20060102", strings.Join(match[1:4], "")); err == nil && time.Until(day) < 366*24*time.Hour {
			return strings.Join(match[1:], "")
		}
	}
	return ""
}

// EditionOf describes some files by the newest of them. Those that were named must be open.
func (s *Set) EditionOf(files []*File) Edition {
	edition, now := Edition{Name: strings.ToValidUTF8(files[0].Name(), "\ufffd"), Files: len(files)}, time.Now()
	for _, f := range Ungroup(files...) {
		name, modified := f.Path[strings.LastIndexByte(strings.TrimSuffix(f.Folder, "/"), '/')+1:], f.Modified
		if s.IsDrop() {
			name = s.nameInDrop(f.Path)
		} else if f.Folder == "" {
			name = f.Path[strings.LastIndexByte(f.Path, '/')+1:]
		}
		if f.version != nil {
			modified = f.version.ModTime()
		} else if modified.IsZero() && f.fetched.modified != 0 {
			modified = time.Unix(0, f.fetched.modified)
		}
		if modified.IsZero() || modified.After(now) {
			modified = now
		}
		if edition.Dated = max(edition.Dated, datedBy(name)); modified.After(edition.Modified) {
			edition.Modified = modified.UTC()
		}
	}
	return edition
}

// ListExtracts returns the named sources as one extract, or those of the drop folder, oldest first.
// One with fewer files than the last waits longer for the rest.
func (s *Set) ListExtracts(ctx context.Context, last func() Edition) ([]Extract, error) {
	var unlisted []job.SourceResult
	report := s.Report
	s.Report = func(result job.SourceResult) { unlisted = append(unlisted, result); report(result) }
	list := s.listNamed
	if s.IsDrop() {
		list = s.findDrops
	}
	files, err := list(ctx)
	if s.Report = report; err != nil || len(files) == 0 {
		return nil, err
	}
	extracts := []Extract{{Files: files}}
	if s.IsDrop() {
		extracts = slices.DeleteFunc(s.groupExtracts(files), func(e Extract) bool { return s.holdBack(e, last) })
	}
	for i := range extracts {
		e := &extracts[i]
		for _, entry := range unlisted {
			if !s.IsDrop() || !e.Loose && s.subfolderOf(entry.Source) == s.subfolderOf(e.Files[0].Path) {
				e.Gap = fmt.Sprintf("%s is part of the extract, and %s", entry.Source, entry.Reason)
			}
		}
		if parts, most := len(Ungroup(e.Files...)), openFiles(); parts > most {
			e.Gap = fmt.Sprintf("the extract has %d files, and only %d can be open at once; pack them in one archive, or raise the limit on open files", parts, most)
		}
	}
	return extracts, nil
}

// subfolderOf is empty for a file that lies in the drop folder itself.
func (s *Set) subfolderOf(location string) string {
	if folder, _, nested := strings.Cut(s.nameInDrop(location), "/"); nested {
		return folder
	}
	return ""
}

// partsApart is the most time between the writing of two loose files of one extract.
const partsApart = 10 * time.Minute

// groupExtracts makes an extract of each subfolder, and of each burst of loose files whose names have the same day. Files come oldest first.
func (s *Set) groupExtracts(files []*File) (extracts []Extract) {
	type key struct{ subfolder, day string }
	latest := map[key]int{}
	for _, f := range files {
		k := key{subfolder: s.subfolderOf(f.Path)}
		if dated := datedBy(s.nameInDrop(f.Path)); k.subfolder == "" && dated != "" {
			k.day = dated[:len("20060102")]
		}
		i, begun := latest[k]
		if !begun || k.subfolder == "" && f.Modified.Sub(extracts[i].Files[len(extracts[i].Files)-1].Modified) > partsApart {
			i, latest[k], extracts = len(extracts), len(extracts), append(extracts, Extract{Loose: k.subfolder == ""})
		}
		extracts[i].Files = append(extracts[i].Files, f)
	}
	s.SortExtracts(extracts)
	return extracts
}

// SortExtracts puts the oldest first.
func (s *Set) SortExtracts(extracts []Extract) {
	editions := map[*File]Edition{}
	for _, e := range extracts {
		editions[e.Files[0]] = s.EditionOf(e.Files)
	}
	slices.SortStableFunc(extracts, func(a, b Extract) int { return editions[a.Files[0]].Compare(editions[b.Files[0]]) })
}

// shortTimes is how many times the settle time an extract with fewer files than usual waits.
const shortTimes = 300

// MayLackFiles is false of a lone file of another kind than the last extract's, such as an archive in place of a folder.
func (e Extract) MayLackFiles(last Edition) bool {
	return len(e.Files) < last.Files && (len(e.Files) > 1 || !e.Loose || path.Ext(e.Files[0].Name()) == path.Ext(last.Name))
}

// holdBack reports an extract's files as waiting if more of it may be on its way.
func (s *Set) holdBack(e Extract, last func() Edition) bool {
	reason, quiet := "", time.Duration(1<<63-1)
	for _, f := range e.Files {
		if why := s.whyWait(f); why != "" {
			reason = why
		}
		quiet = min(quiet, age(f.arrived()))
	}
	stuck := slices.ContainsFunc(e.Files, (*File).isStuck)
	switch {
	case reason != "":
	case pathname.IsURL(s.drop()) && quiet < s.settleTime():
		reason = "more of its extract may be on its way"
	case quiet < shortTimes*s.settleTime() && e.MayLackFiles(last()):
		stuck = true
		reason = fmt.Sprintf("its extract has fewer files than the last one, and waits %v for the rest", shortTimes*s.settleTime())
	default:
		return false
	}
	for _, f := range e.Files {
		s.record(job.SourceResult{Source: f.Name(), Status: job.Waiting, Reason: reason, Postponed: stuck})
	}
	return true
}
