package dev.latchkey.locking;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A value as it was at one version. Each entry of a cache's iterator unwraps to one.
 *
 * @param value the value
 * @param version positive; or 0, which matches nothing, for a loaded value that was not stored
 * @param expiresAt when the entry expires, or null for never
 * @param <V> the type of the value
 */
public record Versioned<V>(V value, long version, @Nullable Instant expiresAt) {}
