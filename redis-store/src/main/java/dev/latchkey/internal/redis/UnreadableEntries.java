package dev.latchkey.internal.redis;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.KeyReply;
import dev.latchkey.store.StoredEntry;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Decides what an entry is that this JVM cannot decode. One that is evictable could have vanished
 * anyway, so it is evicted and counts as absent. One that is locked, or in a cache that is not
 * evictable, is somebody's state, so it stays and reading it throws.
 *
 * <p>Only a JVM can tell. A script whose outcome depends on it answers {@code UNCHECKED} with the
 * value, and is sent again with what was <b>checked</b>: the version if it could be decoded, or
 * minus the version, which the script then evicts.
 */
final class UnreadableEntries<V> {
  private final CacheScripts<?, V> scripts;

  /** Some versions that were just decoded, so that a write that names one needs no check. */
  private final AtomicLongArray decoded = new AtomicLongArray(251);

  UnreadableEntries(CacheScripts<?, V> scripts) {
    this.scripts = scripts;
  }

  /** Returns what a read has found, or null if that counts as absent. Throws if it is neither. */
  @Nullable StoredEntry<V> screen(EncodedKey key, @Nullable StoredEntry<V> entry) {
    if (entry == null || isAbsent(key, entry)) {
      return null;
    }
    scripts.encoding.ensureReadable(entry);
    return entry;
  }

  /** Returns whether an entry that was read counts as absent, and evicts it if so. */
  boolean isAbsent(EncodedKey key, StoredEntry<V> entry) {
    return scripts.evictable
        && !entry.value().isReadable()
        && scripts.evictUnreadable(key, entry.version());
  }

  /** Returns what to send as checked after that reply, or throws if the call must fail. */
  long check(KeyReply<V> unchecked) {
    StoredEntry<V> entry = requireNonNull(unchecked.found());
    if (unchecked.mustKeepEntry()) {
      scripts.encoding.ensureReadable(entry);
    }
    return entry.value().isReadable() ? entry.version() : -entry.version();
  }

  /**
   * Returns whether the entry that a script went ahead on turns out to have been as good as absent.
   * The change is made, so a value that is too large to decode cannot fail it any more.
   */
  static boolean foundNothingReadable(KeyReply<?> reply) {
    StoredEntry<?> found = reply.found();
    try {
      return reply.unchecked() && found != null && !found.value().isReadable();
    } catch (OutOfMemoryError e) {
      return false;
    }
  }

  void rememberDecoded(EncodedKey key, long version) {
    decoded.lazySet(Math.floorMod(version, decoded.length()), mark(key, version));
  }

  boolean wasDecoded(EncodedKey key, long version) {
    return decoded.get(Math.floorMod(version, decoded.length())) == mark(key, version);
  }

  /** Two partitions can issue the same version. */
  private static long mark(EncodedKey key, long version) {
    return version << Byte.SIZE | key.partition.number;
  }
}
