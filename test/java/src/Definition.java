import static org.apache.iceberg.expressions.Expressions.*;

import java.util.*;
import java.util.function.Predicate;
import org.apache.iceberg.*;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.*;

/** Creates a table, and changes its schema, partitioning, sort order, format and properties. */
final class Definition {
  static final List<String> FLAT_BOX = List.of("bbox_min_x", "bbox_min_y", "bbox_max_x", "bbox_max_y");
  static final List<String> STRUCT_BOX = List.of("xmin", "ymin", "xmax", "ymax");
  /** The types that ingest fills. Only these can be required at the top. */
  private static final Set<TypeID> INGESTED = EnumSet.of(
      TypeID.STRING, TypeID.INTEGER, TypeID.LONG, TypeID.FLOAT, TypeID.DOUBLE, TypeID.DECIMAL, TypeID.BOOLEAN,
      TypeID.DATE, TypeID.TIMESTAMP);

  final Table table;
  private final Dice dice;
  private final Values values;
  private final List<String> freedNames = new ArrayList<>();

  Definition(Catalog catalog, String name, int format, Dice dice, Values values) {
    this.dice = dice;
    this.values = values;
    List<NestedField> fields = new ArrayList<>();
    fields.add(values.field("asset_id", StringType.get(), dice.oneIn(2)));
    fields.add(values.field("geom", format == 3 && dice.oneIn(3) ? GeometryType.crs84() : BinaryType.get(), true));
    switch (dice.between(0, 3)) {
      case 0 -> {}
      case 1 -> fields.add(values.field("bbox", StructType.of(doubles(STRUCT_BOX)), true));
      default -> fields.addAll(doubles(FLAT_BOX));
    }
    if (dice.oneIn(2)) {
      fields.add(values.field("properties", MapType.ofOptional(1, 2, StringType.get(), StringType.get()), true));
    }
    for (int i = dice.between(3, 7); i > 0; i--) {
      Type type = values.type(format, 0);
      boolean required = INGESTED.contains(type.typeId()) && dice.oneIn(4);
      fields.add(dice.between(0, fields.size()), values.field(values.columnName(), type, !required));
    }
    table = catalog.buildTable(TableIdentifier.parse(name), new Schema(fields))
        .withProperty("format-version", String.valueOf(format))
        .create();
  }

  private List<NestedField> doubles(List<String> names) {
    return names.stream().map(name -> values.field(name, DoubleType.get(), true)).toList();
  }

  int format() {
    return TableUtil.formatVersion(table);
  }

  /** Returns the full names of fields at any depth, but for those by which geoberg finds ids and places. */
  private List<String> columns(Predicate<NestedField> test) {
    Schema schema = table.schema();
    return new TreeMap<>(TypeUtil.indexById(schema.asStruct())).values().stream()
        .filter(test)
        .map(field -> schema.findColumnName(field.fieldId()))
        .filter(name -> !name.matches("asset_id|geom|note|bbox.*|properties.*|.*\\.key"))
        .toList();
  }

  /** Returns the fields that have one value a row. */
  private List<String> scalars() {
    List<String> names = new ArrayList<>(columns(field -> Lookups.isScalar(table.schema(), field)));
    names.add("asset_id");
    return names;
  }

  private String anyField() {
    return dice.pick(columns(field -> !field.name().matches("element|value")));
  }

