package dev.latchkey.internal.management;

import static java.lang.System.Logger.Level.WARNING;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LockSummary;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.store.CacheErrors;
import java.util.List;
import java.util.function.Supplier;

/** What an operator may see of a cache's locks through JMX, and do to them. */
final class LockConsole<K> {
  private static final System.Logger LOG = System.getLogger(LockConsole.class.getName());
  private static final String HIDDEN = "******";

  private final CacheErrors errors;
  private final boolean showsKeys;
  private final boolean breaksLocks;
  private final Supplier<ManagedLocks<K>> locks;

  LockConsole(
      String cacheName, LatchkeyConfiguration<K, ?> settings, Supplier<ManagedLocks<K>> locks) {
    this.errors = new CacheErrors(cacheName);
    this.showsKeys = settings.isJmxShowKeys();
    this.breaksLocks = settings.isJmxBreakLocks();
    this.locks = locks;
  }

  List<LockSummary> list(int max) {
    return locks.get().list(max).stream().map(this::summarize).toList();
  }

  /** Finds the lock by its token alone, since the operator may not be shown the key. */
  boolean breakLock(long token) {
    if (!breaksLocks) {
      throw new IllegalStateException(
          errors.aboutCache("breaking locks through JMX is off. Set jmx-break-locks = true."));
    }
    List<LockInfo<K>> found =
        locks.get().list(Integer.MAX_VALUE).stream()
            .filter(lock -> lock.fencingToken() == token)
            .toList();
    if (found.size() > 1) {
      throw new IllegalStateException(
          errors.aboutCache(
              "several keys have that token, so none was broken. Use LockingCache.breakLock."));
    } else if (found.isEmpty() || !locks.get().breakLock(found.get(0).key(), token)) {
      return false;
    }
    LOG.log(
        WARNING, errors.aboutCache("a lock was broken through JMX: " + summarize(found.get(0))));
    return true;
  }

  private LockSummary summarize(LockInfo<K> lock) {
    return new LockSummary(
        showsKeys ? String.valueOf(lock.key()) : HIDDEN,
        lock.fencingToken(),
        lock.owner(),
        lock.since().toString(),
        lock.remainingLease().toMillis());
  }
}
