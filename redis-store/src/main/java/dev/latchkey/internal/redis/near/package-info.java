/**
 * This JVM's sessions for a cache that it keeps near. The writer's side, which every JVM has, is
 * {@code script.NearGate}.
 *
 * <p>Depends on {@code script} and {@code client}.
 */
@NullMarked
package dev.latchkey.internal.redis.near;

import org.jspecify.annotations.NullMarked;
