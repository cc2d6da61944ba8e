package dev.latchkey.model;

import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import java.time.Duration;
import java.util.Arrays;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.ThreadIdGen;

/**
 * What Lincheck's threads do to a cache, real or model. There is one key, since a history is
 * linearizable if each key's is. Versions and tokens differ from run to run, so no operation takes
 * or returns one: a thread uses the last that it got, and all start with those of the prelude.
 */
public abstract class Operations {
  private static final int KEY = 1;
  private static final String TAG = "tag";
  private static final int PRELUDE = 0;
  private static final int SLOTS = 5;
  private static final Duration HOUR = Duration.ofHours(1);

  private final LockingCache<Integer, Integer> cache;
  private final boolean plainRemove;
  private final long[] versions = new long[SLOTS];
  private final long[] tokens = new long[SLOTS];

  /**
   * By contract {@code remove} voids a processor that is creating the key, which is not
   * linearizable. So either that removal is used, or that processor.
   */
  Operations(LockingCache<Integer, Integer> cache, boolean plainRemove) {
    this.cache = cache;
    this.plainRemove = plainRemove;
    cache.put(KEY, 1);
    Arrays.fill(versions, cache.getVersioned(KEY).version());
    Arrays.fill(tokens, Long.MAX_VALUE);
  }

  @Operation
  public Integer get() {
    return cache.get(KEY);
  }

  @Operation
  public Integer getAndPut(@Param(gen = IntGen.class, conf = "1:3") int value) {
    return cache.getAndPut(KEY, value);
  }

  @Operation
  public void put() {
    cache.put(KEY, 8);
  }

  /** The first tag moves the entry to another shard, as the first lifetime does. */
  @Operation
  public void putTagged() {
    cache.withTags(TAG).put(KEY, 9);
  }

  @Operation
  public long removeByTag() {
    return cache.removeByTag(TAG);
  }

  @Operation
  public boolean putIfAbsent() {
    return cache.putIfAbsent(KEY, 4);
  }

  @Operation
  public boolean replaceIfEqual() {
    return cache.replace(KEY, 1, 5);
  }

  @Operation
  public Object remove() {
    return plainRemove ? (Object) cache.remove(KEY) : cache.getAndRemove(KEY);
  }

  /** Is for the {@link Races} that have no processor. */
  public boolean removePlainly() {
    return cache.remove(KEY);
  }

  /** Is for the {@link Races} too. No operation looks at the other key, which gets the row. */
  public boolean giveRowAway() {
    boolean removed = cache.remove(KEY);
    cache.put(KEY + 1, -1);
    return removed;
  }

  @Operation
  public Integer invoke() {
    return cache.invoke(KEY, plainRemove ? Processor.ADD_IF_PRESENT : Processor.ADD);
  }

  /** The first lifetime moves the entry to another shard, under everybody's feet. */
  @Operation
  public boolean touch() {
    return cache.touch(KEY, HOUR);
  }

  /** Returns the value, and how its version compares with the last that this thread saw. */
  @Operation
  public String getVersioned(@Param(gen = ThreadIdGen.class) int thread) {
    Versioned<Integer> entry = cache.getVersioned(KEY);
    if (entry == null) {
      return null;
    }
    int order = Long.compare(entry.version(), versions[thread]);
    remember(versions, thread, entry.version());
    return entry.value() + " " + order;
  }

  @Operation
  public boolean replaceIfVersion(@Param(gen = ThreadIdGen.class) int thread) {
    return cache.replaceIfVersion(KEY, versions[thread], 6).isPresent();
  }

  @Operation
  public boolean removeIfVersion(@Param(gen = ThreadIdGen.class) int thread) {
    return cache.removeIfVersion(KEY, versions[thread]);
  }

  @Operation
  public Integer getAndLock(@Param(gen = ThreadIdGen.class) int thread) {
    return granted(thread, cache.getAndLock(KEY, HOUR));
  }

  @Operation
  public Integer lock(@Param(gen = ThreadIdGen.class) int thread) throws InterruptedException {
    return granted(thread, cache.lock(KEY, HOUR, Duration.ZERO));
  }

  @Operation
  public boolean breakLock(@Param(gen = ThreadIdGen.class) int thread) {
    return cache.breakLock(KEY, tokens[thread]);
  }

  @Operation
  public boolean putAndUnlock(@Param(gen = ThreadIdGen.class) int thread) {
    return cache.putAndUnlock(KEY, 7, new LockHandle(tokens[thread])) > tokens[thread];
  }

  @Operation
  public void unlock(@Param(gen = ThreadIdGen.class) int thread) {
    cache.unlock(KEY, new LockHandle(tokens[thread]));
  }

  private Integer granted(int thread, LockedEntry<Integer, Integer> locked) {
    if (locked == null) {
      return null;
    }
    remember(tokens, thread, locked.handle().fencingToken());
    return locked.value();
  }

  private static void remember(long[] slots, int thread, long number) {
    if (thread == PRELUDE) {
      Arrays.fill(slots, number);
    } else {
      slots[thread] = number;
    }
  }
}
