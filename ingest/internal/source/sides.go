package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/pathname"
)

// findSides returns the other files of the sources that were named by one of theirs.
func (s *Set) findSides(ctx context.Context, named []*File) (sides []*File, err error) {
	wanted, folders := map[string]bool{}, map[string]bool{}
	for _, f := range named {
		format, source, part := s.split(f.Path)
		switch {
		case format == nil || part != format.Bundle.Main:
		case pathname.IsURL(f.Path):
			found, err := s.askForSides(ctx, source, format.Bundle.Sides, f.Folder)
			if err != nil {
				return nil, err
			}
			sides = append(sides, found...)
		case f.Folder == "":
			folder, _ := path.Split(f.Path)
			wanted[format.Name+strings.ToLower(source)], folders[folder] = true, true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		entries, err := os.ReadDir(folder + ".")
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		for _, entry := range entries {
			name := folder + entry.Name()
			if !slices.ContainsFunc(s.readings(name), func(r reading) bool { return !r.isMain() && wanted[r.format.Name+strings.ToLower(r.source)] }) {
				continue
			}
			if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
				sides = append(sides, &File{Path: name, Size: info.Size()})
			}
		}
	}
	return sides, nil
}

// askForSides tries the usual spellings of each side object, since a listing of their prefix may be as long as the bucket.
func (s *Set) askForSides(ctx context.Context, source string, parts []string, listedIn string) (sides []*File, err error) {
	if listedIn != "" && slices.Contains(s.listedWhole, listedIn) {
		return nil, nil
	}
	folder, base := path.Split(source)
	for _, part := range parts {
		for _, name := range spellings(base, part) {
			object, err := s.openObject(ctx, folder+name)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return nil, fmt.Errorf("look for a side file: %w", err)
			}
			sides = append(sides, &File{Path: folder + name, Size: object.Size()})
			_ = object.Close() // Nothing was read.
			break
		}
	}
	return sides, nil
}

func spellings(base, part string) (names []string) {
	for _, base := range []string{base, strings.ToLower(base), strings.ToUpper(base)} {
		for _, part := range []string{part, strings.ToUpper(part), strings.ToUpper(part[:2]) + part[2:]} {
			if !slices.Contains(names, base+part) {
				names = append(names, base+part)
			}
		}
	}
	return names
}

const (
	// A drop waits growTimes the settle time for a part that it can do without, and longestWait for one that it needs.
	growTimes   = 30
	longestWait = 24 * time.Hour
)

// whyWait says why a drop must be left for a later run, or is "".
func (s *Set) whyWait(f *File) string {
	const young = "it may still be being written"
	if f.group == nil {
		// Objects appear whole.
		if !pathname.IsURL(f.Path) && age(f.Modified) < s.settleTime() {
			return young
		}
		return ""
	}
	quiet := f.quiet()
	awaited := f.group.format.Bundle.Awaited(f.group.parts, feature.Options{SRID: s.Options.SRID, Encoding: s.Options.Encoding})
	switch missing := describeMissing(f.group.format, f.group.parts); {
	case missing != "" && quiet < longestWait:
		return missing
	case quiet < s.settleTime():
		return young
	case quiet < growTimes*s.settleTime() && awaited != "":
		return "more of its files may be on their way, such as a " + awaited
	}
	return ""
}

// isStuck is true of a drop that lacks a part, and has lacked it for longer than an upload usually takes.
func (f *File) isStuck() bool {
	return f.group != nil && len(f.group.format.Bundle.Missing(f.group.parts)) > 0 && f.quiet() > time.Minute
}

// quiet is the time since the last of a drop's files came.
func (f *File) quiet() time.Duration {
	quiet := age(f.arrived())
	for _, side := range f.Sides {
		quiet = min(quiet, age(side.arrived()))
	}
	return quiet
}

// arrived is when a drop came, which is later than Modified if it was copied with its times.
func (f *File) arrived() time.Time {
	var status unix.Stat_t
	if pathname.IsURL(f.Path) || unix.Stat(f.Path, &status) != nil {
		return f.Modified
	}
	return time.Unix(status.Ctim.Unix())
}

// attachSides gives a content the other parts of its group, which may be nil, and makes a binary one's hash cover them.
// Neither the names of the files nor their order counts, and an empty side file is as good as none.
func (c *Content) attachSides(ctx context.Context, g *group, data []*io.SectionReader) error {
	bundle := c.Format.Bundle
	if bundle == nil {
		return nil
	}
	c.sides = map[string]*io.SectionReader{}
	for i := 1; g != nil && g.format == c.Format && i < len(g.parts); i++ {
		if part := g.parts[i]; c.sides[part] != nil || part == bundle.Main {
			return c.refuse(fmt.Sprintf("it has two %s files, whose names differ only in case; remove one", path.Base(part)), false)
		} else if bundle.Reads(part) && data[i].Size() > 0 {
			c.sides[part] = data[i]
		}
	}
	parts := slices.Sorted(maps.Keys(c.sides))
	if missing := describeMissing(c.Format, append([]string{bundle.Main}, parts...)); missing != "" {
		return c.refuse(missing+". Send all of its files together", true)
	}
	if !c.Format.Binary {
		return nil
	}
	for _, part := range parts {
		hash, err := HashOf(ctx, c.sides[part])
		if err != nil {
			return explainEOF(err)
		}
		c.Hash = c.Hash.with(part + string(hash[:]))
	}
	return nil
}

// with returns the hash of a content that has something more to it.
func (h Hash) with(more string) Hash { return xxh3.HashString128(string(h[:]) + more).Bytes() }

// refuse refuses the content's whole file.
func (c *Content) refuse(reason string, unfinished bool) *feature.Refusal {
	if c.InArchive {
		reason = fmt.Sprintf("member %s: %s", c.member(), reason)
	}
	return &feature.Refusal{Reason: reason, Unfinished: unfinished}
}

func (c *Content) member() string { return c.Name[strings.LastIndexByte(c.Name, '!')+1:] }
