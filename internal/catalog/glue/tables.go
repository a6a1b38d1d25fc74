package glue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"github.com/geoberg/geoberg/internal/catalog"
)

func (m *metastore) get(ctx context.Context, name string) (*types.Table, error) {
	database, short := catalog.SplitName(name)
	reply, err := m.client.GetTable(ctx, &glue.GetTableInput{CatalogId: m.id, DatabaseName: &database, Name: &short})
	if err != nil {
		return nil, catalog.Refused(meaning(err))
	}
	if reply.Table == nil {
		return nil, catalog.Refused(errors.New("Glue's reply has no table")) //nolint:staticcheck // It is a name.
	}
	return reply.Table, nil
}

func (m *metastore) Parameters(ctx context.Context, name string) (map[string]string, error) {
	entry, err := m.get(ctx, name)
	if err != nil {
		return nil, err
	}
	return entry.Parameters, nil
}

// inputOf copies an entry, since an update replaces all of it.
func inputOf(entry *types.Table) *types.TableInput {
	return &types.TableInput{
		Name: entry.Name, Description: entry.Description, Owner: entry.Owner, Retention: entry.Retention, TableType: entry.TableType,
		Parameters: maps.Clone(entry.Parameters), PartitionKeys: entry.PartitionKeys, StorageDescriptor: entry.StorageDescriptor,
	}
}

// maxComment is the longest that Glue takes for a column.
const maxComment = 255

// describe returns an entry as it is once next has followed base, with the comments that people gave its columns.
func describe(entry *types.Table, base, next *catalog.Version) *types.TableInput {
	const idKey = "iceberg.field.id"
	descriptor, comments := *cmp.Or(entry.StorageDescriptor, &types.StorageDescriptor{}), map[string]*string{}
	for _, column := range descriptor.Columns {
		comments[column.Parameters[idKey]] = column.Comment
	}
	descriptor.Location, descriptor.Columns = new(next.Metadata.Location()), nil
	for _, field := range next.Metadata.CurrentSchema().Fields() {
		id := strconv.Itoa(field.ID)
		descriptor.Columns = append(descriptor.Columns, types.Column{
			Name: &field.Name, Type: new(catalog.HiveType(field.Type)), Comment: cmp.Or(optional(catalog.Comment(field, maxComment)), comments[id]),
			Parameters: map[string]string{idKey: id, "iceberg.field.optional": strconv.FormatBool(!field.Required), "iceberg.field.current": "true"},
		})
	}
	input := inputOf(entry)
	input.TableType, input.StorageDescriptor, input.Parameters = new("EXTERNAL_TABLE"), &descriptor, next.Parameters(entry.Parameters, base)
	return input
}

func (m *metastore) create(ctx context.Context, name string, input *types.TableInput) error {
	database, short := catalog.SplitName(name)
	input.Name = &short
	_, err := m.client.CreateTable(ctx, &glue.CreateTableInput{CatalogId: m.id, DatabaseName: &database, TableInput: input})
	return meaning(err)
}

// update fails with ErrStale unless the entry is still at a version. With none, it always replaces it.
func (m *metastore) update(ctx context.Context, name string, input *types.TableInput, version *string) error {
	database, _ := catalog.SplitName(name)
	_, err := m.client.UpdateTable(ctx, &glue.UpdateTableInput{
		CatalogId: m.id, DatabaseName: &database, TableInput: input, VersionId: version, SkipArchive: &m.skipArchive,
	})
	return meaning(err)
}

func (m *metastore) Insert(ctx context.Context, name string, version *catalog.Version) error {
	return m.create(ctx, name, describe(&types.Table{}, nil, version))
}

func (m *metastore) Swap(ctx context.Context, name string, base, next *catalog.Version) error {
	entry, err := m.get(ctx, name)
	if err != nil {
		return err
	}
	if landed, err := next.Follows(base, entry.Parameters); landed || err != nil {
		return err
	}
	if aws.ToString(entry.VersionId) == "" {
		return catalog.Refused(fmt.Errorf("%w: this Glue gives tables no VersionId, so a commit could undo another writer's", catalog.ErrUnsupported))
	}
	return m.update(ctx, name, describe(entry, base, next), entry.VersionId)
}

func (m *metastore) Drop(ctx context.Context, name string) error {
	database, short := catalog.SplitName(name)
	_, err := m.client.DeleteTable(ctx, &glue.DeleteTableInput{CatalogId: m.id, DatabaseName: &database, Name: &short})
	return meaning(err)
}

// Rename copies the entry, as Glue cannot rename. Before it drops the old one it closes
// it to writers, which fails if one has committed since the copy: that commit would be lost.
func (m *metastore) Rename(ctx context.Context, from, to string) error {
	entry, err := m.get(ctx, from)
	if err != nil {
		return err
	}
	if err := m.create(ctx, to, inputOf(entry)); err != nil {
		return err
	}
	ctx, cancel := catalog.Linger(ctx)
	defer cancel()
	closed := inputOf(entry)
	closed.Parameters[catalog.TypeParameter] = "ICEBERG_RENAMING"
	if err = catalog.Persist(ctx, func() error { return m.update(ctx, from, closed, entry.VersionId) }); err == nil {
		if err = catalog.Persist(ctx, func() error { return m.Drop(ctx, from) }); errors.Is(err, fs.ErrPermission) {
			err = errors.Join(err, catalog.Persist(ctx, func() error { return m.update(ctx, from, inputOf(entry), nil) }))
		}
	}
	if err == nil {
		return nil
	}
	// The copy goes only if the old entry is seen to be open.
	now, lookErr := m.get(ctx, from)
	switch {
	case errors.Is(lookErr, catalog.ErrNoTable):
		return nil
	case lookErr == nil && catalog.IsIceberg(now.Parameters):
		return errors.Join(err, catalog.Persist(ctx, func() error { return m.Drop(ctx, to) }))
	}
	return fmt.Errorf("the table is %s now, but %s is left; delete it in Glue: %v", to, from, err) //nolint:errorlint // A retry cannot help.
}
