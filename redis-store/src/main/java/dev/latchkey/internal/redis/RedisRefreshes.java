package dev.latchkey.internal.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.RefreshScript;
import dev.latchkey.internal.redis.script.RefreshScript.RefreshReply;
import dev.latchkey.store.RefreshClaim;
import dev.latchkey.store.StoreRefreshes;
import dev.latchkey.store.StoredEntry;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Says which entries are due, and has the server hand out their reloads.
 *
 * <p>An entry's version is the time of its write. So a read needs nothing more than it has, and a
 * writer need not know that anybody refreshes. While a reload runs or backs off, the entry still
 * looks due. A small table of pauses then keeps this JVM's readers from asking on every read.
 */
final class RedisRefreshes<K, V> implements StoreRefreshes<K, V> {
  private static final int SLOT_BITS = 14;

  /** A claim or a lock may end early, and nobody says so. */
  private static final long LONGEST_PAUSE_NANOS = SECONDS.toNanos(1);

  /** Two partitions can issue the same version, so the key's hash is part of the name. */
  private record Pause(long name, long endNanoTime) {}

  /** Entries that share a slot push each other out, which only costs a request. */
  private final AtomicReferenceArray<@Nullable Pause> pauses =
      new AtomicReferenceArray<>(1 << SLOT_BITS);

  private final CacheScripts<K, V> scripts;
  private final RefreshScript script;
  private final long lease;
  private final long longestPause;

  RedisRefreshes(CacheScripts<K, V> scripts, long age, long lease) {
    this.scripts = scripts;
    this.script = new RefreshScript(scripts, age);
    this.lease = lease;
    this.longestPause = Math.min(age, LONGEST_PAUSE_NANOS);
  }

  @Override
  public boolean isDue(K key, StoredEntry<V> entry) {
    long now = System.nanoTime();
    if (!script.isOld(entry.version(), now)) {
      return false;
    }
    long name = nameOf(key, entry.version());
    Pause pause = pauses.get(slotOf(name));
    return pause == null || pause.name() != name || now - pause.endNanoTime() >= 0;
  }

  @Override
  public @Nullable RefreshClaim claim(K key, long version, long span) {
    long name = nameOf(key, version);
    EncodedKey encoded = scripts.encoding.encode(key);
    pause(name, longestPause); // For readers that come meanwhile, and in case the request fails.
    RefreshReply reply = script.claim(encoded, version, /* ownTry= */ 0, span);
    pause(name, reply.untilNext());
    int granted = reply.grantedTry();
    if (granted == 0) {
      return null;
    }
    return new RefreshClaim() {
      @Override
      public int earlierTries() {
        return granted - 1;
      }

      @Override
      public void postpone(long later) {
        pause(name, script.claim(encoded, version, granted, later).untilNext());
      }
    };
  }

  @Override
  public long lease() {
    return lease;
  }

  private void pause(long name, long span) {
    pauses.set(slotOf(name), new Pause(name, System.nanoTime() + Math.min(span, longestPause)));
  }

  /** A key whose hash code differs between equal copies is merely asked about more often. */
  private static long nameOf(Object key, long version) {
    return (version + ((long) key.hashCode() << Integer.SIZE)) * 0x9E37_79B9_7F4A_7C15L;
  }

  private static int slotOf(long name) {
    return (int) (name >>> (Long.SIZE - SLOT_BITS));
  }
}
