package dev.latchkey.internal.server.command;

import static dev.latchkey.internal.server.command.ItemResult.Status.DONE;
import static dev.latchkey.internal.server.command.ItemResult.Status.EXISTS;
import static dev.latchkey.internal.server.command.ItemResult.Status.LOCKED;
import static dev.latchkey.internal.server.command.ItemResult.Status.NOT_FOUND;
import static dev.latchkey.internal.server.command.ItemResult.Status.NOT_NUMERIC;
import static dev.latchkey.internal.server.command.ItemResult.Status.NOT_STORED;

import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The commands that change an item.
 *
 * <p>A cas value is a version or a lock's token. The two come from one sequence, so a number that
 * does not match as the one can safely be tried as the other.
 *
 * <p>A change that builds on the old value reads it, and writes only if its version still holds. It
 * starts again when another write got in between, so it is atomic across servers too.
 */
public final class ItemCommands {
  private static final long DEFAULT_LEASE_SECONDS = 15;
  private static final long LONGEST_LEASE_SECONDS = 29;

  /** Version 0 matches nothing, so every entry is newer than this. */
  private static final Versioned<Item> NO_VERSION = new Versioned<>(Item.of(""), 0, null);

  private final LockingCache<Key, Item> cache;
  private final LockingCache<Key, Item> forever;
  private final LockingCache<Key, Item> keepingLifetime;
  private final int maxItemSize;
  private final ReadHistory history;
  private final Consumer<Item> admission;

  /**
   * Changes that cache's items, and lets none grow beyond that size.
   *
   * @param admission sees each item before it is stored, and throws to refuse it
   */
  public ItemCommands(
      LockingCache<Key, Item> cache,
      int maxItemSize,
      ReadHistory history,
      Consumer<Item> admission) {
    this.cache = cache;
    this.maxItemSize = maxItemSize;
    this.history = history;
    this.admission = admission;
    forever = cache.withTimeToLive(ItemLifetimes.FOREVER);
    keepingLifetime = cache.keepingTimeToLive();
  }

  /** Returns the item as it is in the cache, without loading it, or null. */
  public @Nullable Versioned<Item> peek(Key key) {
    return cache.getIfNewer(key, NO_VERSION);
  }

  /** Stores the item. */
  public ItemResult set(Key key, Item item, Duration lifetime) {
    return unlessLocked(() -> stored(key, viewFor(item, lifetime).putVersioned(key, item), item));
  }

  /** Stores the item if the key is absent, and not locked. */
  public ItemResult add(Key key, Item item, Duration lifetime) {
    ItemResult result =
        unlessLocked(
            () -> storedIf(key, viewFor(item, lifetime).putIfAbsentVersioned(key, item), item));
    return result.isDone() ? result : ItemResult.of(NOT_STORED);
  }

  /** Stores the item if the key is present. */
  public ItemResult replace(Key key, Item item, Duration lifetime) {
    return unlessLocked(
        () -> storedIf(key, viewFor(item, lifetime).replaceVersioned(key, item), item));
  }

  /**
   * Stores the item if {@code cas} is the version, or the token of a lock, which then ends.
   *
   * @param lifetime null to keep the old one
   */
  public ItemResult cas(Key key, Item item, @Nullable Duration lifetime, long cas) {
    ItemResult result = replaceVersion(key, item, lifetime, cas);
    LockHandle handle = new LockHandle(cas);
    return result.status() != NOT_STORED
        ? result
        : asHolder(
            key, () -> stored(key, viewFor(item, lifetime).putAndUnlock(key, item, handle), item));
  }

  /** As {@link #cas}, except that a write from before the current version is kept, as stale. */
  public ItemResult casOrStale(Key key, Item item, Duration lifetime, long cas) {
    ItemResult result = cas(key, item, lifetime, cas);
    if (result.status() != EXISTS) {
      return result;
    }
    return update(
        key,
        OptionalLong.empty(),
        null,
        old ->
            Long.compareUnsigned(cas, old.version()) < 0
                ? proposal(item.withMarks(/* stale= */ true, old.value().isClaimed()))
                : result);
  }

  /** Appends or prepends, keeping the flags and the lifetime. */
  public ItemResult concatenate(Key key, Item part, boolean atEnd, OptionalLong cas) {
    ItemResult result =
        update(
            key,
            cas,
            null,
            entry -> {
              Item old = entry.value();
              return (long) old.size() + part.size() > maxItemSize
                  ? ItemResult.of(NOT_STORED)
                  : proposal((atEnd ? old.concat(part) : part.concat(old)).withFlags(old.flags()));
            });
    return result.status() == NOT_FOUND ? ItemResult.of(NOT_STORED) : result;
  }

  /**
   * Counts up, wrapping at 64 bits, or down, stopping at 0. Keeps the flags.
   *
   * @param lifetime null to keep the old one
   */
  public ItemResult incrementOrDecrement(
      Key key, boolean up, long delta, OptionalLong cas, @Nullable Duration lifetime) {
    LongUnaryOperator step =
        up ? n -> n + delta : n -> Long.compareUnsigned(n, delta) < 0 ? 0 : n - delta;
    return update(
        key,
        cas,
        lifetime,
        old -> {
          OptionalLong number = Unsigned.parseCounter(old.value());
          if (number.isEmpty()) {
            return ItemResult.of(NOT_NUMERIC);
          }
          String digits = Long.toUnsignedString(step.applyAsLong(number.getAsLong()));
          return proposal(Item.of(digits).withFlags(old.value().flags()));
        });
  }