  private String newName() {
    // A name mapping would give an old file's column to the new field of that name.
    boolean reuse = !freedNames.isEmpty() && !table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING);
    return reuse && dice.oneIn(2) ? freedNames.remove(0) : values.columnName();
  }

  /** Makes a change, or gives up the step if Java refuses it. */
  private static void attempt(Runnable change) {
    try {
      change.run();
    } catch (IllegalArgumentException | ValidationException refusal) {
      throw new Dice.NotApplicable();
    }
  }

  String addColumn() {
    String parent = dice.oneIn(3) ? dice.pick(columns(field -> field.type().isStructType())) : null;
    String name = newName();
    Type type = values.type(format(), parent == null ? 0 : 2);
    Literal<?> initial = format() == 3 && type.isPrimitiveType() && !dice.oneIn(4) ? values.literal(type) : null;
    boolean required = initial != null && dice.oneIn(3);
    UpdateSchema update = table.updateSchema();
    attempt(() -> (required
        ? update.addRequiredColumn(parent, name, type, initial)
        : update.addColumn(parent, name, type, dice.of(null, "a <doc> & more"), initial)).commit());
    return "%s in %s: %s, required %s, default %s".formatted(name, parent, type, required, initial);
  }

  String changeDefault() {
    Dice.NotApplicable.unless(format() == 3);
    String name = dice.pick(columns(field -> field.type().isPrimitiveType() && !field.name().matches("element|value")));
    Literal<?> value = values.literal(table.schema().findType(name));
    attempt(() -> table.updateSchema().updateColumnDefault(name, value).commit());
    return name + " to " + value;
  }

  String dropColumn() {
    return drop(anyField());
  }

  private String drop(String name) {
    NestedField field = table.schema().findField(name);
    Integer parent = TypeUtil.indexParents(table.schema().asStruct()).get(field.fieldId());
    // Parquet has no empty groups. Once a struct's first field is gone, Java cannot tell whether it is null.
    Dice.NotApplicable.unless(parent == null || table.schema().findType(parent).asStructType().fields().get(0) != field);
    Dice.NotApplicable.unless(specsInUse().stream()
        .flatMap(spec -> spec.fields().stream())
        .noneMatch(source -> (table.schema().findColumnName(source.sourceId()) + ".").startsWith(name + ".")));
    attempt(() -> table.updateSchema().deleteColumn(name).commit());
    freedNames.add(field.name());
    return name;
  }

  /** Returns the specs whose sources must stay: without them, Java cannot write rows or match delete files. */
  private List<PartitionSpec> specsInUse() {
    List<PartitionSpec> specs = new ArrayList<>(List.of(table.spec()));
    for (Snapshot snapshot : table.snapshots()) {
      snapshot.deleteManifests(table.io()).forEach(manifest -> specs.add(table.specs().get(manifest.partitionSpecId())));
    }
    return specs;
  }

  String renameColumn() {
    String name = anyField();
    String old = table.schema().findField(name).name();
    String renamed = newName();
    attempt(() -> table.updateSchema().renameColumn(name, renamed).commit());
    freedNames.add(old);
    return name + " to " + renamed;
  }

  String moveColumn() {
    String name = anyField();
    attempt(() -> table.updateSchema().moveFirst(name).commit());
    return name + " to the front";
  }

  String promoteColumn() {
    Set<TypeID> narrow = EnumSet.of(TypeID.INTEGER, TypeID.FLOAT, TypeID.DECIMAL);
    String name = dice.pick(columns(field -> narrow.contains(field.type().typeId())));
    Type type = table.schema().findType(name);
    Type.PrimitiveType wider = type instanceof DecimalType decimal
        ? DecimalType.of(Math.min(38, decimal.precision() + dice.of(1, 5, 14)), decimal.scale())
        : type.typeId() == TypeID.INTEGER ? LongType.get() : DoubleType.get();
    attempt(() -> table.updateSchema().updateColumn(name, wider).commit());
    return name + " from " + type + " to " + wider;
  }

  String relaxColumn() {
    String name = dice.pick(columns(NestedField::isRequired));
    attempt(() -> table.updateSchema().makeColumnOptional(name).commit());
    return name;
  }

  private Term term() {
    String name = dice.pick(scalars());
    List<Term> terms = new ArrayList<>(List.of(bucket(name, dice.between(2, 5))));
    switch (table.schema().findType(name).typeId()) {
      case BOOLEAN, FLOAT, DOUBLE -> terms.clear();
      case INTEGER, LONG, DECIMAL, STRING, BINARY -> terms.add(truncate(name, dice.of(1, 2, 10)));
      case DATE -> terms.addAll(List.of(year(name), month(name), day(name)));
      case TIMESTAMP, TIMESTAMP_NANO -> terms.addAll(List.of(year(name), month(name), day(name), hour(name)));
      default -> {}
    }
    // Java writes a fixed partition value with a length before it, which is not Avro.
    if (!name.equals("asset_id") && table.schema().findType(name).typeId() != TypeID.FIXED) {
      terms.add(ref(name));
    }
    return dice.pick(terms);
  }

  String addPartitionField() {
    Dice.NotApplicable.unless(livePartitionFields().size() < 3);
    Term term = term();
    attempt(() -> table.updateSpec().addField(dice.oneIn(4) ? dice.name("part") : null, term).commit());
    return term.toString();
  }

  private List<PartitionField> livePartitionFields() {
    return table.spec().fields().stream().filter(field -> !field.transform().isVoid()).toList();
  }

  String dropPartitionField() {
    PartitionField field = dice.pick(livePartitionFields());
    attempt(() -> table.updateSpec().removeField(field.name()).commit());
    return field.name();
  }

  String dropPartitionSource() {
    Set<Integer> sources = new HashSet<>();
    table.specs().values().forEach(spec -> spec.fields().forEach(field -> sources.add(field.sourceId())));
    return drop(dice.pick(columns(field -> sources.contains(field.fieldId()))));
  }

  String renamePartitionField() {
    String name = dice.pick(livePartitionFields()).name();
    attempt(() -> table.updateSpec().renameField(name, dice.name("part")).commit());
    return name;
  }

  String sortOrder() {
    ReplaceSortOrder order = table.replaceSortOrder();
    for (int i = dice.between(0, 2); i > 0; i--) {
      NullOrder nulls = dice.of(NullOrder.values());
      order = dice.oneIn(2) ? order.asc(term(), nulls) : order.desc(term(), nulls);
    }
    attempt(order::commit);
    return table.sortOrder().fields().toString();
  }

  String upgradeFormat() {
    Dice.NotApplicable.unless(format() < 3);
    table.updateProperties().set("format-version", String.valueOf(dice.between(format() + 1, 3))).commit();
    return "to " + format();
  }

  String setProperty() {
    String[] setting = dice.of(
        "write.parquet.compression-codec=" + dice.of("gzip", "snappy", "uncompressed"),
        "write.parquet.page-version=v2",
        "write.parquet.bloom-filter-enabled.column.asset_id=true",
        "write.metadata.metrics.default=" + dice.of("none", "counts", "full", "truncate(2)"),
        "write.metadata.compression-codec=" + dice.of("gzip", "none"),
        "write.metadata.previous-versions-max=2",
        "write.metadata.delete-after-commit.enabled=true",
        "write.avro.compression-codec=" + dice.of("zstd", "snappy", "uncompressed"),
        "write.object-storage.enabled=true",
        "write.summary.partition-limit=10",
        "commit.manifest.min-count-to-merge=2",
        "history.expire.min-snapshots-to-keep=3",
        "comment=<größer> & \"1.0\"",
        "empty=").split("=", 2);
    table.updateProperties().set(setting[0], setting[1]).commit();
    return String.join("=", setting);
  }
}
