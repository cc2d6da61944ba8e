/** Counters, and the MBeans that show them. Depends on the API and the store interface. */
@NullMarked
package dev.latchkey.internal.management;

import org.jspecify.annotations.NullMarked;
