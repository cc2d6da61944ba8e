package dev.latchkey.benchmarks.contenders;

import java.util.function.IntSupplier;
import java.util.stream.LongStream;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.Well19937c;

/** Seeded keys, the same for every contender. */
public final class Keys {
  private Keys() {}

  /** Maps numbers one to one onto scattered keys, since dense ones flatter any hash table. */
  public static long scramble(long number) {
    long mixed = (number + 1) * 0xBF58_476D_1CE4_E5B9L;
    return mixed ^ (mixed >>> 29);
  }

  /** Returns the keys of the numbers below {@code count}. */
  public static Long[] first(int count) {
    return LongStream.range(0, count).map(Keys::scramble).boxed().toArray(Long[]::new);
  }

  /** Draws numbers below {@code count} from Zipf(0.99); zero is the most popular. */
  public static IntSupplier zipf(int count) {
    var distribution = new ZipfDistribution(new Well19937c(1), count, 0.99);
    return () -> distribution.sample() - 1;
  }
}
