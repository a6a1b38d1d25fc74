import java.io.IOException;
import java.util.*;
import org.apache.iceberg.*;
import org.apache.iceberg.io.CloseableIterable;

/** All that Java reads of a table, for JSON. */
final class Reading {
  public final String metadata;
  /** The rows of each branch, tag and staged snapshot. */
  public final Map<String, List<Object>> rows = new TreeMap<>();
  /** Every file that a snapshot needs. */
  public final Set<String> files = new TreeSet<>();
  /** What is wrong with main, though its rows can be read. */
  public final Set<String> faults = new TreeSet<>();
  /** The snapshots that Java would expire now. */
  public final List<String> expirable = new ArrayList<>();
  public final Map<String, Object> writeDefaults = new TreeMap<>();

  Reading(Table table, Dice dice) throws IOException {
    metadata = ((HasTableOperations) table).operations().current().metadataFileLocation();
    for (String ref : table.refs().keySet()) {
      List<Rows.Row> found = read(table, ref, table.newScan().useRef(ref));
      if (ref.equals(SnapshotRef.MAIN_BRANCH)) {
        faults.addAll(Lookups.misses(table, found, dice));
      }
    }
    Set<ManifestFile> manifests = new HashSet<>();
    for (Snapshot snapshot : table.snapshots()) {
      if (snapshot.summary().containsKey("wap.id")) {
        read(table, snapshot.summary().get("wap.id"), table.newScan().useSnapshot(snapshot.snapshotId()));
      }
      files.add(snapshot.manifestListLocation());
      manifests.addAll(snapshot.allManifests(table.io()));
    }
    Map<ManifestFile, List<ContentFile<?>>> entries = new HashMap<>();
    for (ManifestFile manifest : manifests) {
      entries.put(manifest, liveFiles(table, manifest));
      files.add(manifest.path());
      entries.get(manifest).forEach(file -> files.add(file.location()));
    }
    files.addAll(ReachableFileUtil.statisticsFilesLocations(table));
    checkTotals(table.currentSnapshot(), table.currentSnapshot().allManifests(table.io()).stream().flatMap(m -> entries.get(m).stream()).toList());
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).apply().forEach(s -> expirable.add(String.valueOf(s.snapshotId())));
    table.schema().columns().forEach(f -> writeDefaults.put(f.name(), Values.plain(Values.generic(f.type(), f.writeDefault()))));
  }

  private List<Rows.Row> read(Table table, String name, TableScan scan) {
    List<Rows.Row> found = Rows.of(table, scan);
    rows.put(name, found.stream().map(row -> Values.plain(row.values())).toList());
    return found;
  }

  private static List<ContentFile<?>> liveFiles(Table table, ManifestFile manifest) throws IOException {
    List<ContentFile<?>> live = new ArrayList<>();
    try (CloseableIterable<? extends ContentFile<?>> reader = manifest.content() == ManifestContent.DATA
        ? ManifestFiles.read(manifest, table.io(), table.specs())
        : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      reader.forEach(live::add);
    }
    return live;
  }

  private void checkTotals(Snapshot snapshot, List<ContentFile<?>> live) {
    Map<String, Long> totals = new HashMap<>();
    for (ContentFile<?> file : live) {
      totals.merge(file.content() == FileContent.DATA ? "total-data-files" : "total-delete-files", 1L, Long::sum);
      totals.merge(switch (file.content()) {
        case DATA -> "total-records";
        case POSITION_DELETES -> "total-position-deletes";
        default -> "total-equality-deletes";
      }, file.recordCount(), Long::sum);
    }
    snapshot.summary().forEach((key, stated) -> {
      long counted = totals.getOrDefault(key, 0L);
      if (key.matches("total-.*(files|records|deletes)") && Long.parseLong(stated) != counted) {
        faults.add("%s is %s, and the manifests hold %d".formatted(key, stated, counted));
      }
    });
  }
}
