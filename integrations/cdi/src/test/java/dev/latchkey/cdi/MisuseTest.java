package dev.latchkey.cdi;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.locking.LockingCache;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.inject.Inject;
import javax.cache.Cache;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CacheKeyInvocationContext;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;
import javax.cache.annotation.GeneratedCacheKey;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"UnusedMethod", "UnusedVariable"})
class MisuseTest {
  abstract static class Abstract implements CacheKeyGenerator {}

  static class Needy implements CacheKeyGenerator {
    @Inject
    Needy(Runnable missing) {}

    @Override
    public GeneratedCacheKey generateCacheKey(CacheKeyInvocationContext<?> call) {
      return ParameterKey.of();
    }
  }

  interface Api {
    @CacheResult
    int onInterface();
  }

  static class Implementation implements Api {
    @Override
    public int onInterface() {
      return 0;
    }
  }

  static final class Sealed {
    @CacheRemoveAll
    void inFinalClass() {}
  }

  @CachePut
  static class NothingFits {
    void save(String value) {}
  }

  abstract static class Base {
    @CacheResult
    int inherited() {
      return 0;
    }

    @CacheRemoveAll(cacheName = "dev.latchkey.cdi.MisuseTest$Base.inherited()")
    void clear() {}
  }

  static class Broken extends Base {
    @Inject
    @NamedCache("typed")
    Cache<String, Long> longs;

    @Inject
    @NamedCache("typed")
    LockingCache<String, String> strings;

    @Inject
    @NamedCache("")
    Cache<String, String> nameless;

    @CacheResult
    void noResult() {}

    @CachePut
    void noValue(String key) {}

    @CachePut
    void twoValues(@CacheValue String a, @CacheValue String b) {}

    @CachePut
    void keyAndValue(@CacheKey @CacheValue String both) {}

    @CacheRemove
    void strayValue(@CacheValue String value) {}

    @CacheRemove
    @CacheRemoveAll
    void twoAnnotations() {}

    @CacheRemove
    private void hidden() {}

    @CacheRemove
    static void shared() {}

    @CacheRemove
    final void fixed() {}

    @CacheRemove(cacheKeyGenerator = Abstract.class)
    void abstractGenerator() {}

    @CacheRemove(cacheKeyGenerator = Needy.class)
    void needyGenerator() {}

    @CacheRemove(cacheName = "typed")
    void wrongKeys(String key) {}

    @CacheResult(cacheName = "mixed", exceptionCacheName = "mixed")
    int oneCacheForBoth() {
      return 0;
    }
  }

  @Test
  void everyProblemIsReportedAtOnceWithItsMethod() {
    assertThatThrownBy(
            () ->
                Containers.start(
                    Broken.class, Implementation.class, Sealed.class, NothingFits.class))
        .isInstanceOf(DeploymentException.class)
        .hasMessageContainingAll(
            "Broken.noResult(): @CacheResult needs a result",
            "Broken.noValue(java.lang.String): @CachePut needs one @CacheValue parameter",
            "Broken.twoValues(java.lang.String,java.lang.String): @CachePut needs one",
            "Broken.keyAndValue(java.lang.String): a parameter cannot be both",
            "Broken.strayValue(java.lang.String): @CacheValue belongs only",
            "Broken.twoAnnotations(): it has 2 caching annotations",
            "Broken.hidden(): CDI cannot intercept a private method",
            "Broken.shared(): CDI cannot intercept a static method",
            "Broken.fixed(): CDI cannot intercept a final method",
            "Broken.abstractGenerator(): " + Abstract.class.getName() + " must be a bean",
            "Broken.needyGenerator(): " + Needy.class.getName() + " cannot be used",
            "Broken.wrongKeys(java.lang.String): its keys are ParameterKey",
            "Broken.oneCacheForBoth(): cache 'mixed' holds results",
            "Broken.inherited(): an inherited method's cache is named after the bean",
            "Broken.nameless: @NamedCache needs a name",
            "cache 'typed' is injected as <java.lang.String, ",
            "Sealed.inFinalClass(): CDI cannot intercept a method of a final class",
            "NothingFits: the class's caching annotation fits no method",
            "Api.onInterface(): the annotation of an abstract method is not inherited");
  }
}
