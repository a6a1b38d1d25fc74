package hive

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	hms "github.com/beltran/gohive/hive_metastore"

	"github.com/geoberg/geoberg/internal/catalog"
)

const (
	external = "EXTERNAL_TABLE"
	// noStatistics keeps the metastore from listing all of a table's files.
	noStatistics = "DO_NOT_UPDATE_STATS"
)

func (m *metastore) get(ctx context.Context, name string) (*hms.Table, error) {
	request := hms.NewGetTableRequest()
	request.DbName, request.TblName = catalog.SplitName(name)
	request.Capabilities = anyTable
	reply, err := m.client.GetTableReq(ctx, request)
	if err != nil {
		return nil, catalog.Refused(meaning(err))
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

// maxComment is the longest that the metastore's database takes for a column.
const maxComment = 256

// describe returns an entry as it is once next has followed base.
func describe(entry hms.Table, base, next *catalog.Version) *hms.Table {
	descriptor := *cmp.Or(entry.Sd, &hms.StorageDescriptor{
		InputFormat: "org.apache.hadoop.mapred.FileInputFormat", OutputFormat: "org.apache.hadoop.mapred.FileOutputFormat",
		SerdeInfo: &hms.SerDeInfo{SerializationLib: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"},
	})
	descriptor.Location, descriptor.Cols = next.Metadata.Location(), nil
	for _, field := range next.Metadata.CurrentSchema().Fields() {
		descriptor.Cols = append(descriptor.Cols, &hms.FieldSchema{Name: field.Name, Type: catalog.HiveType(field.Type), Comment: catalog.Comment(field, maxComment)})
	}
	entry.Sd, entry.Parameters = &descriptor, next.Parameters(entry.Parameters, base)
	entry.Parameters["EXTERNAL"] = "TRUE"
	props := next.Metadata.Properties()
	// Hive's DROP TABLE deletes the files of a table that has this.
	if gc, set := props["gc.enabled"]; set {
		entry.Parameters["external.table.purge"] = gc
	}
	// As in Java, only on request: engines that lack these classes fail on a table that names them.
	if props.GetBool("engine.hive.enabled", false) {
		const classes = "org.apache.iceberg.mr.hive.HiveIceberg"
		descriptor.InputFormat, descriptor.OutputFormat = classes+"InputFormat", classes+"OutputFormat"
		descriptor.SerdeInfo, entry.Parameters["storage_handler"] = &hms.SerDeInfo{SerializationLib: classes + "SerDe"}, classes+"StorageHandler"
	}
	return &entry
}

func (m *metastore) Insert(ctx context.Context, name string, version *catalog.Version) error {
	entry := hms.NewTable()
	entry.DbName, entry.TableName = catalog.SplitName(name)
	entry.Owner, entry.TableType = m.user, external
	entry.Parameters = map[string]string{noStatistics: "true"}
	return meaning(m.client.CreateTable(ctx, describe(*entry, nil, version)))
}

// alter replaces an entry. Hive 4 does so only if it still has the pointer that old has.
func (m *metastore) alter(ctx context.Context, old, changed *hms.Table) error {
	settings := map[string]string{
		"expected_parameter_key": catalog.PointerParameter, "expected_parameter_value": old.Parameters[catalog.PointerParameter],
		noStatistics: "true",
	}
	return meaning(m.client.AlterTableWithEnvironmentContext(ctx, old.DbName, old.TableName, changed, &hms.EnvironmentContext{Properties: settings}))
}

func (m *metastore) Swap(ctx context.Context, name string, base, next *catalog.Version) error {
	return m.exclusively(ctx, name, base.Metadata.Properties(), func() error {
		entry, err := m.get(ctx, name)
		if err != nil {
			return err
		}
		if landed, err := next.Follows(base, entry.Parameters); landed || err != nil {
			return err
		}
		changed := describe(*entry, base, next)
		// Hive compares columns by position, so it takes a dropped one for a change of type. No reader relies on its copy.
		if err = m.alter(ctx, entry, changed); is[*hms.InvalidOperationException](err) && entry.Sd != nil {
			changed.Sd.Cols = entry.Sd.Cols
			err = m.alter(ctx, entry, changed)
		}
		if is[*hms.MetaException](err) {
			return m.explainFailedSwap(ctx, name, base, next, err)
		}
		return err
	})
}

// explainFailedSwap looks at the entry, since one exception stands for a lost race, a denial and a failure after the commit.
func (m *metastore) explainFailedSwap(ctx context.Context, name string, base, next *catalog.Version, failure error) error {
	now, err := m.get(ctx, name)
	switch {
	case err != nil:
		return failure
	case base.IsAt(now.Parameters):
		return catalog.Refused(failure)
	case next.IsAt(now.Parameters), now.Parameters[catalog.PreviousParameter] == next.Location:
		return nil
	}
	return catalog.ErrStale
}

func (m *metastore) Rename(ctx context.Context, from, to string) error {
	parameters, err := m.Parameters(ctx, from)
	if err != nil {
		return err
	}
	return m.exclusively(ctx, from, parameters, func() error {
		entry, err := m.get(ctx, from)
		if err != nil {
			return err
		}
		if entry.TableType != external || strings.EqualFold(entry.Parameters["TRANSLATED_TO_EXTERNAL"], "true") {
			return fmt.Errorf("%w: Hive manages this table's folder, and would move it; drop the table and register it under the new name", catalog.ErrUnsupported)
		}
		renamed := *entry
		renamed.DbName, renamed.TableName = catalog.SplitName(to)
		if err = m.alter(ctx, entry, &renamed); is[*hms.InvalidOperationException](err) {
			if _, missing := m.get(ctx, to); missing == nil {
				return catalog.ErrTableExists
			}
		}
		return err
	})
}

func (m *metastore) Drop(ctx context.Context, name string) error {
	database, short := catalog.SplitName(name)
	return meaning(m.client.DropTable(ctx, database, short, false))
}
