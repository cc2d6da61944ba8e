package dev.latchkey.locking;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/**
 * A cache with entry versions, leased locks, per-entry lifetimes and a change feed.
 *
 * <pre>{@code
 * LockingCache<String, Long> accounts = LockingCache.of(cache);
 * try (var locked = accounts.getAndLock("alice", Duration.ofSeconds(5))) {
 *   if (locked != null) {
 *     accounts.putAndUnlock("alice", locked.value() - 10, locked.handle());
 *   }
 * }
 * }</pre>
 *
 * <p>The reads and writes here are JCache reads and writes: they copy, load through, write through,
 * fire listeners, apply the expiry policy and count in the statistics as {@code get}, {@code put}
 * and {@code remove} do. A lease or lifetime that is not positive is an {@link
 * IllegalArgumentException}; one too large to represent never ends.
 *
 * <p><b>Versions.</b> Every write gives the entry a new positive version. A key's versions and
 * fencing tokens come from one rising sequence and are never reused.
 *
 * <p><b>Locks.</b> A lock belongs to its handle, not to a thread, and is not re-entrant. It ends by
 * unlock or when its lease runs out; only {@link LockedEntry#keepAlive} renews it in the
 * background. Waiters are served in order of arrival, and while there are any, the key counts as
 * locked to everybody else. Reads never wait for it. Without the handle, whatever would change the
 * key throws {@link EntryLockedException}, unless the cache is set to {@code locked-writes =
 * break-lock}. A handle that does not hold the lock gets {@link LockLostException} and changes
 * nothing. A locked entry is neither evicted nor expired.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface LockingCache<K, V> extends Cache<K, V> {

  /**
   * Returns the extension of a Latchkey cache.
   *
   * @throws IllegalArgumentException if the cache comes from a provider without the extension
   */
  @SuppressWarnings("unchecked") // A cache unwraps to itself, so its types stay the same.
  static <K, V> LockingCache<K, V> of(Cache<K, V> cache) {
    return cache.unwrap(LockingCache.class);
  }

  /**
   * Returns the value, or else loads and stores it with this loader, in place of the cache's own.
   *
   * <p>Concurrent misses on the key, in any JVM, wait for one load, and each gets its own copy. A
   * removal meanwhile keeps the loaded value out of the cache. Null is returned but not stored, the
   * cache's writer is not called, and the loader's exception reaches the caller unchanged.
   *
   * <p>With {@code refresh-after-write}, the first caller to find the entry that old runs its
   * loader too, and gets the new value, or the old one if the loader throws an exception.
   */
  @Nullable V get(K key, Function<? super K, ? extends @Nullable V> loader);

  /**
   * As {@link #get(Object, Function)}, with one call of the loader for all the keys that are
   * missing. Keys that it leaves out are left out of the result, and any others that it returns are
   * ignored. Keys that are due for refresh go to a second call.
   */
  Map<K, V> getAll(Set<? extends K> keys, Function<? super Set<K>, ? extends Map<K, V>> loader);

  /**
   * As {@link #get(Object, Function)}, without ever blocking the caller on a store or another load.
   * The loader may be called on one of the cache's threads. Any write of the key meanwhile keeps
   * the loaded value out of the cache, and so does a load that outlasts {@code busy-timeout}.
   */
  CompletableFuture<@Nullable V> getAsync(
      K key, Function<? super K, ? extends CompletionStage<? extends V>> loader);

  /** Returns a ticket for code that loads by itself. Call it before reading the database. */
  LoadTicket<V> beginLoad(K key);

  /** Returns the value with its version, loading it as {@code get} does, or null if absent. */
  @Nullable Versioned<V> getVersioned(K key);

  /**
   * Returns {@code known} itself if the version is unchanged, in which case nothing is copied or
   * transferred; the current entry if it changed; and null if it is gone. Never loads.
   */
  @Nullable Versioned<V> getIfNewer(K key, Versioned<V> known);

  /**
   * As {@code put}, for a caller that will make a later write conditional on this one.
   *
   * @return the new version, or 0 if the expiry policy or a concurrent {@code clear} left nothing
   *     stored
   */
  long putVersioned(K key, V value);

  /**
   * As {@code putIfAbsent}.
   *
   * @return what {@link #putVersioned} would, or empty if the key is present
   */
  OptionalLong putIfAbsentVersioned(K key, V value);

  /**
   * As {@code replace(key, value)}.
   *
   * @return what {@link #putVersioned} would, or empty if the key is absent
   */
  OptionalLong replaceVersioned(K key, V value);

  /**
   * Replaces the value if the entry still has this version.
   *
   * @return the new version, or empty if the key is absent or its version differs
   */
  OptionalLong replaceIfVersion(K key, long version, V value);

  /** Removes the entry if it still has this version, and returns whether it did. */
  boolean removeIfVersion(K key, long version);

  /** As {@link #getAndLock(Object, Duration)}, with a lease of 15 seconds. */
  @Nullable LockedEntry<K, V> getAndLock(K key);

  /**
   * Reads and locks an entry, loading it as {@code get} does.
   *
   * @return null, with nothing locked, if the key is absent
   * @throws EntryLockedException at once, if the key is locked
   */
  @Nullable LockedEntry<K, V> getAndLock(K key, Duration lease);

  /**
   * Locks a key, present or absent. Never loads.
   *
   * @param maxWait how long to wait for another lock to end; zero to try once
   * @throws EntryLockedException if the key is still locked after {@code maxWait}
   */
  LockedEntry<K, V> lock(K key, Duration lease, Duration maxWait) throws InterruptedException;

  /**
   * Locks a key, present or absent, unless it is locked. Never loads.
   *
   * @return null if the key is locked
   */
  @Nullable LockedEntry<K, V> tryLock(K key, Duration lease);

  /**
   * Locks all the keys, present or absent, or none. Never loads. Two calls cannot deadlock, in any
   * JVMs and whatever the order of their keys.
   *
   * <pre>{@code
   * try (var locked = accounts.lockAll(Set.of(from, to), lease, maxWait)) {
   *   locked.putAllAndUnlock(
   *       Map.of(from, locked.get(from).value() - 10, to, locked.get(to).value() + 10));
   * }
   * }</pre>
   *
   * @param lease for each key. The time spent waiting for the others does not count.
   * @param maxWait how long to wait in all; zero to try once
   * @throws EntryLockedException if a key is still locked after {@code maxWait}
   * @throws LockLostException if, again and again, one lock ends before the last is taken
   */
  LockedEntries<K, V> lockAll(Set<? extends K> keys, Duration lease, Duration maxWait)
      throws InterruptedException;

  /**
   * Returns the locks that any JVM has on this cache's keys, oldest first. If there are more than
   * {@code max}, it returns any that many.
   */
  List<LockInfo<K>> locks(int max);

  /**
   * Ends another's lock, as an operator does with one that is stuck. Its holder then gets {@link
   * LockLostException}. A write that it has already begun is waited for.
   *
   * @return false, with nothing changed, unless the key's lock has this very token
   */
  boolean breakLock(K key, long fencingToken);

  /**
   * Writes the value and ends the lock, in one step. If the cache's writer fails, the entry is
   * unchanged and the lock still held.
   *
   * @return the new version, or 0 if the expiry policy or a concurrent {@code clear} left nothing
   *     stored
   * @throws LockLostException if the handle does not hold the key's lock
   */
  long putAndUnlock(K key, V value, LockHandle handle);

  /**
   * Removes the entry and ends the lock, in one step.
   *
   * @throws LockLostException if the handle does not hold the key's lock
   */
  void removeAndUnlock(K key, LockHandle handle);

  /**
   * Ends the lock. Works on an interrupted thread, and leaves its flag set.
   *
   * @throws LockLostException if the handle does not hold the key's lock
   */
  void unlock(K key, LockHandle handle);

  /**
   * Ends the lock and gives the entry, if there is one, a new time to live.
   *
   * @throws LockLostException if the handle does not hold the key's lock
   */
  void unlock(K key, LockHandle handle, Duration timeToLive);

  /**
   * Makes the lock end {@code lease} from now. The handle stays the same.
   *
   * @throws LockLostException if the handle does not hold the key's lock
   */
  void renew(K key, LockHandle handle, Duration lease);

  /**
   * Returns a cheap view of this cache whose writes set this lifetime in place of the expiry
   * policy's. Access expiry does not extend it.
   */
  LockingCache<K, V> withTimeToLive(Duration timeToLive);

  /**
   * Returns a cheap view of this cache whose updates leave the entry's remaining lifetime as it is.
   * An entry that it creates gets the lifetime that this cache would give it. So a counter written
   * through {@code withTimeToLive(window).keepingTimeToLive()} ends one window after its first
   * write.
   */
  LockingCache<K, V> keepingTimeToLive();

  /**
   * Returns a cheap view of this cache whose writes and loads give an entry exactly these tags,
   * beside those of the cache's tagger. Any other update keeps the tags that the entry was given.
   *
   * <pre>{@code
   * pages.withTags("product:7", "tenant:acme").put("/p/7", html);
   * pages.removeByTag("product:7");
   * }</pre>
   *
   * @throws IllegalArgumentException if there are more than 64, or one is empty or has more than
   *     1,024 bytes in UTF-8
   */
  LockingCache<K, V> withTags(String... tags);

  /** Returns an entry's tags, or none if the key is absent. It does not count as a read. */
  Set<String> getTags(K key);

  /**
   * Returns the entries that have any of the tags. Like an iterator, it never loads, and is no
   * snapshot: it has each entry that has a tag throughout the call.
   */
  Map<K, V> getByAnyTag(Set<String> tags);

  /**
   * As {@link #getByAnyTag}, for the entries that have all the tags.
   *
   * @throws IllegalArgumentException if there is no tag
   */
  Map<K, V> getByAllTags(Set<String> tags);

  /**
   * Removes the entries that have the tag, one by one as {@code removeAll} does. A load that began
   * before this call, in any JVM, is not stored if its result has the tag.
   *
   * @return how many entries it removed
   * @throws EntryLockedException if one was locked, once the others are removed
   */
  long removeByTag(String tag);

  /**
   * Sets an entry's lifetime without a write: its version stays, and no listener or writer hears.
   *
   * @return false if the key is absent
   * @throws EntryLockedException if the key is locked
   */
  boolean touch(K key, Duration timeToLive);

  /**
   * As {@link #touch}, if the entry still has this version. After {@link #getVersioned}, it gives
   * the lifetime to the value that was read, and never to a later write.
   *
   * @return false if the key is absent or its version differs
   * @throws EntryLockedException if the entry has this version and is locked
   */
  boolean touchIfVersion(K key, long version, Duration timeToLive);

  /** Returns the number of entries, which may include some that expired in the last second. */
  long estimatedSize();

  /**
   * Opens a reader of this cache's changes. The first call starts the recording, which then goes on
   * so that a reader can close and resume.
   *
   * @throws IllegalArgumentException if the start is a malformed position
   */
  ChangeFeed<K, V> changes(FeedStart start);
}
