import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.*;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.JsonNode;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.util.RawValue;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.SnapshotUtil;

/** Changes a table's references and statistics, and does Java's own upkeep. */
final class History {
  /** Ages are over at once or never, so that no result depends on the test's speed. */
  private static final Long[] AGES = {1L, (1L << 53) + 1, Long.MAX_VALUE};

  private final Table table;
  private final Dice dice;

  History(Table table, Dice dice) {
    this.table = table;
    this.dice = dice;
  }

  private Snapshot ancestor() {
    List<Snapshot> ancestors = new ArrayList<>();
    SnapshotUtil.currentAncestors(table).forEach(ancestors::add);
    return dice.pick(ancestors.subList(0, Math.min(3, ancestors.size())));
  }

  String tag() {
    String name = dice.name("tag");
    return commitRef(table.manageSnapshots().createTag(name, ancestor().snapshotId()), name);
  }

  String branch() {
    String name = dice.name("branch");
    return commitRef(retain(table.manageSnapshots().createBranch(name, ancestor().snapshotId()), name), name);
  }

  String retainMain() {
    Dice.NotApplicable.unless(table.currentSnapshot() != null);
    return commitRef(retain(table.manageSnapshots(), SnapshotRef.MAIN_BRANCH), SnapshotRef.MAIN_BRANCH);
  }

  private ManageSnapshots retain(ManageSnapshots change, String branch) {
    if (dice.oneIn(2)) {
      change.setMinSnapshotsToKeep(branch, dice.between(1, 4));
    }
    return dice.oneIn(3) ? change.setMaxSnapshotAgeMs(branch, dice.of(AGES)) : change;
  }

  private String commitRef(ManageSnapshots change, String name) {
    (dice.oneIn(2) ? change.setMaxRefAgeMs(name, dice.of(AGES)) : change).commit();
    return name + " " + SnapshotRefParser.toJson(table.refs().get(name));
  }

  String rollBack() {
    Snapshot snapshot = ancestor();
    table.manageSnapshots().rollbackTo(snapshot.snapshotId()).commit();
    return "to sequence number " + snapshot.sequenceNumber();
  }

  String rewriteManifests() {
    Dice.NotApplicable.unless(table.currentSnapshot() != null);
    table.rewriteManifests().clusterBy(file -> 0).commit();
    return "";
  }

  String tableStatistics() throws IOException {
    Snapshot snapshot = ancestor();
    String path = table.location() + "/metadata/" + dice.name("table") + ".stats";
    Map<String, String> properties = dice.of(Map.of(), Map.of("ndv", "7"));
    PuffinWriter writer = Puffin.write(table.io().newOutputFile(path)).build();
    try (writer) {
      writer.add(new Blob("some-sketch", List.of(1), snapshot.snapshotId(), snapshot.sequenceNumber(), ByteBuffer.allocate(8), null, properties));
    }
    table.updateStatistics()
        .setStatistics(new GenericStatisticsFile(
            snapshot.snapshotId(), path, writer.fileSize(), writer.footerSize(), GenericBlobMetadata.from(writer.writtenBlobsMetadata())))
        .commit();
    return "with the properties " + properties;
  }

  String partitionStatistics() throws IOException {
    Dice.NotApplicable.unless(table.currentSnapshot() != null && table.spec().isPartitioned());
    PartitionStatisticsFile file = PartitionStatsHandler.computeAndWriteStatsFile(table);
    Dice.NotApplicable.unless(file != null);
    table.updatePartitionStatistics().setPartitionStatistics(file).commit();
    return "";
  }

  /** Commits, and adds fields to that version as a newer writer might. Java's next commit drops them. */
  String unknownFields() throws IOException {
    table.updateProperties().set("version", dice.name("v")).commit();
    TableMetadata metadata = ((HasTableOperations) table).operations().current();
    JsonNode root = JsonUtil.mapper().readTree(TableMetadataParser.toJson(metadata));
    addUnknownFields(root, "");
    OutputStream file = table.io().newOutputFile(metadata.metadataFileLocation()).createOrOverwrite();
    try (OutputStream out = metadata.metadataFileLocation().contains(".gz.") ? new GZIPOutputStream(file) : file) {
      JsonUtil.mapper().writeValue(out, root);
    }
    return "";
  }

  private void addUnknownFields(JsonNode node, String key) {
    if (key.matches("properties|summary")) {
      return;
    }
    if (node instanceof ObjectNode object) {
      object.properties().forEach(field -> addUnknownFields(field.getValue(), field.getKey()));
      if (!key.equals("refs")) {
        // The dice are spared: how many objects there are can depend on geoberg's timing.
        object.putRawValue("x-unknown", new RawValue("[1.50, 1e3, -0.0, 12345678901234567890123, null, {\"a\": {}}]"));
      }
    } else {
      node.forEach(element -> addUnknownFields(element, ""));
    }
  }
}
