package gdal

import (
	"bytes"
	"io"

	"github.com/geoberg/geoberg/internal/feature"
)

const placemark = "Placemark"

// search returns where a word comes next, or the size of the data. What cannot be read counts as the word.
func search(data *io.SectionReader, word string, from int64) int64 {
	block := make([]byte, 64<<10)
	for offset := from; offset < data.Size(); offset += int64(len(block) - len(word)) {
		part := block[:min(int64(len(block)), data.Size()-offset)]
		if n, _ := data.ReadAt(part, offset); n < len(part) {
			return offset
		} else if at := bytes.Index(part, []byte(word)); at >= 0 {
			return offset + int64(at)
		}
	}
	return data.Size()
}

// hasPlacemark is false of the document with which a KMZ only links to its layers.
func hasPlacemark(data *io.SectionReader) bool { return search(data, placemark, 0) < data.Size() }

// hasOneLayer is true if all that GDAL takes for features surely lies in one folder.
func hasOneLayer(data *io.SectionReader) bool {
	first := search(data, placemark, 0)
	border := min(search(data, "Folder", first), search(data, "Document", first))
	return first < data.Size() && search(data, placemark, border) == data.Size() && search(data, "GroundOverlay", 0) == data.Size()
}

func checkKML(source *feature.Source, _ string) error {
	data := io.NewSectionReader(source, 0, source.Reach(maxSize))
	end := make([]byte, min(data.Size(), 64))
	_, _ = data.ReadAt(end, data.Size()-int64(len(end))) // Without its end it goes to GDAL.
	if bytes.Contains(end, []byte("kml>")) && !hasPlacemark(data) {
		return &feature.Refusal{Reason: "it has no placemarks. Links to other documents are not followed", NoGeometry: true}
	}
	return nil
}
