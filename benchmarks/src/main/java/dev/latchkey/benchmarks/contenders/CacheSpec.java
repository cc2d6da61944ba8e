package dev.latchkey.benchmarks.contenders;

import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;

/**
 * The cache that a workload asks of every contender.
 *
 * @param lifetime how long entries live, if one of the options says that they expire
 */
public record CacheSpec(long maximumSize, Set<Option> options, Duration lifetime) {
  /** What a cache may do besides holding references to a bounded number of entries. */
  public enum Option {
    BY_VALUE,
    STATISTICS,
    EXPIRE_AFTER_WRITE,
    EXPIRE_AFTER_ACCESS,
    /** A policy written by the user, which gives every write the lifetime. */
    CUSTOM_EXPIRY,
    /** Loads each missing key as its own value. */
    READ_THROUGH,
    /** Latchkey refreshes an entry after half of its lifetime. */
    REFRESH,
    /** Will be given a synchronous listener once it is open. */
    SYNCHRONOUS_LISTENER,
    /** Will be given an asynchronous one. */
    ASYNCHRONOUS_LISTENER,
    /** Latchkey has no limit of its own, but a manager whose budget holds about as many entries. */
    MEMORY_BUDGET,
    /** Never holds more than its bound, so that hit rates are compared at equal sizes. */
    STRICT_BOUND,
    /** Nothing but {@code new MutableConfiguration()}, which stores by value and sets no bound. */
    JCACHE_DEFAULTS
  }

  /** Returns a spec whose entries, if they expire, live for an hour. */
  public static CacheSpec of(long maximumSize, Option... options) {
    var set = EnumSet.noneOf(Option.class);
    set.addAll(Set.of(options));
    return new CacheSpec(maximumSize, set, Duration.ofHours(1));
  }

  public CacheSpec withLifetime(Duration lifetime) {
    return new CacheSpec(maximumSize, options, lifetime);
  }

  public boolean has(Option option) {
    return options.contains(option);
  }
}
