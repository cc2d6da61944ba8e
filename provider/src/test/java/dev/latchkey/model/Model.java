package dev.latchkey.model;

import dev.latchkey.internal.config.FixedExpiryPolicy;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockLostException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheWriterException;

/** The contract's rules for entries, lifetimes and locks, for one thread and with no cleverness. */
final class Model {
  /** A present entry. Its deadline is {@link Instant#MAX} for never. */
  static final class Item {
    int value;
    long version;
    Instant deadline = Instant.MAX;
    Instant ceiling = Instant.MAX;
    boolean fixed;
    List<String> tags = List.of();
  }

  private record Lock(LockHandle handle, Instant since, Instant end) {}

  private final Map<Integer, Item> items = new HashMap<>();
  private final Map<Integer, Lock> locks = new HashMap<>();
  private final InstantSource clock;
  private final ExpiryPolicy policy;
  private final boolean breaksLocks;
  private final Database database;
  private long sequence;

  /** The database is null for a cache without a writer. */
  Model(InstantSource clock, ExpiryPolicy policy, boolean breaksLocks, Database database) {
    this.clock = clock;
    this.policy = policy;
    this.breaksLocks = breaksLocks;
    this.database = database;
  }

  Item find(int key) {
    if (!isLocked(key) && items.containsKey(key) && isOverdue(items.get(key))) {
      items.remove(key);
    }
    return items.get(key);
  }

  Item access(int key) {
    Item item = find(key);
    if (item != null && !item.fixed && !isOverdue(item)) {
      follow(item, policy.getExpiryForAccess());
      item.deadline = item.deadline.isBefore(item.ceiling) ? item.deadline : item.ceiling;
    }
    return item;
  }

  Iterable<Integer> keys() {
    return items.keySet().stream().toList().stream().filter(key -> find(key) != null).toList();
  }

  boolean isLocked(int key) {
    locks.values().removeIf(lock -> !lock.end.isAfter(clock.instant()));
    return locks.containsKey(key);
  }

  /** Puts, or with a null value removes, past the key's lock and through the writer. */
  void change(int key, Integer value, LockHandle handle, Duration timeToLive) {
    if (handle != null) {
      checkHolds(key, handle);
    } else if (!breaksLocks) {
      checkUnlocked(key);
    }
    if (database != null && !database.accept(key, value)) {
      throw new CacheWriterException();
    }
    if (value == null) {
      items.remove(key);
    } else {
      store(key, value, timeToLive);
    }
    locks.remove(key);
  }

  void store(int key, int value, Duration timeToLive) {
    Item item = find(key);
    if (item == null || isOverdue(item)) {
      item = new Item();
      items.put(key, item);
      follow(item, policy.getExpiryForCreation());
    } else {
      follow(item, policy.getExpiryForUpdate());
    }
    if (policy instanceof FixedExpiryPolicy both) {
      item.ceiling = clock.instant().plus(both.afterWrite());
    }
    item.value = value;
    item.version = ++sequence;
    fix(item, timeToLive);
  }

  boolean touch(int key, Duration timeToLive) {
    Item item = find(key);
    if (item != null) {
      if (!breaksLocks) {
        checkUnlocked(key);
      }
      locks.remove(key);
      fix(item, timeToLive);
    }
    return item != null;
  }

  LockHandle lock(int key, Duration lease) {
    checkUnlocked(key);
    var handle = new LockHandle(++sequence);
    locks.put(key, new Lock(handle, clock.instant(), clock.instant().plus(lease)));
    return handle;
  }

  void renew(int key, LockHandle handle, Duration lease) {
    checkHolds(key, handle);
    locks.put(key, new Lock(handle, locks.get(key).since, clock.instant().plus(lease)));
  }

  void unlock(int key, LockHandle handle, Duration timeToLive) {
    checkHolds(key, handle);
    fix(find(key), timeToLive);
    locks.remove(key);
  }

  boolean breakLock(int key, long token) {
    return isLocked(key)
        && locks.get(key).handle.fencingToken() == token
        && locks.remove(key) != null;
  }

  List<LockInfo<Integer>> locks() {
    return List.copyOf(locks.keySet()).stream().filter(this::isLocked).map(this::describe).toList();
  }

  private LockInfo<Integer> describe(int key) {
    Lock lock = locks.get(key);
    return new LockInfo<>(
        key,
        lock.handle.fencingToken(),
        "model",
        lock.since,
        Duration.between(clock.instant(), lock.end));
  }

  void breakLocksIfAllowed() {
    if (breaksLocks) {
      locks.clear();
    }
  }

  void clear() {
    items.clear();
    locks.clear();
  }

  long lastVersion() {
    return sequence;
  }

  void checkUnlocked(int key) {
    if (isLocked(key)) {
      throw new EntryLockedException(
          "locked", Duration.between(clock.instant(), locks.get(key).end));
    }
  }

  void checkHolds(int key, LockHandle handle) {
    if (!isLocked(key) || !locks.get(key).handle.equals(handle)) {
      throw new LockLostException("lost");
    }
  }

  private boolean isOverdue(Item item) {
    return !item.deadline.isAfter(clock.instant());
  }

  private void fix(Item item, Duration timeToLive) {
    if (item != null && timeToLive != null) {
      item.deadline = clock.instant().plus(timeToLive);
      item.fixed = true;
    }
  }

  private void follow(Item item, javax.cache.expiry.Duration answer) {
    if (answer != null) {
      item.deadline =
          answer.isEternal() ? Instant.MAX : clock.instant().plusMillis(answer.getAdjustedTime(0));
      item.fixed = false;
    }
  }
}
