package tablemeta

// Iceberg's table properties, and their defaults.
const (
	FormatVersionKey      = "format-version"
	DefaultNameMappingKey = "schema.name-mapping.default"
	EncryptionKeyIDKey    = "encryption.key-id"

	WriteDataPathKey                    = "write.data.path"
	WriteMetadataPathKey                = "write.metadata.path"
	ObjectStoreEnabledKey               = "write.object-storage.enabled"
	WriteObjectStorePartitionedPathsKey = "write.object-storage.partitioned-paths"

	MetadataCompressionKey              = "write.metadata.compression-codec"
	MetadataDeleteAfterCommitEnabledKey = "write.metadata.delete-after-commit.enabled"
	MetadataPreviousVersionsMaxKey      = "write.metadata.previous-versions-max"
	MetadataPreviousVersionsMaxDefault  = 100

	ManifestMergeEnabledKey        = "commit.manifest-merge.enabled"
	ManifestMinMergeCountKey       = "commit.manifest.min-count-to-merge"
	ManifestMinMergeCountDefault   = 100
	ManifestTargetSizeBytesKey     = "commit.manifest.target-size-bytes"
	ManifestTargetSizeBytesDefault = 8 << 20

	GCEnabledKey              = "gc.enabled"
	MaxRefAgeMsKey            = "history.expire.max-ref-age-ms"
	MaxSnapshotAgeMsKey       = "history.expire.max-snapshot-age-ms"
	MaxSnapshotAgeMsDefault   = int64(5 * 24 * 60 * 60 * 1000)
	MinSnapshotsToKeepKey     = "history.expire.min-snapshots-to-keep"
	MinSnapshotsToKeepDefault = 1
)

// reservedKeys are the names under which engines show parts of the metadata as if they were properties.
var reservedKeys = []string{
	FormatVersionKey, "uuid", "snapshot-count", "current-snapshot-id", "current-snapshot-summary",
	"current-snapshot-timestamp", "current-schema", "default-partition-spec", "default-sort-order",
}

// pathKeys are the properties that name a folder.
var pathKeys = []string{WriteDataPathKey, WriteMetadataPathKey, "write.object-storage.path", "write.folder-storage.path"}
