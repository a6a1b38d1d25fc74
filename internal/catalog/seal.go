package catalog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"path"
	"strings"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"
)

// Iceberg has no checksum for metadata files. A seal is one in the random part of a file's
// name, so no other engine notices it, and a tool that writes the file anew leaves no stale one.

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
		return errors.New("its checksum does not match")
	}
	return nil
}
