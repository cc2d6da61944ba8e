package dev.latchkey.benchmarks.contenders;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.stream.LongStream;

/** Seeded keys, the same for every contender. */
public final class SeededKeys {
  private static final double SKEW = 0.99;

  private SeededKeys() {}

  /** Maps numbers one to one onto scattered keys, since consecutive keys would never collide. */
  public static long scramble(long number) {
    long mixed = (number + 1) * 0xBF58_476D_1CE4_E5B9L;
    return mixed ^ (mixed >>> 29);
  }

  /** Returns the keys of the numbers below {@code count}. */
  public static Long[] first(int count) {
    return LongStream.range(0, count).map(SeededKeys::scramble).boxed().toArray(Long[]::new);
  }

  /**
   * Returns the keys in the order in which to store them. Stored by rank, the busiest entries would
   * lie side by side in memory, unless a collection happened to scatter them, and that chance moves
   * a figure by a quarter.
   */
  public static <K> List<K> shuffled(K[] keys) {
    List<K> order = new ArrayList<>(Arrays.asList(keys));
    Collections.shuffle(order, new Random(1));
    return order;
  }

  /**
   * Draws numbers below {@code count} from Zipf(0.99); zero is the most popular. It uses
   * rejection-inversion (Hörmann and Derflinger), which needs no table and is quick in a cold JVM.
   */
  public static IntSupplier zipf(int count) {
    var random = new SplittableRandom(1);
    double lowest = areaUpTo(1.5) - 1;
    double highest = areaUpTo(count + 0.5);
    double alwaysAccepted = 2 - pointAt(leastAreaOf(2));
    return () -> {
      while (true) {
        double area = random.nextDouble(lowest, highest);
        double point = pointAt(area);
        double rank = Math.rint(point);
        if (rank <= count && (rank - point <= alwaysAccepted || area >= leastAreaOf(rank))) {
          return (int) rank - 1;
        }
      }
    };
  }

  private static double pointAt(double area) {
    return Math.pow(area * (1 - SKEW), 1 / (1 - SKEW));
  }

  private static double leastAreaOf(double rank) {
    return areaUpTo(rank + 0.5) - Math.pow(rank, -SKEW);
  }

  private static double areaUpTo(double rank) {
    return Math.pow(rank, 1 - SKEW) / (1 - SKEW);
  }
}
