package dev.latchkey.internal.near;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.store.Store;
import dev.latchkey.store.StoreReads;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The behaviour is tested with the Redis store, in {@code NearReadsTest} and its neighbours. */
class NearStoreTest {
  /** A default that the decorator inherits would hide the shared store's own method. */
  @Test
  void theDecoratorsInheritOnlyTheDefaultsThatAreRightForThem() {
    assertThat(inherited(NearStore.class, Store.class))
        .containsExactlyInAnyOrder("nearSource", "estimatedSize");
    assertThat(inherited(NearReads.class, StoreReads.class))
        .containsExactlyInAnyOrder("prefetch", "getter", "cursor");
  }

  private static Stream<String> inherited(Class<?> decorator, Class<?> from) {
    return Stream.of(decorator.getMethods())
        .filter(method -> method.getDeclaringClass() == from)
        .map(Method::getName);
  }
}
