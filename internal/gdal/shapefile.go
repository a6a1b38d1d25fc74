package gdal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/feature"
)

func shapefileParts() *feature.Bundle {
	needed := []string{".shx", ".dbf"}
	parts := feature.SideFiles(".shp", []string{".shx", ".dbf", ".prj", ".cpg"},
		[]string{".shp.xml", ".sbn", ".sbx", ".qix", ".fbn", ".fbx", ".ain", ".aih", ".ixs", ".mxs", ".qpj"})
	parts.Lacks = func(present []string) []string {
		return slices.DeleteFunc(slices.Clone(needed), func(part string) bool { return slices.Contains(present, part) })
	}
	return parts.Expecting(".prj", ".cpg")
}

const shapeMagic = "\x00\x00\x27\x0a"

// isShapefile tells a .shp from a .shx, which has the same header, by the number of the first record.
func isShapefile(head []byte) bool {
	return bytes.HasPrefix(head, []byte(shapeMagic)) && len(head) >= 104 && binary.BigEndian.Uint32(head[100:]) <= 1
}

// sideOf returns the path of another part of a source.
func sideOf(path, part string) string { return path[:strings.LastIndexByte(path, '.')] + part }

// checkShapefile compares the sizes that the headers state. GDAL would read as many
// records as the shortest file has, and so pair the shapes of one version with the rows of another.
func checkShapefile(_ *feature.Source, path string) error {
	var records [3]int64
	for i, part := range []string{".shp", ".shx", ".dbf"} {
		head, size, err := readStart(sideOf(path, part), 32)
		if err != nil {
			return err
		}
		stated := max(2*int64(binary.BigEndian.Uint32(head[24:])), 100)
		records[i] = (stated - 100) / 8
		if part == ".dbf" {
			records[i] = int64(binary.LittleEndian.Uint32(head[4:]))
			stated = max(int64(binary.LittleEndian.Uint16(head[8:]))+records[i]*int64(binary.LittleEndian.Uint16(head[10:])), 32)
		} else if size >= 4 && !bytes.HasPrefix(head, []byte(shapeMagic)) {
			return &feature.Refusal{Reason: fmt.Sprintf("its %s file does not begin as that of a Shapefile does. It is damaged, or of another format", part)}
		}
		if size < stated {
			return &feature.Refusal{Unfinished: true, Reason: fmt.Sprintf("truncated: its %s file has %d of %d bytes. Send the whole file again", part, size, stated)}
		}
	}
	if records[1] != records[2] {
		return &feature.Refusal{Unfinished: true, Reason: fmt.Sprintf(
			"its .shx file has %d records and its .dbf file %d, so they do not belong together. Send all of its files again", records[1], records[2])}
	}
	return nil
}

// statedSystem returns the text of a Shapefile's .prj, or "".
func statedSystem(path string) (string, error) {
	text, _, err := readStart(sideOf(path, ".prj"), 64<<10)
	return strings.TrimRight(string(text), "\x00"), err
}

// plainLayer describes a Shapefile without starting GDAL, if it has records, a kind of shape, and a .prj that is absent or has an EPSG code.
func plainLayer(path string) (_ layer, ok bool) {
	const headerSize, kindAt = 100, 32
	head, size, headErr := readStart(path, headerSize)
	stated, err := statedSystem(path)
	// Esri's dialect has the system of heights as a second text, which GDAL joins to the first.
	if headErr != nil || err != nil || size <= headerSize || head[kindAt] == 0 || strings.Contains(stated, "VERTCS") {
		return layer{}, false
	}
	if stated != "" {
		srid, err := crs.Identify(stated)
		if err != nil || srid == 0 || crs.IsCustom(srid) {
			return layer{}, false
		}
		stated = crs.EPSG(srid)
	}
	return layer{features: -1, geometries: []geometryColumn{{crs: stated}}}, true
}

// hasLongIntegers is true if a Shapefile has a column that GDAL takes for floats, as it might not fit in 64 bits.
func hasLongIntegers(path string) bool {
	const fieldSize, typeAt, widthAt, placesAt, endOfFields = 32, 11, 16, 17, '\r'
	head, _, err := readStart(sideOf(path, ".dbf"), 64<<10)
	if err != nil {
		return false // GDAL meets that too.
	}
	for field := range slices.Chunk(head[fieldSize:], fieldSize) {
		if field[0] == endOfFields {
			break
		} else if (field[typeAt] == 'N' || field[typeAt] == 'F') && (field[widthAt] == 19 || field[widthAt] == 20) && field[placesAt] == 0 {
			return true
		}
	}
	return false
}

// readStart returns a file's first n bytes, padded with zeros, and its size. A missing file is empty.
func readStart(path string, n int) (start []byte, size int64, err error) {
	start = make([]byte, n)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return start, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	if _, err := file.ReadAt(start, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, 0, err
	}
	size, err = file.Seek(0, io.SeekEnd)
	return start, size, err
}
