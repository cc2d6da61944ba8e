/**
 * What Latchkey adds to JCache: entry versions, leased locks, per-entry lifetimes and a change
 * feed. Start at {@link dev.latchkey.locking.LockingCache}. Depends on the JCache API alone.
 */
@NullMarked
package dev.latchkey.locking;

import org.jspecify.annotations.NullMarked;
