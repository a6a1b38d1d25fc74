package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/fault"
)

// sideSuffixes are all that a job may ask for, as a daemon must not choose where its client writes.
var sideSuffixes = []string{".csvt", ".prj", ".shx", ".dbf", ".cpg"}

const copyBytes = 256 << 10

// writeWithSides lets write make a multipart document, and puts its first part in the named file and the
// others beside it. The files appear only once all of them are whole.
func writeWithSides(name string, write func(io.Writer) error) error {
	reader, writer := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := write(writer)
		writer.CloseWithError(err)
		written <- err
	}()
	document := bufio.NewReaderSize(reader, copyBytes)
	opening, err := document.ReadString('\n')
	if err == nil {
		boundary := strings.TrimSpace(strings.TrimPrefix(opening, "--"))
		parts := multipart.NewReader(io.MultiReader(strings.NewReader(opening), document), boundary)
		err = writeParts(name, parts, true, func() error {
			_, err := io.Copy(io.Discard, document) // This ends with the job, and has its error.
			return err
		})
	}
	reader.CloseWithError(err)
	if err = cmp.Or(<-written, err); err != nil || !strings.EqualFold(filepath.Ext(name), ".shp") {
		return err
	}
	// The index of a Shapefile that was replaced would hide features of the new one.
	for _, suffix := range []string{".qix", ".sbn", ".sbx"} {
		if err := os.Remove(strings.TrimSuffix(name, filepath.Ext(name)) + suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

// writeParts nests the files' writing, so that each is kept only if the later ones and the end succeed.
func writeParts(main string, parts *multipart.Reader, first bool, end func() error) error {
	part, err := parts.NextPart()
	if errors.Is(err, io.EOF) {
		return end()
	} else if err != nil {
		return err
	}
	name, content := main, io.Reader(part)
	if suffix := part.FormName(); !first {
		if name = strings.TrimSuffix(main, filepath.Ext(main)) + suffix; !slices.Contains(sideSuffixes, suffix) {
			return fmt.Errorf("the job sent a file with the suffix %q, which this client does not know; upgrade it", suffix)
		}
		if suffix == ".prj" {
			if content, err = sharedSystem(main, name, part); err != nil {
				return err
			}
		}
	}
	return writeOutput(name, func(file io.Writer) error {
		// A part comes in reads of 4 KiB. The wrapper hides the file's ReadFrom, which would write each by itself.
		buffered := bufio.NewWriterSize(struct{ io.Writer }{file}, copyBytes)
		if _, err := buffered.ReadFrom(content); err != nil {
			return err
		} else if err := buffered.Flush(); err != nil {
			return err
		}
		return writeParts(main, parts, false, end)
	})
}

// sharedSystem returns what a .prj is to hold. A CSV and a Shapefile of one name share it, and the other one's CRS must not change.
func sharedSystem(main, name string, part io.Reader) (io.Reader, error) {
	other := strings.TrimSuffix(name, ".prj") + ".shp"
	if strings.EqualFold(filepath.Ext(main), ".shp") {
		other = strings.TrimSuffix(name, ".prj") + ".csv"
	}
	old, noSystem := os.ReadFile(name)
	if _, noOther := os.Stat(other); noSystem != nil || noOther != nil {
		return part, nil //nolint:nilerr // Nothing is shared.
	}
	fresh, err := io.ReadAll(part)
	if err != nil {
		return nil, err
	}
	was, _ := crs.Identify(string(old))
	if is, _ := crs.Identify(string(fresh)); !bytes.Equal(old, fresh) && (was == 0 || was != is) {
		return nil, fault.Errorf(fault.Usage, "%s gives the CRS of %s, and this export has another; give the output another name", name, other)
	}
	if strings.HasSuffix(other, ".shp") {
		fresh = old // Not every reader of a Shapefile takes every dialect.
	}
	return bytes.NewReader(fresh), nil
}
