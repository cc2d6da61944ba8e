package dev.latchkey;

/**
 * A lock in the types that JMX has.
 *
 * @param key the key as text if the cache has {@code jmx-show-keys}, and otherwise stars
 * @param fencingToken what {@link LatchkeyCacheMXBean#breakLock} takes
 * @param owner the instance and thread that took it
 * @param since when it was granted, in ISO 8601
 * @param remainingLeaseMillis how long it has left, unless it is renewed
 */
public record LockSummary(
    String key, long fencingToken, String owner, String since, long remainingLeaseMillis) {}
