package dev.latchkey.internal.heap.eviction;

import static dev.latchkey.internal.heap.eviction.Resident.EVICTED;
import static dev.latchkey.internal.heap.eviction.Resident.MAIN;
import static dev.latchkey.internal.heap.eviction.Resident.MAX_FREQUENCY;
import static dev.latchkey.internal.heap.eviction.Resident.WINDOW;

import org.jspecify.annotations.Nullable;

/**
 * Chooses victims by recency and frequency, in whatever mix the workload rewards. Not thread-safe:
 * callers hold one lock around every call. Hits need no call, only {@link Resident#markUsed}.
 *
 * <p>The shape is W-TinyLFU's (Einziger, Friedman and Manes, "TinyLFU: A Highly Efficient Cache
 * Admission Policy"). A new entry joins the <em>window</em>. When the window's turn comes to give
 * one up, that candidate enters <em>main</em> only if it has been used more often than main's
 * victim. A tie goes to the incumbent, so scans and loops pass through the window and leave main
 * alone. Frequencies are halved every epoch, so that past popularity fades. Three things differ.
 *
 * <p><b>Both parts are clocks</b> (Corbató, "A Paging Experiment with the Multics System"), not LRU
 * lists. A hit bumps a saturating counter and a passing hand collects it, so there is no read
 * buffer, and a hot entry is hardly ever written to. Main's hand also moves on when its victim
 * wins, so that one popular entry cannot keep every candidate out.
 *
 * <p><b>There is no sketch.</b> A resident carries its own frequency, and only those who leave are
 * written to a {@link FrequencyHistory} of fingerprints. At three bytes per entry that gives more
 * hits than a count-min sketch, a sweep never touches a key, and keys with equal hash codes cannot
 * inflate each other's frequency while they are resident.
 *
 * <p><b>The boundary follows near misses</b>, as in ARC (Megiddo and Modha, "ARC: A Self-Tuning,
 * Low Overhead Replacement Cache"), rather than climbing the hit rate, which would mean counting
 * hits. A miss on a key that the window has just dropped grows the window, and one on a key that
 * main has just evicted grows main. See {@link NearMisses}.
 *
 * <p>The policy is told no capacity, since a limit in bytes or a shared budget has none in entries;
 * {@link AdaptiveState} infers it. Every call does a small, bounded amount of work: sweeps give up,
 * residents age when next looked at, and tables are allocated and aged piecemeal.
 */
public final class EvictionPolicy<R extends Resident> {
  private static final int MAX_FREE_ADMISSIONS = 4;
  private static final int UNPROVEN_PER_ADMISSION = 16;

  private final ClockRing window = new ClockRing(WINDOW);
  private final ClockRing main = new ClockRing(MAIN);

  /** The last entry added. It stays in the window, and is evicted only if it is alone. */
  private @Nullable Resident newest;

  /** Null until the first eviction, and again once the cache has shrunk far. */
  private volatile @Nullable AdaptiveState adaptive;

  private int epoch;
  private int unprovenCandidates;

  /**
   * Takes in an entry that is not in the policy: a new one, or one that {@link #evict} returned and
   * that must stay after all.
   */
  public void add(R entry) {
    int earlierUses = adaptive == null ? 0 : adaptive.arrived(entry.keyHash());
    // An entry that is handed back must win its next contest, or a window full of pinned entries
    // would be offered over and over while main is never asked.
    entry.setFrequency(entry.place() == EVICTED ? MAX_FREQUENCY : earlierUses + 1, epoch);
    enter(entry);
  }

  /**
   * Takes in an entry of an abandoned policy, with its frequency and its uses. That policy may have
   * stopped halfway through a call. Entries should come oldest first.
   */
  public void adopt(R entry) {
    entry.setFrequency(entry.lastFrequency(), epoch);
    enter(entry);
  }

  private void enter(Resident entry) {
    window.add(entry);
    newest = entry;
    if (adaptive == null && window.size() > 1 + size() * AdaptiveState.MIN_WINDOW_SHARE) {
      admit(window.oldest());
    }
  }

