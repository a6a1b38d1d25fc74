package manifest

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/zeebo/xxh3"
)

// Iceberg has no checksum for its manifests. A seal is one that geoberg keeps where the formats ask for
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
