/**
 * Keeps a namespace's caches within the memory of its servers, and tidies those that nobody has
 * open. Depends on {@code script} and {@code client}.
 */
@NullMarked
package dev.latchkey.internal.redis.memory;

import org.jspecify.annotations.NullMarked;
