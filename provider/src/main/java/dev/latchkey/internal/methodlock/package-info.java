/**
 * The rules of {@link dev.latchkey.locking.CacheLock}, which the frameworks' modules only glue in.
 * Start at {@link dev.latchkey.internal.methodlock.MethodLock}. Depends on the public API and on
 * {@code cache} and {@code concurrent}.
 *
 * <p>A lock has <b>shares</b>: one for the call that took it, one for each nested call on its key,
 * and one for a transaction that such a call ran in. It is kept alive until the last is released.
 */
@NullMarked
package dev.latchkey.internal.methodlock;

import org.jspecify.annotations.NullMarked;
