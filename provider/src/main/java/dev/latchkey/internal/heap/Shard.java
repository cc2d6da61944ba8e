package dev.latchkey.internal.heap;

import static dev.latchkey.internal.heap.Marks.ROWS_PER_GROUP;
import static dev.latchkey.internal.heap.Marks.firstRow;
import static dev.latchkey.internal.heap.Marks.groupOf;
import static dev.latchkey.internal.heap.Marks.matching;
import static java.util.Objects.requireNonNull;

import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A hash table over {@link Rows}, of a fixed capacity. Readers lock nothing. Writers hold the lock
 * of its {@link Segment}, which replaces it when it is too full or too empty.
 *
 * <p>Rows come in groups of eight, whose {@link Marks} a lookup compares all at once, as in
 * Abseil's Swiss tables. So a miss seldom reads a row at all. A key whose home group is full goes
 * on to the next. As in Folly's F14, each group counts the keys that have <b>passed</b> it, and a
 * search ends at one that none has, so a removal leaves no tombstone.
 *
 * <p>A row never moves within a shard, but it is used again. So each group also has a
 * <b>generation</b>, which a removal advances. A lookup returns the row together with that, as a
 * <b>place</b>, and what is then read from the row is the key's only if the place {@linkplain
 * #stillHas still has} it afterwards.
 *
 * <p>A shard that was replaced keeps every row latched. A read that had already reached it finishes
 * there or asks the segment, and a write in place declines.
 */
final class Shard<K, V> extends Rows<K, V> {
  /** The place of a key that has no row. Its row is negative. */
  static final long NOWHERE = -1;

  // Where a group's words are in the index.
  private static final int MARKS = 0;
  private static final int COUNTS = 1;
  private static final int WORDS_PER_GROUP = 2;

  private static final int MOST_EQUAL_HASHES = 2;
  private static final long GENERATION = -1L << Integer.SIZE;

  final int groups;

  /**
   * For each group its marks, and its generation above the count of keys that passed it. It is
   * small enough to stay near the processor, so that a hit waits for memory only once.
   */
  private final long[] index;

  private final CrowdedKeys crowded;

  /** Its own, or what is left by removals in the order of its rows would crowd its successor. */
  private final long multiplier = KeyBits.randomMultiplier();

  Shard(int groups, Columns columns, CrowdedKeys crowded) {
    super(groups * ROWS_PER_GROUP, columns);
    this.groups = groups;
    this.crowded = crowded;
    index = new long[WORDS_PER_GROUP * groups];
  }

  static int rowAt(long place) {
    return (int) place;
  }

  /** Returns the key's place. Asking for the likeliest first keeps this small enough to inline. */
  long find(K key, long bits) {
    long mixed = mix(bits);
    int group = home(mixed);
    long[] own = index; // Or the compiler would load and check it again after each acquire.
    long counts = (long) LONGS.getAcquire(own, at(group, COUNTS));
    long marks = (long) LONGS.getAcquire(own, at(group, MARKS));
    long matches = matching(marks, Marks.of(key instanceof Long, mixed));
    if (matches != 0) {
      int row = firstRow(group, matches);
      if (hasKey(row, key, bits, /* identical= */ false)) {
        return (counts & GENERATION) | row;
      }
    }
    return findElsewhere(key, bits);
  }

  /** Returns the stored key's row, to the holder of the segment's lock, or -1. */
  int rowOf(StoredKey<K> stored) {
    return rowAt(search(stored.key(), stored.bits(), /* identical= */ true));
  }

  /** Returns the place of whatever is in that row now, or {@link #NOWHERE}. */
  long placeOf(int row) {
    int group = groupOf(row);
    long counts = counts(group);
    return Marks.isInUse(marks(group), row) ? (counts & GENERATION) | row : NOWHERE;
  }

  /**
   * Returns whether the row has kept its key since it was found. A neighbour's removal can make it
   * false too. It vouches only for reads that were acquires, or that a fence has followed.
   */
  boolean stillHas(long place) {
    return ((index[at(groupOf(rowAt(place)), COUNTS)] ^ place) & GENERATION) == 0;
  }

