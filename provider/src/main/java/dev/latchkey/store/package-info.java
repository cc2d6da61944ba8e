/**
 * The interface between the JCache layer and the place where entries live. Applications do not need
 * it; a store implements {@link dev.latchkey.store.StoreProvider}.
 *
 * <p>Requests and answers are data, never functions, so that each can be one round trip to a
 * server. All spans of time are nanoseconds. Depends on the public API alone.
 */
@NullMarked
package dev.latchkey.store;

import org.jspecify.annotations.NullMarked;
