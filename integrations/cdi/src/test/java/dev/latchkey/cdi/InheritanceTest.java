package dev.latchkey.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.enterprise.inject.se.SeContainer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class InheritanceTest {
  private static final AtomicInteger calls = new AtomicInteger();

  @AutoClose
  private static final SeContainer container =
      Containers.start(
          Whole.class,
          Heir.class,
          Users.class,
          Orders.class,
          Narrowed.class,
          Visible.class,
          Uncached.class,
          Implementer.class,
          Saver.class,
          Named.class,
          Exposed.class,
          Covariant.class);

  @CacheResult
  abstract static class WholeBase {
    int inherited() {
      return calls.incrementAndGet();
    }
  }

  static class Heir extends WholeBase {
    int own() {
      return calls.incrementAndGet();
    }
  }

  @CacheResult(cacheName = "whole")
  static class Whole {
    int get(String key) {
      return calls.incrementAndGet();
    }

    @CacheRemove(cacheName = "whole")
    int remove(String key) {
      return calls.incrementAndGet();
    }

    @CacheResult(cacheName = "own")
    int own(String key) {
      return calls.incrementAndGet();
    }

    void command(String key) {
      calls.incrementAndGet();
    }

    static int helper() {
      return 0;
    }
  }

  @CachePut(cacheName = "saved")
  static class Saver {
    void save(String key, @CacheValue String value) {}

    void other(String key) {}
  }

  abstract static class Repository<K> {
    @CacheResult
    public Object find(K key) {
      return calls.incrementAndGet();
    }
  }

  static class Users extends Repository<String> {}

  static class Orders extends Repository<String> {}

  @CacheDefaults(cacheName = "named")
  static class Named extends Repository<String> {}

  /** The compiler bridges a public class to the public methods of a superclass that is not. */
  public static class Visible extends Repository<Long> {}

  static class Hidden {
    @CacheResult
    public Object find(String key) {
      return calls.incrementAndGet();
    }
  }

  public static class Exposed extends Hidden {}

  static class Covariant extends Repository<Object> implements Supplier<Integer> {
    @Override
    @CacheResult
    public Integer get() {
      return calls.incrementAndGet();
    }
  }

  static class Narrowed extends Repository<String> implements Function<String, Integer> {
    @Override
    @CacheResult(cacheName = "narrowed")
    public Integer find(String key) {
      return calls.incrementAndGet();
    }

    @Override
    @CacheResult
    public Integer apply(String key) {
      return calls.incrementAndGet();
    }

    @CacheResult(cacheName = "overload")
    public Integer apply(Long key) {
      return calls.incrementAndGet();
    }
  }

  static class Uncached extends Repository<String> {
    @Override
    public Integer find(String key) {
      return calls.incrementAndGet();
    }
  }

  interface WithDefault {
    @CacheResult
    default int byDefault(String name, int[] numbers) {
      return calls.incrementAndGet();
    }
  }

  interface Finder {
    Object find(String key);
  }

  static class Implementer extends Repository<String> implements WithDefault, Finder {}

  @Test
  void aMethodAnnotationReplacesAClassAnnotation() {
    Whole whole = bean(Whole.class);
    int first = whole.get("a");
    assertThat(whole.get("a")).isEqualTo(first);
    assertThat(whole.own("a")).isNotEqualTo(first).isEqualTo(whole.own("a"));

    assertThat(whole.remove("a")).isNotEqualTo(first).isNotEqualTo(whole.remove("a"));
    assertThat(Containers.cache(container, "whole").get(ParameterKey.of("a"))).isNull();
  }

  @Test
  void aClassAnnotationPassesOverMethodsThatItDoesNotFit() {
    int before = bean(Whole.class).get("b");
    bean(Whole.class).command("b");
    assertThat(calls).hasValue(before + 1);

    bean(Saver.class).save("a", "value");
    bean(Saver.class).other("b");
    assertThat(Containers.cache(container, "saved")).hasSize(1);
  }

  @Test
  void aClassAnnotationStaysWithTheMethodsThatItDeclares() {
    Heir heir = bean(Heir.class);
    assertThat(heir.inherited()).isEqualTo(heir.inherited());
    assertThat(heir.own()).isNotEqualTo(heir.own());
  }

  @Test
  void twoHeirsOfOneMethodDoNotShareResults() {
    Object user = bean(Users.class).find("1");

    assertThat(bean(Orders.class).find("1")).isNotEqualTo(user);
    assertThat(bean(Users.class).find("1")).isEqualTo(user);
    assertThat(names()).contains("dev.latchkey.cdi.InheritanceTest$Users.find(java.lang.Object)");
  }

  @Test
  void anHeirsDefaultsApplyToWhatItInherits() {
    assertThat(bean(Named.class).find("1"))
        .isEqualTo(Containers.cache(container, "named").get(ParameterKey.of("1")));
  }

  @Test
  void aCallThroughABridgeIsCachedOnce() {
    Narrowed narrowed = bean(Narrowed.class);
    Repository<String> repository = narrowed;
    Function<String, Integer> function = narrowed;

    assertThat(repository.find("a")).isEqualTo(narrowed.find("a"));
    Supplier<Integer> supplier = bean(Covariant.class);
    assertThat(supplier.get()).isEqualTo(bean(Covariant.class).get());
    assertThat(function.apply("a")).isEqualTo(narrowed.apply("a"));
    assertThat(names())
        .filteredOn(name -> name.contains("arrowed"))
        .containsOnly("narrowed", Narrowed.class.getName() + ".apply(java.lang.String)");
  }

  @Test
  void anInheritedMethodIsCachedThroughItsVisibilityBridge() {
    assertThat(bean(Visible.class).find(1L)).isEqualTo(bean(Visible.class).find(1L));
    assertThat(bean(Exposed.class).find("a")).isEqualTo(bean(Exposed.class).find("a"));
  }

  @Test
  void anInheritedMethodIsCachedThroughAnInterface() {
    Finder finder = bean(Implementer.class);
    assertThat(finder.find("a")).isEqualTo(finder.find("a"));
  }

  @Test
  void anOverrideInheritsNothing() {
    Repository<String> uncached = bean(Uncached.class);
    assertThat(uncached.find("a")).isNotEqualTo(uncached.find("a"));
  }

  @Test
  void aDefaultMethodIsCached() {
    Implementer bean = bean(Implementer.class);
    assertThat(bean.byDefault("a", new int[1])).isEqualTo(bean.byDefault("a", new int[1]));
    assertThat(names()).contains(Implementer.class.getName() + ".byDefault(java.lang.String,[I)");
  }

  private static <T> T bean(Class<T> type) {
    return container.select(type).get();
  }

  private static Iterable<String> names() {
    return Containers.manager(container).getCacheNames();
  }
}
