package dev.latchkey.store;

/**
 * An entry at one moment.
 *
 * @param value its value
 * @param version its version
 * @param deadline when it expires, in nanoseconds since the epoch, or {@link Expiry#NEVER}
 * @param <V> the type of the value
 */
public record StoredEntry<V>(Packed<V> value, long version, long deadline) {}
