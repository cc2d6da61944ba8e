package dev.latchkey.examples;

import static java.util.Objects.requireNonNull;

import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/** Moves money under locks. Give it a cache that is not evictable, or a balance can vanish. */
final class Bank {
  private static final Duration LEASE = Duration.ofSeconds(15);
  private static final Duration MAX_WAIT = Duration.ofMinutes(1);

  private final LockingCache<String, Long> accounts;

  Bank(LockingCache<String, Long> accounts) {
    this.accounts = accounts;
  }

  /** Moves the amount between two different accounts. */
  void transfer(String from, String to, long amount) throws InterruptedException {
    try (var locked = accounts.lockAll(Set.of(from, to), LEASE, MAX_WAIT)) {
      long source = balance(locked.get(from));
      long target = balance(locked.get(to));
      locked.putAllAndUnlock(Map.of(from, source - amount, to, target + amount));
    }
  }

  /** Adds 1 that many times, and returns how often it had to wait for the account's lock. */
  int depositOneByOne(String account, int times) throws InterruptedException {
    int waits = 0;
    for (int i = 0; i < times; i++) {
      LockedEntry<String, Long> free = accounts.tryLock(account, LEASE);
      waits += free == null ? 1 : 0;
      try (var locked = free != null ? free : accounts.lock(account, LEASE, MAX_WAIT)) {
        accounts.putAndUnlock(account, balance(locked) + 1, locked.handle());
      }
    }
    return waits;
  }

  private static long balance(LockedEntry<String, Long> account) {
    return requireNonNull(account.value(), account.key());
  }
}
