/**
 * The Spring Boot starter. It uses Latchkey's public API, and for annotated methods {@code
 * MethodCache}, {@code CacheTransaction}, {@code NamespaceTags} and the package {@code methodlock}.
 * Of Spring Boot it uses only those classes that versions 3.5 and 4 have in the same package.
 */
@NullMarked
package dev.latchkey.spring;

import org.jspecify.annotations.NullMarked;
