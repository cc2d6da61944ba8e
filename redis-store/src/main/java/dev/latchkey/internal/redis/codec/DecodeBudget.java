package dev.latchkey.internal.redis.codec;

import dev.latchkey.internal.catalogue.LibraryForm;
import dev.latchkey.internal.classmodel.UnsupportedValueException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works out what making a value will cost before it is paid, and refuses too much. Writing makes
 * the same checks as reading, so a value that was stored can be read.
 *
 * <p>Memory follows the number of objects and references. Time does not: with shared references,
 * fifty nested sets fit in a few hundred bytes and take 2^50 steps to hash. So each key of a set or
 * map is charged for the tree that its {@code hashCode} unfolds. The {@code hashCode} of an allowed
 * class of the user's counts as one step.
 */
final class DecodeBudget {
  static final long STEPS_PER_BYTE = 64;

  /** Sorted containers within the comparators of sorted containers. */
  private static final int MAX_COMPARATOR_DEPTH = 8;

  private static final int MAX_KEY_DEPTH = 500;
  private static final long FREE_STEPS = 1 << 20;
  private static final long BYTES_PER_OBJECT = 256;
  private static final long BYTES_PER_REFERENCE = 32;
  private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory() / 4;

  /** What hashing one object costs. */
  static final class HashCost {
    private final int parts;
    private final Hashing hashing;
    private @Nullable HashCost @Nullable [] deepParts;

    /**
     * Steps to hash it, or 0 until known. It is 1 while being counted, since hashing a cycle soon
     * ends in a stack overflow.
     */
    private long steps;

    private int height;

    HashCost(int parts, Hashing hashing) {
      this.parts = parts;
      this.hashing = hashing;
    }

    void setLeaf(int index, @Nullable Object leaf) {
      int leafSteps = Hashing.stepsOfLeaf(leaf);
      if (leafSteps > 0) {
        var cost = new HashCost(/* parts= */ 0, Hashing.DEEP);
        cost.steps = leafSteps;
        set(index, cost);
      }
    }

    void set(int index, HashCost part) {
      if (hashing.deep() && part.hashing.deep()) {
        if (deepParts == null) {
          deepParts = new HashCost[parts];
        }
        deepParts[index] = part;
      }
    }
  }

  private long bytes;
  private long steps;
  private int graphs;

  /** Marks the start of a graph that is made on its own: the value, or a comparator in it. */
  void beginGraph() {
    if (graphs++ > MAX_COMPARATOR_DEPTH) {
      throw new UnsupportedValueException(
          "a sorted collection's comparator leads back to a sorted collection too often");
    }
  }

  void endGraph() {
    graphs--;
  }

  /** Charges for the keys of a graph's sets and maps, given in the order in which they were met. */
  void chargeKeys(List<HashCost> keyed, int bytesSoFar) {
    for (int i = keyed.size() - 1; i >= 0; i--) {
      HashCost cost = keyed.get(i);
      steps += stepsOfParts(cost, cost.hashing.keyStride(), 0);
      if (steps > FREE_STEPS + STEPS_PER_BYTE * bytesSoFar) {
        throw new UnsupportedValueException(
            "the keys of its sets and maps share so much that hashing them would take too long");
      }
    }
  }

  /** Charges for references that are not an object's parts, and returns their count. */
  int chargeReferences(int count) {
    charge(BYTES_PER_REFERENCE * count);
    return count;
  }

  /** Charges for a copy that a serialization hook may make of an array that it shares. */
  void chargeCopy(int elements) {
    charge((long) Long.BYTES * elements);
  }

  /** Whether a value is long enough for what libraries parse from it to be worth counting. */
  static boolean countsParsing(int valueBytes) {
    return valueBytes * (BYTES_PER_OBJECT / 2) > MAX_HEAP_BYTES; // An object takes two bytes.
  }

  /** Charges for what a library is about to parse. */
  void chargeParsed(LibraryForm.Census census) {
    charge(BYTES_PER_OBJECT * census.objects() + BYTES_PER_REFERENCE * census.references());
  }

  private void charge(long more) {
    bytes += more;
    if (bytes > MAX_HEAP_BYTES) {
      throw new UnsupportedValueException(
          "it has so many objects that decoding it would take a quarter of this JVM's heap");
    }
  }

  /** Charges for an object and its references. */
  void chargeObject(int parts) {
    bytes += BYTES_PER_OBJECT;
    chargeReferences(parts);
  }

  private static long steps(HashCost cost, int depth) {
    if (cost.hashing.isUrl()) {
      throw new UnsupportedValueException(
          "it has a URL in a set or a map's key, and hashing that looks up its host. Use a URI");
    } else if (depth + cost.height > MAX_KEY_DEPTH) {
      throw new UnsupportedValueException(
          "a key of a set or map in it is nested more than " + MAX_KEY_DEPTH + " deep");
    } else if (cost.steps == 0) {
      cost.steps = 1;
      cost.steps = 1 + cost.parts + stepsOfParts(cost, 1, depth + 1);
    }
    return cost.steps;
  }

  private static long stepsOfParts(HashCost cost, int stride, int depth) {
    long sum = 0;
    for (int i = 0; cost.deepParts != null && i < cost.parts; i += stride) {
      HashCost part = cost.deepParts[i];
      if (part != null) {
        sum = Math.min(sum + steps(part, depth), Long.MAX_VALUE / 4);
        cost.height = Math.max(cost.height, part.height + 1);
      }
    }
    return sum;
  }
}
