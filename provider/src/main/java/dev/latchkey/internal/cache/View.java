package dev.latchkey.internal.cache;

import dev.latchkey.store.Expiry;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a cache, or a view of it, gives the entries that it writes or loads. {@link
 * CacheWrites#putting} applies it.
 *
 * @param tags gives the tags for a value, or is null if an entry keeps those that it has
 */
record View<V>(Expiry expiry, @Nullable Function<? super V, Set<String>> tags) {
  View<V> expiring(Expiry other) {
    return new View<>(other, tags);
  }

  View<V> tagging(Function<? super V, Set<String>> other) {
    return new View<>(expiry, other);
  }
}
