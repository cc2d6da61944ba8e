/**
 * What makes a cache safe as a region of Hibernate's second-level cache. It is in the provider's
 * jar since Hibernate needs nothing else, and no other package knows of it. Depends on {@code
 * cache}, {@code manager}, {@code concurrent} and the store interface.
 *
 * <p>Hibernate is optional. {@code HibernateSupport} and {@code GuardedRegion} load without it, and
 * must not reach the classes that link to it, which only Hibernate loads, starting from {@code
 * RegionFactoryContributor}. Those are compiled against Hibernate 6.6 and also run on 7.
 */
@NullMarked
package dev.latchkey.internal.hibernate;

import org.jspecify.annotations.NullMarked;
