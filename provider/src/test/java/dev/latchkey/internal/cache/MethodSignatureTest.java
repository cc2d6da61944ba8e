package dev.latchkey.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Type;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class MethodSignatureTest {
  interface Finder<I, T, U> {
    Map<String, ? extends T[]> find(I id);

    <S extends T, C extends Comparable<C>> S save(S entity, C order);

    U unrelated();
  }

  abstract static class Base<E> implements Finder<UUID, List<E>, Locale> {}

  abstract static class Links extends Base<URI> {}

  @Test
  void theVariablesOfAnInheritedMethodStandForTheBeansTypeArguments() throws Exception {
    var method = Finder.class.getMethod("find", Object.class);

    List<Type> types = new MethodSignature(method, Links.class).types();

    assertThat(types).contains(UUID.class, URI.class).doesNotContain(Locale.class);
  }

  @Test
  void aMethodsOwnVariablesStandForTheirBounds() throws Exception {
    var method = Finder.class.getMethod("save", Object.class, Comparable.class);

    List<Type> types = new MethodSignature(method, Links.class).types();

    assertThat(types).contains(URI.class).doesNotContain(UUID.class);
  }
}
