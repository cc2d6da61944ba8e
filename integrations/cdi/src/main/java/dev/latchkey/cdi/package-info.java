/**
 * The JCache annotations and injectable caches for Jakarta CDI.
 *
 * <p>{@link dev.latchkey.cdi.LatchkeyExtension}, or on Quarkus {@link
 * dev.latchkey.cdi.LatchkeyQuarkusExtension}, reads and checks the beans; one interceptor then runs
 * each method's operation. It depends on the provider's public API, on its {@code MethodCache} for
 * all rules about outdated results and transactions, on its {@code methodlock} for those of locks,
 * and on its copier and class model to keep keys apart from a method's arguments. JTA, Mutiny and
 * Vert.x are optional, each behind classes of its own.
 */
@NullMarked
package dev.latchkey.cdi;

import org.jspecify.annotations.NullMarked;
