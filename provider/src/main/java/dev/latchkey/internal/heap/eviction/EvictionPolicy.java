package dev.latchkey.internal.heap.eviction;

import static dev.latchkey.internal.heap.eviction.ResidentQueue.NONE;
import static dev.latchkey.internal.heap.eviction.Residents.EVICTED;
import static dev.latchkey.internal.heap.eviction.Residents.MAIN;
import static dev.latchkey.internal.heap.eviction.Residents.MAX_FREQUENCY;
import static dev.latchkey.internal.heap.eviction.Residents.OUTSIDE;
import static dev.latchkey.internal.heap.eviction.Residents.WINDOW;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Chooses victims by recency and frequency, in whatever mix the workload rewards. Callers hold one
 * lock around every call but {@link #missed} and the hints. Hits need no call, only {@link
 * Residents#markUsed}.
 *
 * <p>The shape is W-TinyLFU's (Einziger, Friedman and Manes, "TinyLFU: A Highly Efficient Cache
 * Admission Policy"). A new entry joins the <em>window</em>. When the window's turn comes to give
 * one up, that candidate enters a full <em>main</em> only if it has been used more often than
 * main's victim, so scans and loops pass through the window and leave main alone. Frequencies are
 * halved every epoch, so that past popularity fades. Four things differ.
 *
 * <p><b>Main is only for keys that were asked for.</b> The window is a plain queue, and has all the
 * room that main leaves empty. A candidate that was never hit and has no history is evicted without
 * a contest. So entries that nobody reads leave in the order in which they came, and most evictions
 * never look at main. An entry that was loaded for a read that missed may take an empty place in
 * main, which is how part of a long loop stays for its second pass.
 *
 * <p><b>Main is a clock</b> (Corbató, "A Paging Experiment with the Multics System"), not an LRU
 * list. A hit bumps a saturating counter and the passing hand collects it, so there is no read
 * buffer, and a hot entry is hardly ever written to. The hand also moves on when its victim wins,
 * so that one popular entry cannot keep every candidate out, and creeps on when there are no
 * contests, to evict the entries whose frequency has faded to nothing.
 *
 * <p><b>There is no sketch.</b> A resident carries its own frequency, and only those who leave are
 * written to a {@link FrequencyHistory} of fingerprints. At three bytes per entry that gives more
 * hits than a count-min sketch, a sweep never touches a key, and keys with equal hash codes cannot
 * inflate each other's frequency while they are resident.
 *
 * <p><b>The {@link Boundary} follows misses on evicted keys</b>, as in ARC (Megiddo and Modha,
 * "ARC: A Self-Tuning, Low Overhead Replacement Cache"), rather than climbing the hit rate, which
 * would mean counting hits.
 *
 * <p><b>It sleeps until the first eviction</b>, and again once the cache has shrunk far. Most
 * caches never fill, and so pay for no queue and no history. On waking it sorts its entries by
 * {@link ArrivalOrder}, which stalls that one eviction.
 *
 * <p>The policy is told no capacity, since a limit in bytes or a shared budget has none in entries;
 * {@link AdaptiveState} infers it. Any later eviction does a bounded amount of work: sweeps give
 * up, residents age when next looked at, and the history ages piecemeal.
 */
public final class EvictionPolicy {
  /** How many candidates an eviction passes over before it settles for a poor victim. */
  private static final int MAX_PASSED = 4;

  /**
   * How many more it passes over if they were hit repeatedly and main has room. A cache that has
   * just filled may have its whole hot set in a row, and each entry is moved only once.
   */
  private static final int MAX_HOT_PASSED = 2048;

  /** Each step of main's hand may wait for memory. Longer sweeps gave no more hits. */
  private static final int MAX_SWEEP = 6;

  /** Only the segments of a large cache have more, and their rows are seldom near the processor. */
  private static final int ENTRIES_IN_LARGE_MAIN = 2048;

  private static final long NO_MISS = Long.MIN_VALUE;

  private final ResidentQueue window;
  private final ResidentQueue main;
  private Residents rows;
  private int size;

  /** Null while the policy is asleep. */
  private volatile @Nullable AdaptiveState adaptive;

  /**
   * The hash code of the first key to miss since the last {@link #add}. It is a hint that readers
   * race on, and keeping only the first means that a stream of misses writes nothing.
   */
  private long firstMiss = NO_MISS;

  private int evictionsUntilTick;
  private int epoch;
  private int evictionsUntilWaking;

  /** Creates an empty policy, which knows entries by their numbers among those rows. */
  public EvictionPolicy(Residents rows) {
    this.rows = rows;
    this.window = new ResidentQueue(rows, WINDOW);
    this.main = new ResidentQueue(rows, MAIN);
  }

  /**
   * Takes in an entry that is not in the policy: a new one, or one that {@link #evict} returned and
   * that must stay after all.
   */
  public void add(int entry) {
    AdaptiveState current = adaptive;
    int earlierUses = current == null ? 0 : current.arrived(rows.keyHash(entry));
    // An entry that is handed back must win its next contest, or a window full of pinned entries
    // would be offered over and over while main is never asked. No other may be so sure to, or the
    // keys of a loop would displace each other for ever.
    rows.setFrequency(
        entry,
        rows.place(entry) == EVICTED ? MAX_FREQUENCY : Math.min(earlierUses + 1, MAX_FREQUENCY - 1),
        epoch);
    if (firstMiss != NO_MISS) {
      if (firstMiss == rows.keyHash(entry)) {
        rows.markAskedFor(entry);
      }
      firstMiss = NO_MISS;
    }
    if (current == null) {
      rows.setPlace(entry, WINDOW);
    } else {
      window.add(entry);
    }
    size++;
  }

  /**
   * Takes in an entry of an abandoned policy, with its frequency and its uses, before the first
   * eviction. That policy may have stopped halfway through a call.
   */
  public void adopt(int entry) {
    rows.setFrequency(entry, rows.lastFrequency(entry), epoch);
    rows.setPlace(entry, rows.place(entry) == MAIN ? MAIN : WINDOW);
    size++;
  }

  /**
   * Learns from a read that missed. {@link #add} would too, but a session or a result that was
   * dropped before its reader came is never added again. Any thread may call it, with no lock.
   */
  public void missed(int keyHash) {
    if (firstMiss == NO_MISS) {
      firstMiss = keyHash;
    }
    AdaptiveState current = adaptive;
    if (current != null) {
      current.missed(keyHash);
    }
  }

  /** Takes the entry out, if it is in. */
  public void remove(int entry) {
    if (!rows.isInPolicy(entry)) {
      return;
    }
    size--;
    AdaptiveState current = adaptive;
    if (current == null) {
      rows.setPlace(entry, OUTSIDE);
    } else {
      rows.collectUses(entry, epoch);
      queueOf(entry).remove(entry);
      current.removed(rows.keyHash(entry), rows.frequency(entry, epoch));
      sleepIfOversized(current);
    }
  }

  /** Follows the entries to other rows. {@code newRows} has the new number at each old one. */
  public void moveTo(Residents successor, int[] newRows) {
    rows = successor;
    window.moveTo(successor, newRows);
    main.moveTo(successor, newRows);
  }

  /**
   * Picks a victim and takes it out, or returns -1 if there are no entries. It picks the newest
   * entry only if that is alone, or its age is unknown, or the heap is exhausted.
   */
  public int evict() {
    if (size == 0) {
      return NONE;
    }
    AdaptiveState current = adaptive;
    if (current == null) {
      current = tryWake();
    }
    if (current == null) {
      return evictAny();
    }
    current.evictingDownTo(--size);
    int faded = --evictionsUntilTick == 0 ? tick(current) : NONE;
    int victim = faded != NONE ? faded : chooseVictim(current.mainTarget());
    int place = rows.place(victim);
    queueOf(victim).remove(victim);
    rows.setPlace(victim, EVICTED);
    current.evicted(rows.keyHash(victim), rows.frequency(victim, epoch), place);
    sleepIfOversized(current);
    return victim;
  }

  /**
   * Returns the row of the entry that is likely to go next, or -1. It is a hint, for which any
   * thread may ask with no lock, and may even be a row of another table.
   */
  public int guessVictim() {
    return window.peek(0);
  }

  /** Loads what is remembered of a key that comes or goes, and returns a sum. It needs no lock. */
  public int prefetchHistory(int keyHash) {
    AdaptiveState current = adaptive;
    return current == null ? 0 : current.prefetch(keyHash);
  }

  /**
   * Loads likewise the hash code of the following victim, by which its history is found, and the
   * entry under main's hand if that is about to move.
   */
  public int prefetchAhead() {
    Residents seen = rows;
    int next = window.peek(1);
    int incumbent = evictionsUntilTick == 1 ? main.peek(0) : NONE;
    return (seen.has(next) ? seen.keyHash(next) : 0)
        + (seen.has(incumbent) ? seen.glance(incumbent) : 0);
  }

  /** Returns the number of entries. */
  public long size() {
    return size;
  }

  /** A cache may be evicting because the heap is full, and must then go on without more memory. */
  private @Nullable AdaptiveState tryWake() {
    if (evictionsUntilWaking > 0) {
      evictionsUntilWaking--;
      return null;
    }
    try {
      return wake();
    } catch (OutOfMemoryError e) {
      sleep();
      evictionsUntilWaking = size / 4; // Each failure costs a full collection.
      return null;
    }
  }

  /** Evicts at random, since freeing rows in their order would crowd the rest of the table. */
  private int evictAny() {
    int row = ThreadLocalRandom.current().nextInt(rows.capacity());
    while (!rows.isInPolicy(row)) {
      row = rows.has(row + 1) ? row + 1 : 0;
    }
    rows.setPlace(row, EVICTED);
    size--;
    return row;
  }

  /** The oldest entries go straight to main, for as long as they were asked for. */
  private AdaptiveState wake() {
    var fresh = new AdaptiveState(size - 1);
    for (int entry : ArrivalOrder.of(rows, size)) {
      if (window.size() == 0 && main.size() < fresh.mainTarget() && rows.wasAskedFor(entry)) {
        main.add(entry);
        rows.collectUses(entry, epoch);
      } else {
        queueOf(entry).add(entry);
      }
    }
    evictionsUntilTick = fresh.evictionsPerTick();
    adaptive = fresh;
    return fresh;
  }

  /** Lets time pass, and moves main's hand one step. Returns an entry that has faded, if any. */
  private int tick(AdaptiveState current) {
    if (current.tick()) {
      epoch++;
    }
    evictionsUntilTick = current.evictionsPerTick();
    if (main.size() == 0) {
      return NONE;
    }
    int incumbent = main.oldest();
    rows.collectUses(incumbent, epoch);
    main.rotate();
    return rows.frequency(incumbent, epoch) == 0 ? incumbent : NONE;
  }

  private int chooseVictim(int mainTarget) {
    int passed = 0;
    int hotPassed = 0;
    while (window.size() > 1 && main.size() <= mainTarget) {
      int candidate = window.oldest();
      boolean hasHistory = rows.frequency(candidate, epoch) > 1;
      boolean hasRoom = main.size() < mainTarget;
      boolean mayStay = hasHistory || (hasRoom && rows.wasAskedFor(candidate));
      int uses = rows.collectUses(candidate, epoch);
      if (uses == 0 && !mayStay) {
        return candidate;
      } else if (hasRoom && uses > 1 && hotPassed++ < MAX_HOT_PASSED) {
        admit(candidate);
      } else if (passed++ == MAX_PASSED) {
        return hasRoom ? candidate : holdContest(candidate, /* justUsed= */ uses > 0);
      } else if (uses > 0 && hasHistory) {
        // A first hit earns no second pass: it may be the only read that the entry ever gets.
        window.rotateBeforeNewest();
      } else if (hasRoom) {
        admit(candidate);
      } else {
        return holdContest(candidate, /* justUsed= */ uses > 0);
      }
    }
    return main.size() == 0 ? window.oldest() : sweepMain();
  }

  /** Returns the loser. A tie goes to the incumbent, unless the candidate has just been used. */
  private int holdContest(int candidate, boolean justUsed) {
    if (main.size() == 0) {
      return candidate;
    }
    int incumbent = sweepMain();
    int claim = rows.frequency(candidate, epoch) + (justUsed ? 1 : 0);
    if (claim > rows.frequency(incumbent, epoch) || claim == MAX_FREQUENCY) {
      admit(candidate);
      return incumbent;
    }
    main.rotate();
    return candidate;
  }

  /** Moves main's hand past a few entries that were used, and returns the one where it stops. */
  private int sweepMain() {
    for (int passed = 0;
        rows.collectUses(main.oldest(), epoch) > 0 && passed < MAX_SWEEP;
        passed++) {
      main.rotate();
      if (passed == 0 && main.size() > ENTRIES_IN_LARGE_MAIN) {
        prefetchSweep();
      }
    }
    return main.oldest();
  }

  private void prefetchSweep() {
    int sum = 0;
    for (int distance = 0; distance < MAX_SWEEP; distance++) {
      sum += rows.glance(Math.max(0, main.peek(distance)));
    }
    Loads.keep(sum);
  }

  private void admit(int entry) {
    window.remove(entry);
    main.add(entry);
  }

  private ResidentQueue queueOf(int entry) {
    return rows.place(entry) == MAIN ? main : window;
  }

  /** Waking looks at every row, so it does not sleep if nearly all of those are only locks. */
  private void sleepIfOversized(AdaptiveState current) {
    if (current.isOversizedFor(size) && current.tablesCapacity() > rows.capacity() / 64) {
      sleep();
    }
  }

  private void sleep() {
    adaptive = null;
    window.clear();
    main.clear();
  }
}
