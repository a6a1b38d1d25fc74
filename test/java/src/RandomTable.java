import java.util.*;
import java.util.concurrent.Callable;
import org.apache.iceberg.*;
import org.apache.iceberg.catalog.Catalog;

/** A table that takes random steps. Each is a commit by Iceberg's own library. */
final class RandomTable {
  private record Step(String name, Callable<String> take) {}

  final Definition definition;
  final Writes writes;
  private final Dice dice;
  private final History history;
  private final List<Step> steps = new ArrayList<>();

  RandomTable(Catalog catalog, String name, long seed, String outside) {
    dice = new Dice(seed);
    Values values = new Values(dice);
    definition = new Definition(catalog, name, 1 + Math.floorMod(seed, 3), dice, values);
    writes = new Writes(definition.table, dice, values, outside);
    history = new History(definition.table, dice);
    add(6, "append", writes::append);
    add(1, "stage", writes::stage);
    add(2, "register", writes::register);
    add(1, "register again", writes::registerAgain);
    add(5, "delete positions", writes::deletePositions);
    add(3, "delete by equality", writes::deleteByEquality);
    add(1, "delete file", writes::deleteFile);
    add(1, "rewrite file", writes::rewriteFile);
    add(5, "add column", definition::addColumn);
    add(2, "change default", definition::changeDefault);
    add(2, "drop column", definition::dropColumn);
    add(2, "rename column", definition::renameColumn);
    add(1, "move column", definition::moveColumn);
    add(3, "promote column", definition::promoteColumn);
    add(1, "relax column", definition::relaxColumn);
    add(5, "add partition field", definition::addPartitionField);
    add(2, "drop partition field", definition::dropPartitionField);
    add(6, "drop partition source", definition::dropPartitionSource);
    add(1, "rename partition field", definition::renamePartitionField);
    add(1, "sort order", definition::sortOrder);
    add(1, "upgrade format", definition::upgradeFormat);
    add(3, "set property", definition::setProperty);
    add(1, "tag", history::tag);
    add(2, "branch", history::branch);
    add(1, "retain main", history::retainMain);
    add(1, "roll back", history::rollBack);
    add(1, "rewrite manifests", history::rewriteManifests);
    add(1, "table statistics", history::tableStatistics);
    add(1, "partition statistics", history::partitionStatistics);
  }

  private void add(int weight, String name, Callable<String> take) {
    steps.addAll(Collections.nCopies(weight, new Step(name, take)));
  }

  /** Takes steps, and adds a line to the recipe for each. */
  void change(int count, List<String> recipe) throws Exception {
    definition.table.refresh();
    if (definition.table.currentSnapshot() == null) {
      recipe.add("format " + definition.format() + " " + definition.table.schema().asStruct());
      if (dice.oneIn(2)) {
        take(new Step("add partition field", definition::addPartitionField), recipe);
      }
      take(steps.get(0), recipe);
    }
    for (int left = count; left > 0; ) {
      left -= take(dice.pick(steps), recipe) ? 1 : 0;
    }
    if (dice.oneIn(2)) {
      take(new Step("unknown fields", history::unknownFields), recipe);
    }
  }

  private boolean take(Step step, List<String> recipe) throws Exception {
    recipe.add(step.name());
    try {
      recipe.set(recipe.size() - 1, step.name() + " " + step.take().call());
      return true;
    } catch (Dice.NotApplicable e) {
      recipe.remove(recipe.size() - 1);
      return false;
    }
  }
}
