package dev.latchkey.internal.catalogue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.internal.copy.Copier;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A copy calls a class's own constructor only where nobody could tell. */
class EmptyConstructorsTest {
  private static final AtomicInteger CONSTRUCTED = new AtomicInteger();

  static class Plain {
    String name;
  }

  static final class Heir extends Plain {
    private Heir() {}
  }

  static final class Initialized {
    int size = 1;
  }

  static final class Delegating {
    Delegating() {
      this(CONSTRUCTED);
    }

    Delegating(AtomicInteger count) {
      count.incrementAndGet();
    }
  }

  static class Counted {
    String name;

    Counted() {
      CONSTRUCTED.incrementAndGet();
    }
  }

  static final class HeirOfCounted extends Counted {}

  /** What a weaver might make of {@link Plain}. */
  static final class Woven {
    String name;

    Woven() {
      advice();
    }

    private static void advice() {
      Thread.onSpinWait();
    }
  }

  @Test
  void aConstructorThatOnlyCallsAnEmptyOneIsFound() throws Exception {
    assertThat(EmptyConstructors.of(Plain.class)).isEqualTo(Plain.class.getDeclaredConstructor());
    assertThat(EmptyConstructors.of(Heir.class)).isEqualTo(Heir.class.getDeclaredConstructor());
  }

  @Test
  void anyCodeInItOrInASuperclassRulesItOut() {
    assertThat(EmptyConstructors.of(Initialized.class)).isNull();
    assertThat(EmptyConstructors.of(Delegating.class)).isNull();
    assertThat(EmptyConstructors.of(HeirOfCounted.class)).isNull();
  }

  @Test
  void onlyTheFileOfTheLoadedClassIsProof() throws Exception {
    assertThat(EmptyConstructors.of(load(Plain.class, fileOf(Plain.class)))).isNotNull();
    assertThat(EmptyConstructors.of(load(Woven.class, fileOf(Plain.class)))).isNull();
    assertThat(EmptyConstructors.of(load(Plain.class, /* file= */ null))).isNull();
    assertThat(EmptyConstructors.of(load(Plain.class, InputStream.nullInputStream()))).isNull();
  }

  @Test
  void copiesRunNoConstructorThatHasCode() {
    var copier = new Copier("orders");
    var value = new HeirOfCounted();
    value.name = "a";
    int before = CONSTRUCTED.get();

    for (int i = 0; i < 40; i++) { // Later puts go through the template too.
      var copy = (HeirOfCounted) copier.copyOut(copier.copyIn(value).value());
      assertThat(copy).isNotSameAs(value).usingRecursiveComparison().isEqualTo(value);
    }

    assertThat(CONSTRUCTED).hasValue(before);
  }

  /** Defines the class anew, in a loader that gives out this file for it. */
  private static Class<?> load(Class<?> type, InputStream file) throws IOException {
    try (InputStream own = fileOf(type)) {
      byte[] bytes = own.readAllBytes();
      return new ClassLoader(type.getClassLoader()) {
        final Class<?> defined = defineClass(type.getName(), bytes, 0, bytes.length);

        @Override
        public InputStream getResourceAsStream(String name) {
          return file;
        }
      }.defined;
    }
  }

  private static InputStream fileOf(Class<?> type) {
    return type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class");
  }
}
