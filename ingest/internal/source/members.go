package source

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/geoberg/geoberg/internal/feature"
)

// members unwraps those of one archive.
type members struct {
	*unwrapper
	archive layer
	packing string
	// from is the index of the archive's first content. Members that may be parts of one source are held until its end.
	from int
	held []layer
}

func (u *unwrapper) membersOf(archive layer, packing string) *members {
	return &members{unwrapper: u, archive: archive, packing: packing, from: len(u.file.Contents)}
}

func (m *members) add(ctx context.Context, name string, open func() (io.ReadCloser, error)) error {
	if m.members++; m.members > maxMembers {
		return &feature.Refusal{Reason: fmt.Sprintf("it has more than %d members; split it", maxMembers)}
	}
	if base := path.Base(name); strings.HasPrefix(base, ".") || strings.HasPrefix(name, "__MACOSX/") {
		return nil
	}
	unpacked, err := open()
	if err != nil {
		return damaged(m.packing, err)
	}
	defer unpacked.Close()
	l := m.archive.member(name)
	if format, _, _ := m.set.split("/" + name); format == nil {
		return m.descend(ctx, l, m.packing, unpacked)
	}
	l.SectionReader, err = m.copy(ctx, m.packing, unpacked, m.report)
	m.held = append(m.held, l)
	return err
}

func (m *members) finish(ctx context.Context) error {
	prefix := m.archive.member("").name
	names := make([]string, len(m.held))
	for i, l := range m.held {
		names[i] = "/" + strings.TrimPrefix(l.name, prefix)
	}
	for _, g := range m.set.groups(names) {
		var data []*io.SectionReader
		for _, place := range g.places {
			data = append(data, m.held[place].SectionReader)
		}
		if g.source = prefix + strings.TrimPrefix(g.source, "/"); g.hasMain() {
			if err := m.unwrapGroup(ctx, m.held[g.places[0]], g, data); err != nil {
				return err
			}
			continue
		} else if g.isSource() {
			orphan := Content{Name: m.held[g.places[0]].name, InArchive: true}
			return orphan.refuse(describeMissing(g.format, g.parts)+". Send all of its files together", false)
		}
		for _, place := range g.places {
			if err := m.unwrap(ctx, m.held[place]); err != nil {
				return err
			}
		}
	}
	return m.pickMember(ctx, m.from)
}

func (u *unwrapper) unzip(ctx context.Context, l layer) error {
	archive, err := zip.NewReader(l, l.Size())
	if err != nil {
		return damaged("zip", err)
	}
	all := u.membersOf(l, "zip")
	for _, member := range archive.File {
		if member.Mode().IsRegular() {
			if err := all.add(ctx, member.Name, member.Open); err != nil {
				return err
			}
		}
	}
	return all.finish(ctx)
}

func (u *unwrapper) untar(ctx context.Context, l layer) error {
	archive, all := tar.NewReader(l), u.membersOf(l, "tar")
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return all.finish(ctx)
		case err != nil:
			return damaged("tar", err)
		case header.FileInfo().Mode().IsRegular() && header.Typeflag != tar.TypeLink && header.Typeflag != tar.TypeXGlobalHeader:
			open := func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }
			if err := all.add(ctx, header.Name, open); err != nil {
				return err
			}
		}
	}
}
