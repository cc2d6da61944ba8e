package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LockedWrites;
import dev.latchkey.internal.event.DispatchScope;
import dev.latchkey.internal.event.EventDispatcher;
import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.Outcome.Status;
import dev.latchkey.store.Packed;
import dev.latchkey.store.StoreWrites;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Write;
import java.util.List;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * The engine behind every change. An operation describes itself as a {@link Write}, and takes one
 * of two routes.
 *
 * <ul>
 *   <li><b>Direct</b>, when no user code has a say: one call to the store.
 *   <li><b>Held</b>, when a writer, {@code equals} or a custom expiry policy has: hold the key, run
 *       that code once, and commit. A comparison first tries {@link #compareAndWrite}.
 * </ul>
 *
 * <p>Both end in {@link #settle}, which turns the outcome into statistics or an exception. Events
 * need no code here: the store reports them to the {@link DispatchScope} around the call, which
 * delivers them when it closes.
 */
final class CacheWrites<K, V> {
  private final CacheRuntime<K, V> cache;
  private final StoreWrites<K, V> store;
  private final ArgumentChecks<K, V> arguments;
  private final CacheStatistics statistics;
  private final EventDispatcher<K, V> events;
  private final @Nullable WriteThrough<K, V> writer;
  private final boolean breaksLocks;
  private final Write<V> neverMet = Write.<V>delete().ifVersion(0).returningPrevious();

  CacheWrites(CacheRuntime<K, V> cache) {
    this.cache = cache;
    this.store = cache.store.writes();
    this.arguments = cache.arguments;
    this.statistics = cache.statistics;
    this.events = cache.events;
    this.writer = cache.writer;
    this.breaksLocks = cache.settings.getLockedWrites() == LockedWrites.BREAK_LOCK;
  }

  /** Checks and packs a value, so that one that cannot be stored fails before anything else. */
  Write<V> putting(K key, V value, View<V> view) {
    return cache.tags.tag(Write.put(pack(key, value), view.expiry()), key, value, view);
  }

  /** Does the same for a put that is known to give no tags. */
  Packed<V> pack(K key, V value) {
    arguments.checkEntry(key, value);
    return store.pack(value);
  }

  /** Applies a plain put that has no user code to run and no listener to call. */
  void putDirectly(K key, V value, Expiry expiry) {
    arguments.checkEntry(key, value);
    long start = statistics.start(CacheStatistics.PUT);
    settle(key, /* removed= */ false, store.put(key, value, expiry, events.background()), start);
  }

  /** Does the same for a {@code putIfAbsent}, and returns whether the key was absent. */
  boolean putIfAbsentDirectly(K key, V value, Expiry expiry) {
    arguments.checkEntry(key, value);
    long start = statistics.start(CacheStatistics.PUT | CacheStatistics.GET);
    Outcome<V> outcome = store.putIfAbsent(key, value, expiry, events.background());
    settle(key, /* removed= */ false, outcome, start);
    statistics.lookedUp(outcome.found(), start);
    return outcome.status() != Status.UNMET;
  }

  /** Does the same for a {@code replace}, and returns whether the entry was as expected. */
  boolean replaceDirectly(K key, V expected, V value, Expiry expiry) {
    Packed<V> packed = pack(key, value);
    long start = statistics.start(CacheStatistics.PUT | CacheStatistics.GET);
    if (!store.tryReplace(key, requireNonNull(expected, "oldValue"), packed, expiry)) {
      Write<V> write = Write.put(packed, expiry).ifPresent();
      return apply(key, value, write, expected).status() != Status.UNMET;
    }
    statistics.changed(/* removed= */ false, 1, start);
    statistics.lookedUp(/* found= */ true, start);
    return true;
  }

  /** Does the same for a {@code remove}, and returns whether there was an entry. */
  boolean removeDirectly(K key) {
    long start = statistics.start(CacheStatistics.REMOVE);
    Outcome<V> outcome = store.remove(key, events.background());
    settle(key, /* removed= */ true, outcome, start);
    return outcome.found();
  }

  /**
   * Applies one write.
   *
   * @param value the caller's own value, which only a writer needs; null for a delete
   * @param expected what the entry must equal, or null for anything
   */
  Outcome<V> apply(K key, @Nullable V value, Write<V> write, @Nullable V expected) {
    boolean looksUp = write.returnsPrevious() || write.condition() != Write.Condition.ANY;
    return apply(key, value, write, expected, looksUp);
  }

  /** Applies one write, and counts a hit or a miss only if it {@code looksUp} for its caller. */
  Outcome<V> apply(
      K key, @Nullable V value, Write<V> write, @Nullable V expected, boolean looksUp) {
    long start = statistics.start(kindOf(write) | (looksUp ? CacheStatistics.GET : 0));
    boolean held = expected != null || !isDirect(write.expiry());
    try (DispatchScope<K, V> scope = events.begin(held, /* endsLock= */ write.token() != 0);
        KeepAlives.Ending ending = cache.keepAlives.ending(key, write.token())) {
      Outcome<V> outcome = expected == null ? null : compareAndWrite(key, write, expected);
      if (outcome == null) {
        outcome =
            held ? applyHeld(key, value, write, expected, scope) : store.write(key, write, scope);
      }
      settle(key, write, outcome, start);
      ending.succeeded();
      if (looksUp) {
        statistics.lookedUp(outcome.found(), start);
      }
      return outcome;
    }
  }

  /** Applies a processor's put of a checked value, or with null its removal, to the held key. */
  void applyProcessed(
      K key, @Nullable V value, View<V> view, Hold<K, V> hold, ChangeSink<K, V> sink) {
    if (value != null
        && isDirect(view.expiry())
        && !cache.tags.areGivenBy(view)
        && !isRefused(hold)) {
      long start = statistics.start(CacheStatistics.PUT);
      settle(key, /* removed= */ false, store.putHeld(hold, value, view.expiry(), sink), start);
    } else {
      Write<V> write = value == null ? Write.delete() : putting(key, value, view);
      long start = statistics.start(kindOf(write));
      settle(key, write, writeThrough(key, value, write, hold, sink), start);
    }
  }

  /** Removes a key from the cache alone, without telling the writer. */
  void drop(K key) {
    cache.bulkWrites.dropAll(List.of(key));
  }

  boolean touch(K key, long version, long lifetime) {
    Outcome<V> outcome = store.touch(key, version, lifetime);
    throwIfRefused(key, outcome);
    return outcome.isDone();
  }

  boolean isDirect(Expiry expiry) {
    return writer == null && !ExpiryRules.isUndecided(expiry);
  }

  /** Returns what the write counts as in the statistics. */
  static int kindOf(Write<?> write) {
    return write.value() == null ? CacheStatistics.REMOVE : CacheStatistics.PUT;
  }

  /** Throws if the write was refused, and otherwise counts what it changed. */
  void settle(K key, Write<V> write, Outcome<V> outcome, long start) {
    settle(key, /* removed= */ write.value() == null, outcome, start);
  }

  private void settle(K key, boolean removed, Outcome<V> outcome, long start) {
    if (outcome.isDone()) {
      statistics.changed(removed, 1, start);
    } else {
      throwIfRefused(key, outcome);
    }
  }

  /** Returns whether another's lock forbids changing the held key. */
  boolean isRefused(Hold<K, V> hold) {
    return hold.remainingLease() != 0 && !breaksLocks;
  }

  /** Takes a change to a held key past the key's lock, through the writer, and into the store. */
  Outcome<V> writeThrough(
      K key, @Nullable V value, Write<V> write, Hold<K, V> hold, ChangeSink<K, V> sink) {
    if (isRefused(hold)) {
      return Outcome.locked(hold.remainingLease());
    }
    if (writer == null) {
      return commit(write, hold, sink);
    }
    writer.apply(key, value);
    return commitWritten(key, write, hold, sink);
  }

  Outcome<V> commit(Write<V> write, Hold<K, V> hold, ChangeSink<K, V> sink) {
    Write<V> decided =
        ExpiryRules.isUndecided(write.expiry())
            ? write.expiring(cache.expiryRules.decide(write.expiry(), hold))
            : write;
    return hold.commit(decided, sink);
  }

  /** Commits what the writer has accepted. If that fails, the old entry is stale and must go. */
  Outcome<V> commitWritten(K key, Write<V> write, Hold<K, V> hold, ChangeSink<K, V> sink) {
    try {
      Outcome<V> outcome = commit(write, hold, sink);
      if (outcome.status() == Status.CANCELLED) {
        finishRemoval(key, write.token(), hold.entry(), sink);
      }
      return outcome;
    } catch (RuntimeException | Error failure) {
      String fate =
          dropStale(key, write.token(), hold, failure)
              ? "The entry was dropped from the cache."
              : "The entry could not be dropped either, and may be stale.";
      throw new CacheException(
          cache.errors.about(key) + " went through the writer, but was not committed. " + fate,
          failure);
    }
  }

  /**
   * Compares with no hold, and writes over the version that was compared. The entry comes from a
   * write that no entry can meet, since a read would pass another's hold.
   *
   * @return the outcome, or null, with nothing changed, if the key must be held
   */
  private @Nullable Outcome<V> compareAndWrite(K key, Write<V> write, V expected) {
    Outcome<V> unmet = cache.writesAreDirect ? store.tryWrite(key, neverMet) : null;
    StoredEntry<V> entry = unmet == null ? null : unmet.previous();
    if (entry == null) {
      return unmet;
    } else if (!cache.settings.isStoreByValue()) {
      if (entry.value().unpack() != expected) {
        return null; // A processor could change the stored object under its equals.
      }
    } else if (!matches(key, entry, expected)) {
      return unmet;
    }
    Outcome<V> outcome = store.tryWrite(key, write.ifVersion(entry.version()));
    return outcome == null || outcome.status() == Status.UNMET ? null : outcome;
  }

  /** A comparison that fails counts as an access. */
  private boolean matches(K key, StoredEntry<V> entry, V expected) {
    boolean equal = expected.equals(entry.value().unpack());
    if (!equal) {
      cache.reads.accessed(key, entry);
    }
    return equal;
  }

  private Outcome<V> applyHeld(
      K key, @Nullable V value, Write<V> write, @Nullable V expected, ChangeSink<K, V> sink) {
    Intent intent =
        switch (write.intent()) {
          // The writer must hear of a removal after any write that a processor has still to make.
          case REMOVE -> Intent.REMOVE_IN_TURN;
          case COMPLETE_LOAD -> Intent.WRITE; // A request for a hold cannot yield.
          default -> write.intent();
        };
    // A removal says whether there was an entry, and an evictable one counts only if it is
    // readable.
    boolean reportsEntry =
        write.intent() == Intent.REMOVE && cache.settings.isEvictable() && !breaksLocks;
    boolean withValue = expected != null || write.returnsPrevious() || reportsEntry;
    try (Hold<K, V> hold = cache.holds.one(key, intent, write.token(), withValue)) {
      StoredEntry<V> entry = hold.entry();
      if (!write.accepts(entry == null ? 0 : entry.version())) {
        return Outcome.unchanged(Status.UNMET, entry != null, entry);
      }
      if (expected != null && entry != null && !matches(key, entry, expected)) {
        return Outcome.unchanged(Status.UNMET, /* found= */ true, entry);
      }
      return writeThrough(key, value, write, hold, sink);
    }
  }

  void throwIfRefused(K key, Outcome<V> outcome) {
    if (outcome.status() == Status.LOCKED) {
      throw cache.errors.locked(key, outcome.remainingLease());
    } else if (outcome.status() == Status.LOCK_LOST) {
      throw cache.errors.lockLost(key);
    }
  }

  /** The removal that cancelled a hold from inside it may have failed, and left the old entry. */
  private void finishRemoval(
      K key, long token, @Nullable StoredEntry<V> old, ChangeSink<K, V> sink) {
    if (token != 0) {
      store.write(key, Write.<V>delete().unlocking(token), sink);
    } else if (old != null) {
      store.write(key, Write.<V>delete().ifVersion(old.version()), sink);
    }
  }

  private boolean dropStale(K key, long token, Hold<K, V> hold, Throwable cause) {
    try {
      hold.close();
      Status status =
          store.write(key, Write.<V>delete().unlocking(token), events.background()).status();
      if (status == Status.LOCK_LOST) {
        status = store.write(key, Write.delete(), events.background()).status();
      }
      return status != Status.LOCKED;
    } catch (RuntimeException e) {
      cause.addSuppressed(e);
      return false;
    }
  }
}