  /**
   * Returns whether a read that missed this key is worth telling {@link #missed} of, which is rare.
   * Any thread may call it, with no lock.
   */
  public boolean isNearMiss(int keyHash) {
    AdaptiveState current = adaptive;
    return current != null && current.isNearMiss(keyHash);
  }

  /**
   * Learns from a read that missed. {@link #add} would too, but a session or a result that was
   * dropped before its reader came is never added again. Any thread may call it, with no lock.
   */
  public void missed(int keyHash) {
    AdaptiveState current = adaptive;
    if (current != null) {
      current.missed(keyHash);
    }
  }

  /** Takes the entry out, if it is in. */
  public void remove(R entry) {
    ClockRing clock = clockOf(entry);
    if (clock != null) {
      entry.collectUses(epoch);
      unlink(entry, clock);
      if (adaptive != null) {
        adaptive.removed(entry.keyHash(), entry.frequency(epoch));
      }
    }
  }

  /** Gives {@code fresh} the place and the uses of {@code old}, if that is in. */
  public void replace(R old, R fresh) {
    ClockRing clock = clockOf(old);
    if (clock != null) {
      clock.replace(old, fresh);
      if (newest == old) {
        newest = fresh;
      }
    }
  }

  /** Picks a victim and takes it out. Returns null if there are no entries. */
  public @Nullable R evict() {
    if (size() == 0) {
      return null;
    }
    if (adaptive == null) {
      adaptive = new AdaptiveState(size() - 1);
    }
    AdaptiveState current = adaptive;
    if (current.countEviction(size() - 1)) {
      epoch++;
    }
    @SuppressWarnings("unchecked") // Only add and replace put entries in, and they take an R.
    R victim = (R) chooseVictim(current.mainTarget());
    int place = victim.place();
    unlink(victim, place == WINDOW ? window : main);
    victim.setPlace(EVICTED);
    current.evicted(victim.keyHash(), victim.frequency(epoch), place);
    return victim;
  }

  /** Returns the number of entries. */
  public long size() {
    return window.size() + main.size();
  }

  private Resident chooseVictim(long mainTarget) {
    for (int i = 0; i < MAX_FREE_ADMISSIONS && main.size() < mainTarget && hasCandidate(); i++) {
      admit(window.sweep(epoch, newest));
    }
    if (main.size() == 0) {
      return window.sweep(epoch, newest);
    }
    Resident incumbent = main.sweep(epoch, null);
    if (main.size() > mainTarget || !hasCandidate()) {
      return incumbent;
    }
    Resident candidate = window.sweep(epoch, newest);
    if (holdContest(candidate.frequency(epoch), incumbent.frequency(epoch))) {
      admit(candidate);
      return incumbent;
    }
    main.advance();
    return candidate;
  }

  /** Returns whether the candidate displaces the incumbent, given their frequencies. */
  private boolean holdContest(int candidate, int incumbent) {
    if (candidate == 1 && incumbent == 0) {
      // Neither has been hit lately. Admitting every such candidate would flush a loop longer than
      // an epoch, and admitting none would keep dead entries for ever. This is the bimodal
      // insertion of Qureshi et al., "Adaptive Insertion Policies for High Performance Caching".
      return ++unprovenCandidates % UNPROVEN_PER_ADMISSION == 0;
    }
    return candidate > incumbent || candidate == MAX_FREQUENCY;
  }

  private boolean hasCandidate() {
    return window.size() > (newest == null ? 0 : 1);
  }

  private void admit(Resident entry) {
    window.remove(entry);
    main.add(entry);
  }

  private void unlink(Resident entry, ClockRing clock) {
    clock.remove(entry);
    if (newest == entry) {
      newest = null;
    }
    if (adaptive != null && adaptive.isOversizedFor(size())) {
      adaptive = null;
    }
  }

  private @Nullable ClockRing clockOf(Resident entry) {
    return switch (entry.place()) {
      case WINDOW -> window;
      case MAIN -> main;
      default -> null;
    };
  }
}
