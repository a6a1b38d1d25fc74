package lake

import (
	"bytes"
	"encoding/binary"
	"errors"
	"path"
	"strings"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"
)

// Iceberg has no checksum for its metadata. A seal is one that geoberg keeps where the formats ask for
// random bytes, so no other engine notices it, and a tool that writes the file anew leaves no stale one.

// sealTag starts the sync marker of a sealed Avro file. The rest is a hash of all but the markers.
const sealTag = "geoberg1"

const syncSize = 16

var errChecksum = errors.New("its checksum does not match")

func avroSeal(data, marker []byte) []byte {
	return binary.BigEndian.AppendUint64([]byte(sealTag), xxh3.Hash(bytes.ReplaceAll(data, marker, nil)))
}

// sealAvro replaces the random sync marker, with which every container file ends.
func sealAvro(data []byte) []byte {
	marker := data[len(data)-syncSize:]
	return bytes.ReplaceAll(data, marker, avroSeal(data, marker))
}

// checkAvroSeal reports whether a container file is sealed, and fails if it has changed since.
func checkAvroSeal(data []byte) (sealed bool, err error) {
	marker := data[max(0, len(data)-syncSize):]
	if !bytes.HasPrefix(marker, []byte(sealTag)) {
		return false, nil
	}
	if !bytes.Equal(marker, avroSeal(data, marker)) {
		return true, errChecksum
	}
	return true, nil
}

// The UUID in the name of a sealed metadata file has a hash of the content, random bytes, and a hash of those and the size.
const contentHashEnd, sizeHashStart = 4, 10

// sealedID turns a random UUID into the one that names a metadata file.
func sealedID(id uuid.UUID, data []byte) uuid.UUID {
	binary.BigEndian.PutUint32(id[:contentHashEnd], uint32(xxh3.Hash(data)))
	copy(id[sizeHashStart:], binary.BigEndian.AppendUint64(nil, xxh3.HashSeed(id[contentHashEnd:sizeHashStart], uint64(len(data)))))
	return id
}

// checkMetadataSeal passes a file of another size than was sealed: one that was edited counts as
// another writer's, and one that was cut short does not parse.
func checkMetadataSeal(location string, data []byte) error {
	stem, _, _ := strings.Cut(path.Base(location), ".")
	_, text, _ := strings.Cut(stem, "-")
	id, err := uuid.Parse(text)
	if want := sealedID(id, data); err == nil && want != id && bytes.Equal(want[sizeHashStart:], id[sizeHashStart:]) {
		return errChecksum
	}
	return nil
}
