import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.*;
import org.apache.iceberg.*;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PartitionUtil;

/** Reads rows as IcebergGenerics does, but with the name mapping and row lineage, as Spark does. */
final class Rows {
  /** A live row, and where it lies. */
  record Row(FileScanTask task, long position, Record values) {
    String id() {
      return (String) values.getField("asset_id");
    }
  }

  private Rows() {}

  static Schema schemaWithLineage(Table table) {
    return TableUtil.formatVersion(table) < 3 ? table.schema() : MetadataColumns.schemaWithRowLineage(table.schema());
  }

  /** Returns the live rows of the files and row groups that a scan does not skip, by id. */
  static List<Row> of(Table table, TableScan scan) {
    List<Row> rows = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = scan.includeColumnStats().planFiles()) {
      for (FileScanTask task : tasks) {
        read(table, task, rows);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    rows.sort(Comparator.comparing(Row::id));
    return rows;
  }

  private static void read(Table table, FileScanTask task, List<Row> rows) throws IOException {
    Schema wanted = schemaWithLineage(table);
    List<NestedField> fields = new ArrayList<>(wanted.columns());
    fields.addAll(droppedKeys(table, task));
    fields.add(MetadataColumns.ROW_POSITION);
    Schema stored = new Schema(fields);
    Map<Integer, ?> constants = PartitionUtil.constantsMap(task, Values::generic);
    Parquet.ReadBuilder reader = Parquet.read(table.io().newInputFile(task.file()))
        .project(stored)
        .createReaderFunc(file -> GenericParquetReaders.buildReader(stored, file, constants));
    // Java skips the row groups of a file that lacks a column, whatever its default.
    if (!Writes.isOwn(task.file())) {
      reader.filter(task.residual());
    }
    String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    if (mapping != null) {
      reader.withNameMapping(NameMappingParser.fromJson(mapping));
    }
    try (CloseableIterable<Record> records = new GenericDeleteFilter(table.io(), task, stored, stored).filter(reader.build())) {
      for (Record record : records) {
        Record values = GenericRecord.create(wanted);
        for (int i = 0; i < values.size(); i++) {
          values.set(i, record.get(i));
        }
        rows.add(new Row(task, (Long) record.getField(MetadataColumns.ROW_POSITION.name()), values));
      }
    }
  }

  /** Returns the columns that equality deletes compare, and that the table no longer has. */
  private static Collection<NestedField> droppedKeys(Table table, FileScanTask task) {
    Map<Integer, NestedField> dropped = new TreeMap<>();
    for (DeleteFile file : task.deletes()) {
      for (int id : file.content() == FileContent.EQUALITY_DELETES ? file.equalityFieldIds() : List.<Integer>of()) {
        for (Schema schema : new TreeMap<>(table.schemas()).values()) {
          if (table.schema().findField(id) == null && schema.findField(id) != null) {
            dropped.put(id, NestedField.from(schema.findField(id)).withName("dropped " + id).asOptional().build());
          }
        }
      }
    }
    return dropped.values();
  }
}