  /** Returns the set of a group's rows that are in use. */
  long rowsInUse(int group) {
    return Marks.inUse(marks(group));
  }

  /** Returns whether a value that was found missing at that place shows the key to be absent. */
  boolean provesAbsence(long place) {
    return word(rowAt(place)) >= 0 && stillHas(place); // Or the shard may have been retired.
  }

  /** Returns the version of the key at that place, or 0 if it may be changing or have moved. */
  long versionAt(long place) {
    long word = word(rowAt(place));
    return word > FIRST_VERSION && stillHas(place) ? word : 0;
  }

  /** Returns the first row of its home group that may be the key's, or -1. It is a hint. */
  int guess(Object key, long bits) {
    long mixed = mix(bits);
    int group = home(mixed);
    long matches = matching(index[at(group, MARKS)], Marks.of(key instanceof Long, mixed));
    return matches == 0 ? -1 : firstRow(group, matches);
  }

  /**
   * Returns an empty, latched row for a key that has none. No lookup finds it until {@link #show}.
   * There must be room.
   */
  int add(K key, long bits, int keyWeight) {
    long own = isCrowded(key, bits) ? KeyBits.salted(bits, crowded.add(key)) : bits;
    int row = takeRow(mix(own));
    VarHandle.releaseFence(); // Whoever sees the row's new contents sees its new generation.
    begin(row, KeyBits.areWhole(key) ? null : key, own, keyWeight);
    return row;
  }

  /** Lets lookups find the row that was added for that key. */
  void show(int row, K key) {
    int at = at(groupOf(row), MARKS);
    LONGS.setRelease(index, at, Marks.with(index[at], row, markAt(row, key instanceof Long)));
  }

  /** Adds a copy of another shard's latched row, before this one is published. Returns its row. */
  int addCopy(Shard<K, V> source, int sourceRow) {
    int row = takeRow(mix(source.keyBits(sourceRow)));
    copy(row, source, sourceRow);
    int at = at(groupOf(row), MARKS);
    index[at] = Marks.with(index[at], row, markAt(row, source.isLong(sourceRow)));
    return row;
  }

  /** Takes an empty, latched row out of use. */
  void remove(int row) {
    K object = keyObject(row);
    long bits = keyBits(row);
    int group = groupOf(row);
    end(row);
    index[at(group, MARKS)] = Marks.with(index[at(group, MARKS)], row, 0);
    for (int passed = home(mix(bits)); passed != group; passed = next(passed)) {
      LONGS.setOpaque(index, at(passed, COUNTS), index[at(passed, COUNTS)] - 1);
    }
    LONGS.setRelease(index, at(group, COUNTS), index[at(group, COUNTS)] - GENERATION);
    if (object != null) {
      crowded.remove(object, bits);
    }
  }

  /** Lets go of the values once a successor has them, since an iterator may keep this shard. */
  void retire() {
    VarHandle.releaseFence();
    Arrays.fill(values, null);
  }

  /** Returns the key of a row in use, to the holder of the segment's lock. */
  K key(int row) {
    return requireNonNull(keyIfAny(row));
  }

  /** Returns it to anyone, who must then make sure that the row has kept its place. */
  @SuppressWarnings("unchecked") // The bits were made from such a key.
  @Nullable K keyIfAny(int row) {
    K object = acquireKeyObject(row);
    return object != null ? object : (K) KeyBits.numberIn(acquireKeyBits(row), isLong(row));
  }

  StoredKey<K> storedKey(int row) {
    return new StoredKey<>(key(row), keyBits(row));
  }

  /**
   * Loads that victim's row, and the group in which a key with those bits is likely to get one.
   * Only loads that come in few instructions overlap, so each column is fetched for both at once.
   */
  int loadForEviction(long bits, int victim) {
    int group = home(mix(bits));
    int first = group * ROWS_PER_GROUP;
    int last = first + ROWS_PER_GROUP - 1;
    long sum = index[at(group, MARKS)] + index[at(groupOf(victim), MARKS)];
    sum += words[2 * (first + 1)] + words[2 * (first + 5)] + words[2 * victim]; // Four to a line.
    sum += keyBits(first) + keyBits(last) + keyBits(victim);
    sum += loadUses(first) + loadUses(victim);
    sum += (values[first] == values[victim] ? 0 : 1) + (values[last] == null ? 0 : 1);
    return (int) sum + loadOptional(first + ROWS_PER_GROUP / 2) + loadOptional(victim);
  }

