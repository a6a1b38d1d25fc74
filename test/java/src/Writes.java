import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.*;
import org.apache.iceberg.*;
import org.apache.iceberg.data.*;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.*;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;

/** Adds, registers, deletes and rewrites rows. */
final class Writes {
  private static final String PREFIX = "java-";

  private final Table table;
  private final Dice dice;
  private final Values values;
  private final String outside;

  /** Registered files go to the folder outside. */
  Writes(Table table, Dice dice, Values values, String outside) {
    this.table = table;
    this.dice = dice;
    this.values = values;
    this.outside = outside;
  }

  static boolean isOwn(DataFile file) {
    return file.location().contains("/" + PREFIX);
  }

  /** Returns new rows, each a point. A few have no box or a wrong one, for the audit to repair. */
  List<Record> records() {
    List<Record> records = new ArrayList<>();
    Set<String> sources = new HashSet<>();
    table.spec().fields().forEach(f -> sources.add(String.valueOf(table.schema().findColumnName(f.sourceId())).split("\\.")[0]));
    for (int i = dice.between(3, 12); i > 0; i--) {
      Record record = GenericRecord.create(table.schema());
      // Rows share partitions, or there would be a file for each.
      Record neighbour = records.isEmpty() || dice.oneIn(5) ? null : dice.pick(records);
      for (NestedField field : table.schema().columns()) {
        boolean shared = neighbour != null && sources.contains(field.name());
        record.setField(field.name(), shared ? neighbour.getField(field.name()) : values.value(field));
      }
      record.setField("asset_id", dice.name("a"));
      if (table.schema().findField("properties") != null) {
        // The test has geoberg give this property a column.
        String key = table.schema().findField("note") == null ? "note" : "other";
        record.setField("properties", dice.of(null, Map.of(), Map.of(key, dice.name("n")), Map.of("kind", "road")));
      }
      place(record, dice.between(-1400, 1400) / 8.0, dice.between(-700, 700) / 8.0);
      records.add(record);
    }
    return records;
  }

  private void place(Record record, double x, double y) {
    record.setField("geom", ByteBuffer.allocate(21).order(ByteOrder.LITTLE_ENDIAN).put((byte) 1).putInt(1).putDouble(x).putDouble(y).flip());
    NestedField struct = table.schema().findField("bbox");
    Record box = struct == null ? record : GenericRecord.create(struct.type().asStructType());
    if (struct != null) {
      record.setField("bbox", box);
    } else if (table.schema().findField(Definition.FLAT_BOX.get(0)) == null) {
      return;
    }
    Double[] sides = dice.oneIn(12) ? dice.of(new Double[4], new Double[] {x + 1, y, x + 2, y}) : new Double[] {x, y, x, y};
    for (int i = 0; i < 4; i++) {
      box.setField((struct == null ? Definition.FLAT_BOX : Definition.STRUCT_BOX).get(i), sides[i]);
    }
  }

  private EncryptedOutputFile output(String location) {
    return EncryptedFiles.plainAsEncryptedOutput(table.io().newOutputFile(location));
  }

  private EncryptedOutputFile output(PartitionSpec spec, StructLike partition) {
    String name = dice.name(PREFIX) + ".parquet";
    return output(spec.isUnpartitioned() || spec.specId() != table.spec().specId()
        ? table.locationProvider().newDataLocation(name)
        : table.locationProvider().newDataLocation(spec, partition, name));
  }

