package lake

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Table is an immutable view of one metadata version. It is safe for concurrent use.
type Table struct {
	version *catalog.Version
	catalog catalog.Catalog
	name    string
	// manifests is shared with the versions reloaded and committed from this one.
	manifests *manifestCache
}

func newTable(backend catalog.Catalog, name string, loaded *catalog.Version) *Table {
	return &Table{version: loaded, catalog: backend, name: name, manifests: &manifestCache{}}
}

func (t *Table) at(next *catalog.Version) *Table {
	return &Table{version: next, catalog: t.catalog, name: t.name, manifests: t.manifests}
}

// Name is namespace.name.
func (t *Table) Name() string { return t.name }

// Metadata is the content of this version. Copy what it returns before you change that.
func (t *Table) Metadata() *tablemeta.Metadata { return t.version.Metadata }

// MetadataLocation is the file of this version.
func (t *Table) MetadataLocation() string { return t.version.Location }

// Storage reaches the table's files.
func (t *Table) Storage() storage.Storage { return t.version.Storage }

// Reload returns the current version. It fails if the name now belongs to another table.
func (t *Table) Reload(ctx context.Context) (*Table, error) {
	if t.catalog == nil {
		return nil, errDetached
	}
	current, err := t.catalog.Load(ctx, t.name, t.version)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", t.name, err)
	}
	if current.Metadata.TableUUID() != t.Metadata().TableUUID() {
		return nil, fmt.Errorf("%s was dropped and created again during the job; run the job again", t.name)
	}
	return t.at(current), nil
}

// StatePath returns a location under the table's state folder.
func (t *Table) StatePath(parts ...string) string {
	return pathname.Join(pathname.Join(t.Metadata().Location(), pathname.StateFolder), parts...)
}

// MetadataFolder is where new metadata files and manifests go.
func (t *Table) MetadataFolder() string { return catalog.MetadataFolder(t.Metadata()) }

// DataFolder is where new data and delete files go.
func (t *Table) DataFolder() string {
	return t.Metadata().Properties().Get(tablemeta.WriteDataPathKey, pathname.Join(t.Metadata().Location(), "data"))
}

// maxPartitionPath keeps folder names within what file systems and object stores allow.
const maxPartitionPath = 250

// NewDataPath returns a unique location for a file of a partition. The
// extension is given without its dot, as in "parquet".
func (t *Table) NewDataPath(specID int, partition [][]byte, extension string) (string, error) {
	spec, err := t.partitionSpec(specID)
	if err != nil {
		return "", err
	}
	folder, err := spec.Path(partition)
	if err != nil {
		return "", err
	}
	name := t.newName()
	var parts []string
	if props := t.Metadata().Properties(); props.GetBool(tablemeta.ObjectStoreEnabledKey, false) {
		bits := fmt.Sprintf("%020b", xxh3.HashString(name)>>44)
		parts = []string{bits[:4], bits[4:8], bits[8:12], bits[12:]}
		if !props.GetBool(tablemeta.WriteObjectStorePartitionedPathsKey, true) {
			folder = ""
		}
	}
	if folder != "" && len(folder) <= maxPartitionPath {
		parts = append(parts, folder)
	}
	return pathname.Join(t.DataFolder(), append(parts, name+"."+extension)...), nil
}

// newName is a random UUID that ends as the table's own does.
func (t *Table) newName() string { return uuid.NewString()[:suffixStart] + t.nameSuffix() }

// Assuming returns this version as it would be with more properties. That cannot be reloaded or committed to.
func (t *Table) Assuming(props map[string]string) (*Table, error) {
	metadata, err := t.Metadata().Apply("", tablemeta.SetProperties(props))
	if err != nil {
		return nil, err
	}
	return newTable(nil, t.name, &catalog.Version{Metadata: metadata, Storage: t.version.Storage}), nil
}

// DerivedName is a name like those of new files, but the same whenever it is derived from the same text.
func (t *Table) DerivedName(from string) string {
	return uuid.NewSHA1(t.Metadata().TableUUID(), []byte(from)).String()[:suffixStart] + t.nameSuffix()
}

// Folders are the places that the table writes to.
func (t *Table) Folders() []string {
	return []string{t.DataFolder(), t.MetadataFolder(), t.Metadata().Location()}
}

// WriteMoved writes this version anew, with its locations changed, and returns the new file. No catalog names that yet.
func (t *Table) WriteMoved(ctx context.Context, move func(location string) string) (string, error) {
	return t.version.WriteMoved(ctx, move)
}

// suffixStart is where the last group of a UUID starts, with its dash.
const suffixStart = 23

func (t *Table) nameSuffix() string { return t.Metadata().TableUUID().String()[suffixStart:] }

// Named reports whether geoberg named a file for this table. That tells the
// table's garbage from others' files in a folder that several tables may write to.
func (t *Table) Named(location string) bool {
	return strings.Contains(path.Base(location), t.nameSuffix())
}

func (t *Table) partitionSpec(specID int) (*manifest.Spec, error) {
	spec := manifest.SpecByID(t.Metadata(), specID)
	if spec == nil {
		return nil, fmt.Errorf("%s has no partition spec %d", t.name, specID)
	}
	return spec, nil
}

// PartitionName describes a file's partition, like "partition_date=2027-01-02/asset_id_bucket=3".
// It is empty in an unpartitioned table.
func (t *Table) PartitionName(f *manifest.File) string {
	spec, err := t.partitionSpec(f.SpecID)
	if err != nil {
		return f.PartitionKey()
	}
	name, err := spec.Path(f.Partition)
	if err != nil {
		return f.PartitionKey()
	}
	return name
}

// Discard deletes files that were never committed. It makes its best effort, also on a cancelled context.
func (t *Table) Discard(ctx context.Context, files []*manifest.File) {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	storage.Discard(ctx, t.Storage(), paths...)
}
