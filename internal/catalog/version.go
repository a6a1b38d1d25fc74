package catalog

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
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Version is one metadata file of a table.
type Version struct {
	Metadata *tablemeta.Metadata
	Location string
	// Storage reaches the table's files.
	Storage *storage.Router
}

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

// ReadVersion reads a metadata file, and refuses one that is damaged or not supported.
func ReadVersion(ctx context.Context, store *storage.Router, location string) (*Version, error) {
	data, err := store.ReadFile(ctx, location)
	if err != nil {
		return nil, err
	}
	if err := checkMetadataSeal(location, data); err != nil {
		return nil, fault.Errorf(fault.Corrupt, "%w. If you edited it on purpose, add a line break at its end", Damaged(location, err))
	}
	unpacked, err := decompress(location, bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(unpacked)
	}
	if err != nil {
		return nil, Damaged(location, err)
	}
	return parseVersion(store, location, data)
}

func parseVersion(store *storage.Router, location string, data []byte) (*Version, error) {
	metadata, err := tablemeta.Parse(data)
	if err != nil {
		var head struct {
			Version int `json:"format-version"`
		}
		if json.Unmarshal(data, &head) == nil && head.Version > tablemeta.NewestFormat {
			return nil, errNewerFormat(strconv.Itoa(head.Version))
		}
		return nil, Damaged(location, err)
	}
	if metadata.IsEncrypted() {
		err = ErrEncrypted
	}
	return &Version{metadata, location, store}, err
}

func errNewerFormat(version string) error {
	return fmt.Errorf("%w: the table has format version %s, and geoberg knows 1 to %d; maintain it with the engine that wrote it", ErrUnsupported, version, tablemeta.NewestFormat)
}

// ErrEncrypted is an ErrUnsupported.
var ErrEncrypted = fmt.Errorf("%w: the table is encrypted, and geoberg has no access to its keys; maintain it with the engine that wrote it", ErrUnsupported)

// MetadataOwner returns the UUID of the table that wrote a metadata file,
// or uuid.Nil if the file does not say. It reads no further than it must.
func MetadataOwner(ctx context.Context, store storage.Storage, location string) (owner uuid.UUID, err error) {
	file, err := store.Open(ctx, location)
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
	text, err := decompress(location, bytes.NewReader(head))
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

// ReadMetadataText returns the unchecked JSON of any metadata file, or nothing if it is gone or damaged.
func ReadMetadataText(ctx context.Context, store storage.Storage, location string) ([]byte, error) {
	data, err := store.ReadFile(ctx, location)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	packed := bytes.NewReader(data)
	text, err := decompress(location, packed)
	if err == nil && text != io.Reader(packed) {
		data, err = io.ReadAll(text)
	}
	if err != nil {
		return nil, nil
	}
	return data, nil
}

func decompress(location string, file io.Reader) (io.Reader, error) {
	switch path.Ext(strings.TrimSuffix(location, ".metadata.json")) {
	case ".gz":
		return gzip.NewReader(file)
	case ".zstd":
		// Without concurrency the decoder holds nothing that needs closing.
		return zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
	}
	return file, nil
}

// writeVersion stores the metadata that follows base in a new file. For a new table, base is nil.
func writeVersion(ctx context.Context, store *storage.Router, base *Version, metadata *tablemeta.Metadata) (*Version, error) {
	// A tool that edits the JSON drops the line break, and with it the seal.
	data, extension := append(metadata.JSON(), '\n'), ""
	switch codec := strings.ToLower(metadata.Properties()[tablemeta.MetadataCompressionKey]); codec {
	case "", "none":
	// Java and PyIceberg cannot load zstd.
	case "gzip", "zstd":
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
		return nil, fmt.Errorf("%s is %q; set it to none or gzip", tablemeta.MetadataCompressionKey, codec)
	}
	number := 0
	if base != nil {
		number, _ = MetadataNumber(base.Location)
		number++
	}
	location := pathname.Join(MetadataFolder(metadata), fmt.Sprintf("%05d-%s%s.metadata.json", number, sealedID(uuid.New(), data), extension))
	if err := store.WriteFile(ctx, location, data); err != nil {
		storage.Discard(ctx, store, location)
		return nil, err
	}
	return &Version{metadata, location, store}, nil
}

// WriteMoved writes the version anew with its locations changed, and returns the new file.
func (v *Version) WriteMoved(ctx context.Context, move func(location string) string) (string, error) {
	moved, err := v.Metadata.Moved(move)
	if err != nil {
		return "", err
	}
	written, err := writeVersion(ctx, v.Storage, v, moved)
	if err != nil {
		return "", err
	}
	return written.Location, nil
}

// MetadataFolder is where new metadata files and manifests go.
func MetadataFolder(metadata *tablemeta.Metadata) string {
	return metadata.Properties().Get(tablemeta.WriteMetadataPathKey, pathname.Join(metadata.Location(), "metadata"))
}
