import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SplittableRandom;

/** The seeded source of every choice. */
final class Dice {
  private final SplittableRandom random;
  private int serial;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Returns a number from low to high, both included. */
  int between(int low, int high) {
    return random.nextInt(low, high + 1);
  }

  boolean oneIn(int count) {
    return random.nextInt(count) == 0;
  }

  @SafeVarargs
  final <T> T of(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Gives up the step if there is nothing to pick. */
  <T> T pick(Collection<T> choices) {
    if (choices.isEmpty()) {
      throw new NotApplicable();
    }
    return new ArrayList<>(choices).get(random.nextInt(choices.size()));
  }

  /** Picks at least one. */
  <T> List<T> some(List<T> choices, int most) {
    List<T> left = new ArrayList<>(choices);
    List<T> chosen = new ArrayList<>();
    int count = between(1, most);
    do {
      chosen.add(pick(left));
      left.removeIf(choice -> choice == chosen.get(chosen.size() - 1));
    } while (chosen.size() < count && !left.isEmpty());
    return chosen;
  }

  /** Returns a name that was not returned before. */
  String name(String prefix) {
    return prefix + ++serial;
  }

  /** A step does not fit the table as it is. */
  static final class NotApplicable extends RuntimeException {
    static void unless(boolean condition) {
      if (!condition) {
        throw new NotApplicable();
      }
    }
  }
}