  /** As {@link #add}, for a counter that starts at that unsigned number. */
  public ItemResult addCounter(Key key, long initial, Duration lifetime) {
    return add(key, Item.of(Long.toUnsignedString(initial)), lifetime);
  }

  /** Marks the item as stale, for the next meta get to claim. */
  public ItemResult invalidate(Key key, OptionalLong cas, @Nullable Duration lifetime) {
    return update(
        key,
        cas,
        lifetime,
        old -> proposal(old.value().withMarks(/* stale= */ true, /* claimed= */ false)));
  }

  /** Removes the item, if there is no cas value or it fits. */
  public ItemResult delete(Key key, OptionalLong cas) {
    return unlessLocked(
        () -> {
          if (cas.isEmpty()) {
            return ItemResult.of(cache.remove(key) ? DONE : NOT_FOUND);
          } else if (cache.removeIfVersion(key, cas.getAsLong())) {
            return ItemResult.of(DONE);
          }
          return asHolder(
              key,
              () -> {
                cache.removeAndUnlock(key, new LockHandle(cas.getAsLong()));
                return ItemResult.of(DONE);
              });
        });
  }

  /** Sets the item's lifetime. */
  public ItemResult touch(Key key, Duration lifetime) {
    return unlessLocked(() -> ItemResult.of(cache.touch(key, lifetime) ? DONE : NOT_FOUND));
  }

  /**
   * Sets the lifetime of what a read found. {@code EXISTS} says that it has changed or gone since,
   * and must be read again. So no later write gets the lifetime, and of two clients that fetch and
   * end an item, only one gets it.
   */
  public ItemResult touch(Key key, Versioned<Item> found, Duration lifetime) {
    long version = found.version();
    if (version == 0) {
      return ItemResult.of(DONE); // Loaded, but not stored.
    }
    return unlessLocked(
        () -> ItemResult.of(cache.touchIfVersion(key, version, lifetime) ? DONE : EXISTS));
  }

  /**
   * Reads and locks the item. The result has the lock's token in place of a version.
   *
   * @param seconds the lease, unsigned; 0 means the default, and a long one is cut short
   */
  public ItemResult lock(Key key, long seconds) {
    long lease = seconds < 0 ? LONGEST_LEASE_SECONDS : Math.min(seconds, LONGEST_LEASE_SECONDS);
    return unlessLocked(
        () -> {
          LockedEntry<Key, Item> locked =
              cache.getAndLock(key, Duration.ofSeconds(lease == 0 ? DEFAULT_LEASE_SECONDS : lease));
          return locked == null
              ? ItemResult.of(NOT_FOUND)
              : new ItemResult(DONE, locked.handle().fencingToken(), locked.value(), null);
        });
  }

  /** Ends the lock that has this token. */
  public ItemResult unlock(Key key, long token) {
    return asHolder(
        key,
        () -> {
          cache.unlock(key, new LockHandle(token));
          return ItemResult.of(DONE);
        });
  }

  private ItemResult update(
      Key key,
      OptionalLong cas,
      @Nullable Duration lifetime,
      Function<Versioned<Item>, ItemResult> change) {
    while (true) {
      Versioned<Item> old = cache.getVersioned(key);
      if (old == null || old.version() == 0) {
        // Version 0 is a loaded value that a lock on the absent key kept out of the cache.
        return ItemResult.of(old == null ? NOT_FOUND : LOCKED);
      } else if (cas.orElse(old.version()) < old.version()) {
        return ItemResult.of(EXISTS); // It cannot be a lock's token, which is higher.
      }
      ItemResult proposed = change.apply(old);
      Item item = proposed.item();
      if (item == null) {
        return proposed;
      }
      ItemResult result =
          cas.isPresent()
              ? cas(key, item, lifetime, cas.getAsLong())
              : replaceVersion(key, item, lifetime, old.version());
      if (result.isDone()) {
        return new ItemResult(DONE, result.version(), item, old.expiresAt());
      } else if (result.status() != NOT_STORED) {
        return result;
      }
    }
  }

  private ItemResult replaceVersion(Key key, Item item, @Nullable Duration lifetime, long version) {
    return unlessLocked(
        () -> storedIf(key, viewFor(item, lifetime).replaceIfVersion(key, version, item), item));
  }

  private LockingCache<Key, Item> viewFor(Item item, @Nullable Duration lifetime) {
    admission.accept(item);
    if (lifetime == null) {
      return keepingLifetime;
    }
    return lifetime.equals(ItemLifetimes.FOREVER) ? forever : cache.withTimeToLive(lifetime);
  }

  private ItemResult asHolder(Key key, Supplier<ItemResult> action) {
    try {
      return action.get();
    } catch (LockLostException e) {
      return ItemResult.of(cache.containsKey(key) ? EXISTS : NOT_FOUND);
    }
  }

  private static ItemResult unlessLocked(Supplier<ItemResult> action) {
    try {
      return action.get();
    } catch (EntryLockedException e) {
      return ItemResult.of(LOCKED);
    }
  }

  private static ItemResult proposal(Item item) {
    return ItemResult.stored(0, item);
  }

  private ItemResult storedIf(Key key, OptionalLong version, Item item) {
    return version.isPresent() ? stored(key, version.getAsLong(), item) : ItemResult.of(NOT_STORED);
  }

  private ItemResult stored(Key key, long version, Item item) {
    history.record(key, version, /* fetched= */ false);
    return ItemResult.stored(version, item);
  }
}
