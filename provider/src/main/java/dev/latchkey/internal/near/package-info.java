/**
 * The near cache: copies of a shared store's entries in this JVM's heap. Start at {@code
 * NearStore}. Depends on the store interface, the heap store, copying and {@code concurrent}.
 */
@NullMarked
package dev.latchkey.internal.near;

import org.jspecify.annotations.NullMarked;
