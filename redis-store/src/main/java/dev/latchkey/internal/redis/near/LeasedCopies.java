package dev.latchkey.internal.redis.near;

import dev.latchkey.internal.redis.script.NearScripts;
import dev.latchkey.store.NearLease;
import dev.latchkey.store.NearSource.Copies;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's copies of one partition's entries, and the lease that they are under. The lock of its
 * {@link NearSession} guards every change.
 */
final class LeasedCopies<K> {
  private final NearScripts<K, ?> scripts;
  private final Supplier<Copies<K>> copies;

  /** Null while there is none. */
  private volatile @Nullable NearLease lease;

  LeasedCopies(NearScripts<K, ?> scripts, Supplier<Copies<K>> copies) {
    this.scripts = scripts;
    this.copies = copies;
  }

  @Nullable NearLease leaseAt(long now) {
    NearLease current = lease;
    return current != null && current.covers(now) ? current : null;
  }

  boolean mayExist() {
    return lease != null;
  }

  /** If a key's codec or {@code equals} fails, any copy may be the outdated one, so all go. */
  void drop(List<byte[]> keys) {
    try {
      for (byte[] bytes : keys) {
        K key = scripts.decode(bytes);
        if (key != null) {
          copies.get().drop(key);
        }
      }
    } catch (RuntimeException | Error e) {
      dropAll();
    }
  }

  void dropAll() {
    NearLease current = lease;
    if (current != null) {
      lease = new NearLease(current.end());
      copies.get().leaseEnded();
    }
  }

  /** The copies of a lease that has run out are given up, and another begins. */
  void extendLease(long until) {
    NearLease current = lease;
    if (current == null || !current.tryExtend(until)) {
      endLease();
      lease = new NearLease(until);
    }
  }

  void endLease() {
    NearLease current = lease;
    if (current != null) {
      lease = null;
      current.end();
      copies.get().leaseEnded();
    }
  }
}
