package dev.latchkey.locking;

import java.time.Duration;
import java.time.Instant;

/**
 * A lock as an operator sees it. It never has the entry's value.
 *
 * @param key the locked key
 * @param fencingToken the token of its handle, which {@link LockingCache#breakLock} takes
 * @param owner {@code latchkey.instance-name}, a slash, and the name of the thread that took it
 * @param since when it was granted, by the store's clock
 * @param remainingLease how long it has left, unless it is renewed
 * @param <K> the type of the key
 */
public record LockInfo<K>(
    K key, long fencingToken, String owner, Instant since, Duration remainingLease) {}
