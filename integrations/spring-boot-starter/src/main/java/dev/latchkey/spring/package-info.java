/**
 * The Spring Boot starter. It uses only Latchkey's public API, and only those classes of Spring
 * Boot that versions 3.5 and 4 have in the same package.
 */
@NullMarked
package dev.latchkey.spring;

import org.jspecify.annotations.NullMarked;