  /** Loads the row's cell of each column, and returns a sum of them. */
  int load(int row) {
    int sum = (int) (keyBits(row) + words[2 * row]) + loadUses(row);
    return sum + (values[row] == null ? 0 : 1) + loadOptional(row);
  }

  private int loadOptional(int row) {
    return (keyObject(row) == null ? 0 : 1)
        + (claims(row) == null ? 0 : 1)
        + (deadlines == null ? 0 : (int) deadlines[row]);
  }

  private long findElsewhere(K key, long bits) {
    long place = search(key, bits, /* identical= */ false);
    int salt = place == NOWHERE ? crowded.saltOf(key) : 0;
    return salt == 0 ? place : search(key, KeyBits.salted(bits, salt), /* identical= */ false);
  }

  /** In a small shard every group may have been passed, so this goes round once at most. */
  private long search(K key, long bits, boolean identical) {
    long mixed = mix(bits);
    int mark = Marks.of(key instanceof Long, mixed);
    int home = home(mixed);
    int group = home;
    long counts;
    do {
      counts = counts(group);
      for (long left = matching(marks(group), mark); left != 0; left = Marks.withoutFirst(left)) {
        int row = firstRow(group, left);
        if (hasKey(row, key, bits, identical)) {
          return (counts & GENERATION) | row;
        }
      }
      group = next(group);
    } while ((int) counts != 0 && group != home);
    return NOWHERE;
  }

  /** It acquires, or a later {@link #stillHas} could vouch for a key that came after it. */
  private boolean hasKey(int row, K key, long bits, boolean identical) {
    if (acquireKeyBits(row) != bits) {
      return false;
    } else if (KeyBits.areWhole(key)) {
      return true;
    }
    K stored = acquireKeyObject(row);
    return stored == key || (!identical && stored != null && key.equals(stored));
  }

  /** Returns whether the shard has as many keys with those bits as a lookup should compare. */
  private boolean isCrowded(K key, long bits) {
    if (KeyBits.areWhole(key)) {
      return false;
    }
    long mixed = mix(bits);
    int home = home(mixed);
    int mark = Marks.of(/* isLong= */ false, mixed);
    int equal = 0;
    for (int group = home; ; group = next(group)) {
      for (long left = matching(marks(group), mark); left != 0; left = Marks.withoutFirst(left)) {
        equal += keyBits(firstRow(group, left)) == bits ? 1 : 0;
      }
      if ((int) counts(group) == 0 || next(group) == home) {
        return equal >= MOST_EQUAL_HASHES;
      }
    }
  }

  /** Returns the first row on a key's way that is not in use, and counts the groups it passes. */
  private int takeRow(long mixed) {
    for (int group = home(mixed); ; group = next(group)) {
      long unused = Marks.unused(index[at(group, MARKS)]);
      if (unused != 0) {
        return firstRow(group, unused);
      }
      LONGS.setOpaque(index, at(group, COUNTS), index[at(group, COUNTS)] + 1);
    }
  }

  private boolean isLong(int row) {
    return Marks.isLong(marks(groupOf(row)), row);
  }

  private long marks(int group) {
    return (long) LONGS.getAcquire(index, at(group, MARKS));
  }

  private long counts(int group) {
    return (long) LONGS.getAcquire(index, at(group, COUNTS));
  }

  private long mix(long bits) {
    return KeyBits.mix(bits, multiplier);
  }

  private int home(long mixed) {
    return (int) (((mixed >>> Integer.SIZE) * groups) >>> Integer.SIZE);
  }

  private int next(int group) {
    return group + 1 == groups ? 0 : group + 1;
  }

  private int markAt(int row, boolean isLong) {
    return Marks.of(isLong, mix(keyBits(row)));
  }

  private static int at(int group, int word) {
    return group * WORDS_PER_GROUP + word;
  }
}
