package lake

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/geoberg/geoberg/internal/job"
)

var metadataFileName = regexp.MustCompile(`^(?:v(\d+)|(\d+)-[^.]+)(?:\.\w+)?\.metadata\.json(?:\.\w+)?$`)

// MetadataNumber returns the version number in the name of a metadata file.
func MetadataNumber(location string) (number int, ok bool) {
	match := metadataFileName.FindStringSubmatch(path.Base(location))
	if match == nil {
		return 0, false
	}
	number, err := strconv.Atoi(match[1] + match[2])
	return number, err == nil
}

func readVersion(ctx context.Context, storage Storage, location string) (*version, error) {
	data, err := storage.ReadFile(ctx, location)
	if err != nil {
		return nil, err
	}
	text, err := metadataText(location, bytes.NewReader(data))
	if err != nil {
		return nil, job.Errorf(job.Corrupt, "read %s: %w", location, err)
	}
	metadata, err := table.ParseMetadata(text)
	if err != nil {
		return nil, job.Errorf(job.Corrupt, "read %s: %w", location, err)
	}
	return &version{metadata, location, storage}, nil
}

// MetadataOwner returns the UUID of the table that wrote a metadata file,
// or uuid.Nil if the file does not say. It reads no further than it must.
func MetadataOwner(ctx context.Context, storage Storage, location string) (owner uuid.UUID, err error) {
	file, err := storage.Open(ctx, location)
	if err != nil {
		return uuid.Nil, err
	}
	defer file.Close()
	for length := int64(4096); ; length *= 16 {
		head := make([]byte, min(length, file.Size()))
		if _, err := file.ReadAt(head, 0); err != nil {
			return uuid.Nil, err
		}
		if owner = findOwner(location, head); owner != uuid.Nil || length >= file.Size() {
			return owner, nil
		}
	}
}

func findOwner(location string, head []byte) (owner uuid.UUID) {
	text, err := metadataText(location, bytes.NewReader(head))
	if err != nil {
		return uuid.Nil
	}
	decoder := json.NewDecoder(text)
	for _, err = decoder.Token(); err == nil && decoder.More(); err = decoder.Decode(new(json.RawMessage)) {
		if key, _ := decoder.Token(); key == "table-uuid" && decoder.Decode(&owner) == nil {
			return owner
		}
	}
	return uuid.Nil
}

func metadataText(location string, file io.Reader) (io.Reader, error) {
	switch path.Ext(strings.TrimSuffix(location, ".metadata.json")) {
	case ".gz":
		return gzip.NewReader(file)
	case ".zstd":
		// Without concurrency the decoder holds nothing that needs closing.
		return zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
	}
	return file, nil
}

// writeVersion stores metadata in a new file of the given number.
func writeVersion(ctx context.Context, storage Storage, metadata table.Metadata, number int) (*version, error) {
	data, err := json.Marshal(metadata)
	if err != nil {
		return nil, err
	}
	var extension string
	switch codec := strings.ToLower(metadata.Properties()[table.MetadataCompressionKey]); codec {
	case "", table.MetadataCompressionCodecNone:
	case table.MetadataCompressionCodecZstd:
		data, extension = zstd.EncodeTo(nil, data), ".zstd"
	case table.MetadataCompressionCodecGzip:
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		if _, err := packer.Write(data); err != nil {
			return nil, err
		}
		if err := packer.Close(); err != nil {
			return nil, err
		}
		data, extension = packed.Bytes(), ".gz"
	default:
		return nil, fmt.Errorf("%s is %q; set it to none or gzip", table.MetadataCompressionKey, codec)
	}
	location := join(metadataFolder(metadata), fmt.Sprintf("%05d-%s%s.metadata.json", number, uuid.New(), extension))
	if err := storage.WriteFile(ctx, location, data); err != nil {
		discard(ctx, storage, location)
		return nil, err
	}
	return &version{metadata, location, storage}, nil
}

func metadataFolder(metadata table.Metadata) string {
	return metadata.Properties().Get(table.WriteMetadataPathKey, join(metadata.Location(), "metadata"))
}

// LacksSnapshotsOf reports whether a metadata file has a snapshot that t has not. A file that is gone has none.
func (t *Table) LacksSnapshotsOf(ctx context.Context, location string) (bool, error) {
	other, err := readVersion(ctx, t.Storage(), location)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return slices.ContainsFunc(other.metadata.Snapshots(), func(s table.Snapshot) bool { return t.Metadata().SnapshotByID(s.SnapshotID) == nil }), nil
}