  private Map<PartitionKey, List<Record>> byPartition(List<Record> records) {
    Map<PartitionKey, List<Record>> groups = new LinkedHashMap<>();
    for (Record record : records) {
      PartitionKey key = new PartitionKey(table.spec(), table.schema());
      key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(record));
      groups.computeIfAbsent(key, k -> new ArrayList<>()).add(record);
    }
    return groups;
  }

  private DataFile write(EncryptedOutputFile file, Schema schema, StructLike partition, List<Record> records) throws IOException {
    DataWriter<Record> writer = new GenericFileWriterFactory.Builder(table).dataSchema(schema).build().newDataWriter(file, table.spec(), partition);
    try (writer) {
      records.forEach(record -> writer.write(project(record, schema)));
    }
    return writer.toDataFile();
  }

  private List<DataFile> write(Schema schema, List<Record> records) throws IOException {
    List<DataFile> files = new ArrayList<>();
    for (var group : byPartition(records).entrySet()) {
      files.add(write(output(table.spec(), group.getKey()), schema, group.getKey(), group.getValue()));
    }
    return files;
  }

  private static Record project(Record record, Schema schema) {
    Record part = GenericRecord.create(schema);
    schema.columns().forEach(field -> part.setField(field.name(), record.getField(field.name())));
    return part;
  }

  private String branch() {
    List<String> branches = table.refs().keySet().stream().filter(name -> table.refs().get(name).isBranch()).sorted().toList();
    return !branches.isEmpty() && dice.oneIn(3) ? dice.pick(branches) : SnapshotRef.MAIN_BRANCH;
  }

  /** Returns the rows that Java can delete, which are those whose partition still has its sources. */
  private List<Rows.Row> rowsOf(String branch) {
    List<Rows.Row> rows = Rows.of(table, table.newScan().useRef(branch));
    rows.removeIf(row -> row.task().spec().fields().stream().anyMatch(field -> table.schema().findField(field.sourceId()) == null));
    return rows;
  }

  private String appendTo(AppendFiles append) throws IOException {
    List<DataFile> files = write(table.schema(), records());
    files.forEach(append::appendFile);
    append.commit();
    return files.size() + " files";
  }

  String append() throws IOException {
    String branch = branch();
    return appendTo((dice.oneIn(2) ? table.newAppend() : table.newFastAppend()).toBranch(branch)) + " to " + branch;
  }

  String stage() throws IOException {
    return appendTo(table.newAppend().stageOnly().set("wap.id", dice.name("wap")));
  }

  /** Registers files without field ids. As in a Hive table, they may lack their identity partition columns. */
  String register() throws IOException {
    if (!table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)) {
      table.updateProperties().set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(table.schema()))).commit();
    }
    Set<Integer> absent = dice.oneIn(2) ? table.spec().identitySourceIds() : Set.of();
    Schema schema = new Schema(table.schema().columns().stream().filter(field -> !absent.contains(field.fieldId())).toList());
    boolean measured = !dice.oneIn(3);
    AppendFiles append = table.newAppend();
    for (var group : byPartition(records()).entrySet()) {
      DataFile file = write(output(outside + "/" + dice.name(PREFIX) + ".parquet"), schema, group.getKey(), group.getValue());
      DataFiles.Builder entry = DataFiles.builder(table.spec()).copy(file).withFileSizeInBytes(Footers.removeFieldIds(table.io(), file, schema));
      append.appendFile((measured ? entry : entry.withMetrics(new Metrics(file.recordCount(), null, null, null, null))).build());
    }
    append.commit();
    return "without the columns " + absent + ", with metrics " + measured;
  }

  /** Deletes by position: with a vector on format 3, and with a file for each data file or partition on format 2. */
  String deletePositions() throws IOException {
    int format = TableUtil.formatVersion(table);
    Dice.NotApplicable.unless(format > 1);
    String branch = branch();
    List<Rows.Row> rows = dice.some(rowsOf(branch), 6);
    rows.sort(Comparator.comparing((Rows.Row row) -> row.task().file().location()).thenComparing(Rows.Row::position));
    RowDelta delta = table.newRowDelta().toBranch(branch).validateFromSnapshot(table.snapshot(branch).snapshotId());
    boolean byFile = dice.oneIn(2);
    if (format == 3) {
      writeVectors(rows, delta);
    } else {
      Map<Object, List<Rows.Row>> groups = new LinkedHashMap<>();
      for (Rows.Row row : rows) {
        DataFile file = row.task().file();
        groups.computeIfAbsent(byFile ? file.location() : List.of(file.specId(), file.partition()), k -> new ArrayList<>()).add(row);
      }
      for (List<Rows.Row> group : groups.values()) {
        delta.addDeletes(writePositions(group));
      }
    }
    delta.commit();
    return ids(rows) + " on " + branch + (format == 3 ? " by vector" : byFile ? " by file" : " by partition");
  }

  private DeleteFile writePositions(List<Rows.Row> rows) throws IOException {
    FileScanTask task = rows.get(0).task();
    PositionDeleteWriter<Record> writer = new GenericFileWriterFactory.Builder(table).build()
        .newPositionDeleteWriter(output(task.spec(), task.partition()), task.spec(), task.partition());
    try (writer) {
      rows.forEach(row -> writer.write(PositionDelete.<Record>create().set(row.task().file().location(), row.position())));
    }
    return writer.toDeleteFile();
  }

  private void writeVectors(List<Rows.Row> rows, RowDelta delta) throws IOException {
    DeleteLoader loader = new BaseDeleteLoader(table.io()::newInputFile);
    Map<String, PositionDeleteIndex> earlier = new HashMap<>();
    for (Rows.Row row : rows) {
      List<DeleteFile> files = row.task().deletes().stream().filter(f -> f.content() == FileContent.POSITION_DELETES).toList();
      if (!files.isEmpty()) {
        earlier.computeIfAbsent(row.task().file().location(), path -> loader.loadPositionDeletes(files, path));
      }
    }
    String location = table.locationProvider().newDataLocation(dice.name(PREFIX) + ".puffin");
    DVFileWriter writer = new BaseDVFileWriter(() -> table.io().newOutputFile(location), earlier::get);
    try (writer) {
      rows.forEach(row -> writer.delete(row.task().file().location(), row.position(), row.task().spec(), row.task().partition()));
    }
    writer.result().deleteFiles().forEach(delta::addDeletes);
    writer.result().rewrittenDeleteFiles().forEach(delta::removeDeletes);
  }

  /** Deletes by one or two columns, in a partition or everywhere. Rows of the same commit stay. */
  String deleteByEquality() throws IOException {
    Dice.NotApplicable.unless(TableUtil.formatVersion(table) > 1);
    String branch = branch();
    List<Rows.Row> rows = dice.some(rowsOf(branch), 2);
    List<NestedField> comparable = table.schema().columns().stream()
        .filter(f -> Lookups.isScalar(table.schema(), f) && !EnumSet.of(TypeID.FLOAT, TypeID.DOUBLE).contains(f.type().typeId()))
        .filter(f -> !f.name().equals("geom"))
        .toList();
    List<NestedField> keys = dice.oneIn(3) ? List.of(table.schema().findField("asset_id")) : dice.some(comparable, 2);
    Schema schema = dice.oneIn(4) ? table.schema() : new Schema(keys);
    FileScanTask task = rows.get(0).task();
    PartitionSpec spec = dice.oneIn(2) ? task.spec() : table.specs().get(0);
    StructLike partition = spec.fields().isEmpty() ? null : task.partition();
    EqualityDeleteWriter<Record> writer = new GenericFileWriterFactory.Builder(table)
        .equalityFieldIds(keys.stream().mapToInt(NestedField::fieldId).toArray())
        .equalityDeleteRowSchema(schema)
        .build()
        .newEqualityDeleteWriter(output(spec, partition), spec, partition);
    try (writer) {
      rows.forEach(row -> writer.write(project(row.values(), schema)));
    }
    RowDelta delta = table.newRowDelta().toBranch(branch).addDeletes(writer.toDeleteFile());
    write(table.schema(), records()).forEach(delta::addRows);
    delta.commit();
    return "%s by %s in spec %d on %s".formatted(ids(rows), keys, spec.specId(), branch);
  }

  String deleteFile() {
    Rows.Row row = dice.pick(rowsOf(SnapshotRef.MAIN_BRANCH));
    table.newDelete().deleteFile(row.task().file()).commit();
    return "of " + row.id();
  }

  /** Rewrites a file's live rows. On format 3 the new files hold their lineage in columns. */
  String rewriteFile() throws IOException {
    List<Rows.Row> rows = rowsOf(SnapshotRef.MAIN_BRANCH);
    FileScanTask task = dice.pick(rows).task();
    rows.removeIf(row -> row.task() != task);
    RewriteFiles rewrite = table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId()).deleteFile(task.file());
    write(Rows.schemaWithLineage(table), rows.stream().map(Rows.Row::values).toList()).forEach(rewrite::addFile);
    rewrite.dataSequenceNumber(table.currentSnapshot().sequenceNumber()).commit();
    return "of " + ids(rows);
  }

  /** Adds a file again under its path, so that its two sequence numbers differ. */
  String registerAgain() {
    Dice.NotApplicable.unless(TableUtil.formatVersion(table) == 2);
    Rows.Row row = dice.pick(rowsOf(SnapshotRef.MAIN_BRANCH));
    DataFile file = row.task().file();
    table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId())
        .deleteFile(file)
        .addFile(DataFiles.builder(row.task().spec()).copy(file).build())
        .dataSequenceNumber(file.dataSequenceNumber())
        .commit();
    return "the file of " + row.id();
  }

  private static List<String> ids(List<Rows.Row> rows) {
    return rows.stream().map(Rows.Row::id).sorted().toList();
  }
}
