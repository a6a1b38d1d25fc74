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
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
)

// Version is one metadata file of a table.
type Version struct {
	Metadata table.Metadata
	Location string
	// Storage reaches the table's files.
	Storage *storage.Router
	// text is nil for a table that is only a draft.
	text []byte
}

// JSON returns the text of the version, as it is stored if that is known.
func (v *Version) JSON() ([]byte, error) {
	if v.text == nil {
		return json.Marshal(v.Metadata)
	}
	return v.text, nil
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
	metadata, err := table.ParseMetadataBytes(data)
	if err == nil {
		metadata, err = withExactDefaults(metadata, data)
	}
	if err != nil {
		var head struct {
			Version int `json:"format-version"`
		}
		if json.Unmarshal(data, &head) == nil && head.Version > newestFormat {
			return nil, errNewerFormat(strconv.Itoa(head.Version))
		}
		return nil, Damaged(location, err)
	}
	return &Version{metadata, location, store, data}, checkUnencrypted(metadata)
}

const newestFormat = 3

func errNewerFormat(version string) error {
	return fmt.Errorf("%w: the table has format version %s, and geoberg knows 1 to %d; maintain it with the engine that wrote it", ErrUnsupported, version, newestFormat)
}

// ErrEncrypted is an ErrUnsupported.
var ErrEncrypted = fmt.Errorf("%w: the table is encrypted, and geoberg has no access to its keys; maintain it with the engine that wrote it", ErrUnsupported)

// EncryptionKeyProperty makes other engines encrypt a table.
const EncryptionKeyProperty = "encryption.key-id"

func checkUnencrypted(metadata table.Metadata) error {
	if metadata.Properties()[EncryptionKeyProperty] != "" || len(slices.Collect(metadata.EncryptionKeys())) > 0 {
		return ErrEncrypted
	}
	return nil
}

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
func writeVersion(ctx context.Context, store *storage.Router, base *Version, metadata table.Metadata) (*Version, error) {
	text, err := metadataJSON(base, metadata)
	if err != nil {
		return nil, err
	}
	return writeText(ctx, store, base, metadata, text)
}

// writeText is writeVersion for metadata whose text is settled.
func writeText(ctx context.Context, store *storage.Router, base *Version, metadata table.Metadata, text []byte) (*Version, error) {
	// A tool that edits the JSON drops the line break, and with it the seal.
	data, extension := append(text, '\n'), ""
	switch codec := strings.ToLower(metadata.Properties()[table.MetadataCompressionKey]); codec {
	case "", table.MetadataCompressionCodecNone:
	// Java and PyIceberg cannot load zstd.
	case table.MetadataCompressionCodecGzip, table.MetadataCompressionCodecZstd:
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
	return &Version{metadata, location, store, text}, nil
}

// MetadataFolder is where new metadata files and manifests go.
func MetadataFolder(metadata table.Metadata) string {
	return metadata.Properties().Get(table.WriteMetadataPathKey, pathname.Join(metadata.Location(), "metadata"))
}
