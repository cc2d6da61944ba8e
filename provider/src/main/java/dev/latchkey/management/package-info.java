/** Counters, and the MBeans that show them. Depends on the store interface. */
@NullMarked
package dev.latchkey.management;

import org.jspecify.annotations.NullMarked;
