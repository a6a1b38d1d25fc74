import java.util.*;
import org.apache.iceberg.*;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.*;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.NaNUtil;

/** Looks rows up by their own values, to prove the partition values, summaries and bounds by which Java skips. */
final class Lookups {
  private final Table table;
  private final Schema schema;
  private final List<Rows.Row> rows;
  private final Set<String> misses = new TreeSet<>();

  private Lookups(Table table, List<Rows.Row> rows) {
    this.table = table;
    this.schema = table.schema();
    this.rows = rows;
  }

  /** Returns the filters that miss one of main's rows or bring back a deleted one. */
  static Set<String> misses(Table table, List<Rows.Row> rows, Dice dice) {
    Lookups lookups = new Lookups(table, rows);
    if (!rows.isEmpty()) {
      lookups.planEveryValue();
      lookups.scanSomeValues(dice);
    }
    return lookups.misses;
  }

  /** Tells whether a field has one comparable value a row. */
  static boolean isScalar(Schema schema, NestedField field) {
    return field.type().isPrimitiveType()
        && !EnumSet.of(TypeID.UNKNOWN, TypeID.GEOMETRY).contains(field.type().typeId())
        && TypeUtil.ancestorFields(schema, field.fieldId()).stream().allMatch(outer -> outer.type().isStructType());
  }

  private List<NestedField> scalars() {
    return new TreeMap<>(TypeUtil.indexById(schema.asStruct())).values().stream().filter(f -> isScalar(schema, f)).toList();
  }

  private Expression filter(NestedField field, Rows.Row row) {
    String name = schema.findColumnName(field.fieldId());
    Object value = row.values();
    for (String step : name.split("\\.")) {
      value = value == null ? null : ((Record) value).getField(step);
    }
    if (value == null) {
      return Expressions.isNull(name);
    }
    value = schema.accessorForField(field.fieldId()).get(new InternalRecordWrapper(schema.asStruct()).wrap(row.values()));
    if (field.type().typeId() == TypeID.TIMESTAMP_NANO) {
      return Expressions.predicate(Expression.Operation.EQ, name, Expressions.nanos((Long) value));
    }
    return NaNUtil.isNaN(value) ? Expressions.isNaN(name) : Expressions.equal(name, value);
  }

  /** Puts each value to the three tests of Java's planner, which is far quicker than a scan for each. */
  private void planEveryValue() {
    Map<String, ManifestFile> manifests = new HashMap<>();
    table.currentSnapshot().dataManifests(table.io()).forEach(manifest -> manifests.put(manifest.path(), manifest));
    for (NestedField field : scalars()) {
      for (Rows.Row row : rows) {
        Expression filter = filter(field, row);
        DataFile file = row.task().file();
        PartitionSpec spec = row.task().spec();
        // Java orders UUIDs as unsigned when it writes bounds, and as signed when it reads them.
        boolean misjudged = Writes.isOwn(file) && field.type().typeId() == TypeID.UUID;
        Expression ofPartition = Projections.inclusive(spec).project(filter);
        if (!ManifestEvaluator.forPartitionFilter(ofPartition, spec, true).eval(manifests.get(file.manifestLocation()))) {
          misses.add(filter + " skips the manifest " + file.manifestLocation());
        } else if (!new Evaluator(spec.partitionType(), ofPartition).eval(file.partition())) {
          misses.add(filter + " skips the partition of " + file.location());
        } else if (!misjudged && !new InclusiveMetricsEvaluator(schema, filter).eval(file)) {
          misses.add(filter + " skips " + file.location() + " by its metrics");
        }
      }
    }
  }

  /** Scans by each partition source and one other column, which also tests row groups and delete manifests. */
  private void scanSomeValues(Dice dice) {
    Set<NestedField> fields = new LinkedHashSet<>(List.of(dice.pick(scalars())));
    table.spec().fields().forEach(field -> fields.add(schema.findField(field.sourceId())));
    fields.removeIf(field -> field == null || field.type().typeId() == TypeID.UUID && rows.stream().anyMatch(row -> Writes.isOwn(row.task().file())));
    for (NestedField field : fields) {
      Expression filter = filter(field, dice.pick(rows));
      List<String> found = matching(Rows.of(table, table.newScan().filter(filter)), field, filter);
      if (!found.equals(matching(rows, field, filter))) {
        misses.add(filter + " finds " + found + " for " + matching(rows, field, filter));
      }
    }
  }

  private List<String> matching(List<Rows.Row> candidates, NestedField field, Expression filter) {
    return candidates.stream().filter(row -> filter(field, row).toString().equals(filter.toString())).map(Rows.Row::id).toList();
  }
}
