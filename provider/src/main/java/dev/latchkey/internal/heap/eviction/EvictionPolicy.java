package dev.latchkey.internal.heap.eviction;

import static dev.latchkey.internal.heap.eviction.Resident.EVICTED;
import static dev.latchkey.internal.heap.eviction.Resident.MAIN;
import static dev.latchkey.internal.heap.eviction.Resident.MAX_FREQUENCY;
import static dev.latchkey.internal.heap.eviction.Resident.WINDOW;
import static java.util.Objects.requireNonNullElse;

import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Chooses victims by recency and frequency, in whatever mix the workload rewards. Callers hold one
 * lock around every call but {@link #missed} and {@link #prefetch}. Hits need no call, only {@link
 * Resident#markUsed}.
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
 * <p>The policy is told no capacity, since a limit in bytes or a shared budget has none in entries;
 * {@link AdaptiveState} infers it. An eviction does a bounded amount of work: sweeps give up,
 * residents age when next looked at, and the history ages piecemeal.
 */
public final class EvictionPolicy<R extends Resident> {
  /** How many candidates an eviction passes over before it settles for a poor victim. */
  private static final int MAX_PASSED = 4;

  /**
   * How many more it passes over if they were hit repeatedly and main has room. A cache that has
   * just filled may have its whole hot set in a row, and each entry is moved only once.
   */
  private static final int MAX_HOT_PASSED = 2048;

  /** Each step of main's hand may wait for memory. Longer sweeps gave no more hits. */
  private static final int MAX_SWEEP = 6;

  private static final long NO_MISS = Long.MIN_VALUE;

  private final ResidentQueue window = new ResidentQueue(WINDOW);
  private final ResidentQueue main = new ResidentQueue(MAIN);
  private final boolean mayReserve;

  /** Null until the first eviction, and again once the cache has shrunk far. */
  private volatile @Nullable AdaptiveState adaptive;

  /**
   * The hash code of the first key to miss since the last {@link #add}. It is a hint that readers
   * race on, and keeping only the first means that a stream of misses writes nothing.
   */
  private long firstMiss = NO_MISS;

  private int evictionsUntilTick;
  private int epoch;

  /**
   * Creates an empty policy.
   *
   * @param mayReserve whether the first eviction may take room for all of main, which spares later
   *     ones a stall. That would be the wrong moment in a cache that evicts for lack of memory.
   */
  public EvictionPolicy(boolean mayReserve) {
    this.mayReserve = mayReserve;
  }

  /**
   * Takes in an entry that is not in the policy: a new one, or one that {@link #evict} returned and
   * that must stay after all.
   */
  public void add(R entry) {
    AdaptiveState current = adaptive;
    int earlierUses = current == null ? 0 : current.arrived(entry.keyHash());
    // An entry that is handed back must win its next contest, or a window full of pinned entries
    // would be offered over and over while main is never asked. No other may be so sure to, or the
    // keys of a loop would displace each other for ever.
    entry.setFrequency(
        entry.place() == EVICTED ? MAX_FREQUENCY : Math.min(earlierUses + 1, MAX_FREQUENCY - 1),
        epoch);
    if (firstMiss != NO_MISS) {
      if (firstMiss == entry.keyHash()) {
        entry.markAskedFor();
      }
      firstMiss = NO_MISS;
    }
    window.add(entry);
    if (current == null
        && window.size() > 1 + count() * Boundary.MIN_WINDOW_SHARE
        && window.oldest().wasAskedFor()) {
      admit(window.oldest());
    }
  }

  /**
   * Takes in an entry of an abandoned policy, with its frequency and its uses. That policy may have
   * stopped halfway through a call. Entries should come oldest first.
   */
  public void adopt(R entry) {
    entry.setFrequency(entry.lastFrequency(), epoch);
    queueOf(entry).add(entry);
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
  public void remove(R entry) {
    if (entry.isQueued()) {
      entry.collectUses(epoch);
      queueOf(entry).remove(entry);
      AdaptiveState current = adaptive;
      if (current != null) {
        current.removed(entry.keyHash(), entry.frequency(epoch));
        dropIfOversized(current);
      }
    }
  }

  /** Gives {@code fresh} the place and the uses of {@code old}, if that is in. */
  public void replace(R old, R fresh) {
    if (old.isQueued()) {
      queueOf(old).replace(old, fresh);
    }
  }

  /**
   * Picks a victim and takes it out. It picks the last entry added only if that is alone, and
   * returns null if there are no entries.
   */
  public @Nullable R evict() {
    if (count() == 0) {
      return null;
    }
    AdaptiveState current = adaptive;
    if (current == null) {
      current = new AdaptiveState(count() - 1);
      adaptive = current;
      evictionsUntilTick = current.evictionsPerTick();
      if (mayReserve && window.size() > 0 && window.oldest().wasAskedFor()) {
        main.reserve(current.mainTarget()); // It is about to take in the window's entries.
      }
    }
    current.evictingDownTo(count() - 1);
    Resident faded = --evictionsUntilTick == 0 ? tick(current) : null;
    @SuppressWarnings("unchecked") // Every method that puts an entry in takes an R.
    R victim = (R) (faded != null ? faded : chooseVictim(current.mainTarget()));
    int place = victim.place();
    queueOf(victim).remove(victim);
    victim.setPlace(EVICTED);
    current.evicted(victim.keyHash(), victim.frequency(epoch), place);
    dropIfOversized(current);
    return victim;
  }

  /**
   * Loads what adding that key and then evicting are likely to read, and returns a sum of it. Any
   * thread may call it, with no lock.
   *
   * @param loadSlot does the same for the caller's own record of the key with a hash code
   */
  public int prefetch(int keyHash, IntUnaryOperator loadSlot) {
    AdaptiveState current = adaptive;
    Resident oldest = window.peek(0);
    if (current == null || oldest == null) {
      return 0;
    }
    // While main has room, an eviction admits the candidates that were read, as many as it may.
    boolean admits = oldest.wasAskedFor() && main.size() < current.mainTarget();
    int passed = admits ? MAX_PASSED : 0;
    int victimHash = requireNonNullElse(window.peek(passed), oldest).keyHash();
    int sum =
        loadSlot.applyAsInt(keyHash)
            + current.prefetch(keyHash)
            + loadSlot.applyAsInt(victimHash)
            + current.prefetch(victimHash);
    for (int distance = 1; distance <= MAX_PASSED + 1; distance++) {
      sum += load(window.peek(passed + distance)) + load(main.peek(distance));
    }
    return sum;
  }

  /** Returns the number of entries. */
  public long size() {
    return count();
  }

  private int count() {
    return window.size() + main.size();
  }

  /** Lets time pass, and moves main's hand one step. Returns an entry that has faded, if any. */
  private @Nullable Resident tick(AdaptiveState current) {
    if (current.tick()) {
      epoch++;
      main.reserve(0); // It has taken in what it will, and the capacity may have fallen.
    }
    evictionsUntilTick = current.evictionsPerTick();
    if (main.size() == 0) {
      return null;
    }
    Resident incumbent = main.oldest();
    incumbent.collectUses(epoch);
    main.rotate();
    return incumbent.frequency(epoch) == 0 ? incumbent : null;
  }

  private Resident chooseVictim(int mainTarget) {
    int passed = 0;
    int hotPassed = 0;
    while (window.size() > 1 && main.size() <= mainTarget) {
      Resident candidate = window.oldest();
      boolean hasHistory = candidate.frequency(epoch) > 1;
      boolean hasRoom = main.size() < mainTarget;
      boolean mayStay = hasHistory || (hasRoom && candidate.wasAskedFor());
      int uses = candidate.collectUses(epoch);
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
  private Resident holdContest(Resident candidate, boolean justUsed) {
    if (main.size() == 0) {
      return candidate;
    }
    Resident incumbent = sweepMain();
    int claim = candidate.frequency(epoch) + (justUsed ? 1 : 0);
    if (claim > incumbent.frequency(epoch) || claim == MAX_FREQUENCY) {
      admit(candidate);
      return incumbent;
    }
    main.rotate();
    return candidate;
  }

  /** Moves main's hand past a few entries that were used, and returns the one where it stops. */
  private Resident sweepMain() {
    for (int passed = 0; main.oldest().collectUses(epoch) > 0 && passed < MAX_SWEEP; passed++) {
      main.rotate();
    }
    return main.oldest();
  }

  private static int load(@Nullable Resident entry) {
    return entry == null ? 0 : entry.place() + entry.keyHash();
  }

  private void admit(Resident entry) {
    window.remove(entry);
    main.add(entry);
  }

  private ResidentQueue queueOf(Resident entry) {
    return entry.place() == MAIN ? main : window;
  }

  private void dropIfOversized(AdaptiveState current) {
    if (current.isOversizedFor(count())) {
      adaptive = null;
      main.reserve(0);
    }
  }
}
