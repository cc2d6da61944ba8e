package dev.latchkey.cdi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.latchkey.locking.LockingCache;
import jakarta.enterprise.inject.se.SeContainer;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import javax.cache.CacheException;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheResult;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CacheResultTest {
  @AutoClose private static final SeContainer container = Containers.start(Service.class);
  private final Service service = container.select(Service.class).get();

  record Order(String id, List<String> lines) {}

  static class Uncopyable extends RuntimeException {
    private static final long serialVersionUID = 1;
    final Thread thread = Thread.currentThread();
  }

  @CacheDefaults(cacheName = "results")
  static class Service {
    int calls;
    Callable<Object> body = () -> calls;

    @CacheResult(exceptionCacheName = "failures")
    Object get(Object key) throws Exception {
      calls++;
      return body.call();
    }

    @CacheResult(skipGet = true, exceptionCacheName = "failures")
    Object refresh(Object key) throws Exception {
      calls++;
      return body.call();
    }

    @CacheResult
    Object forgetful(Object key) throws Exception {
      calls++;
      return body.call();
    }

    @CacheResult(
        exceptionCacheName = "failures",
        cachedExceptions = {IOException.class, AssertionError.class},
        nonCachedExceptions = FileNotFoundException.class)
    Object filtered(Object key) throws Exception {
      calls++;
      return body.call();
    }

    @CacheResult(exceptionCacheName = "failures", nonCachedExceptions = IOException.class)
    Object allButIo(Object key) throws Exception {
      calls++;
      return body.call();
    }

    @CacheResult(exceptionCacheName = "failures")
    int unchecked(Object key) {
      return ++calls;
    }

    @CacheResult
    int marked(@CacheKey String a, Thread ignored, @CacheKey int b) {
      return ++calls;
    }

    @CacheResult
    int spoil(List<String> list, BitSet[] sets) {
      list.clear();
      sets[0].set(1);
      sets[0] = null;
      return ++calls;
    }

    @CacheResult(cacheName = "references")
    int byReference(Object identity, List<String> list) {
      list.clear();
      return ++calls;
    }

    @CacheResult(cacheName = "threads")
    int square(int n) {
      return n * n;
    }
  }

  interface Call {
    Object with(Object key) throws Exception;
  }

  @BeforeEach
  void clear() {
    Containers.cache(container, "results").clear();
    Containers.cache(container, "failures").clear();
  }

  @Test
  void aHitIsACopyOfTheFirstResult() throws Exception {
    service.body = () -> new Order("a", new ArrayList<>(List.of("tea")));
    ((Order) service.get("a")).lines().clear();

    assertThat(service.get("a")).isEqualTo(new Order("a", List.of("tea")));
    assertThat(service.calls).isEqualTo(1);
  }

  @Test
  void nullIsAKeyButNotAResult() throws Exception {
    assertThat(service.get(null)).isEqualTo(1).isEqualTo(service.get(null));

    service.body = () -> null;
    assertThat(service.get("a")).isNull();
    assertThat(service.get("a")).isNull();
    assertThat(service.calls).isEqualTo(3);
  }

  @Test
  void arraysAreComparedByTheirContents() throws Exception {
    assertThat(service.get(new int[][] {{1}, null})).isEqualTo(1);
    assertThat(service.get(new int[][] {{1}, null})).isEqualTo(1);
    assertThat(service.get(new int[][] {{2}, null})).isEqualTo(2);
  }

  @Test
  void onlyMarkedParametersMakeTheKey() {
    assertThat(service.marked("a", new Thread(), 1)).isEqualTo(service.marked("a", null, 1));
    assertThat(Containers.cache(container, "results").get(ParameterKey.of("a", 1))).isEqualTo(1);
    assertThat(service.marked("a", null, 2)).isEqualTo(2);
  }

  @Test
  void theMethodCannotChangeItsKey() {
    for (int i = 0; i < 2; i++) {
      assertThat(service.spoil(new ArrayList<>(List.of("a")), new BitSet[] {new BitSet()}))
          .isEqualTo(1);
    }
    assertThat(service.spoil(new ArrayList<>(), new BitSet[] {new BitSet()})).isEqualTo(2);
  }

  @Test
  void aCacheOfReferencesTakesArgumentsWithoutEquals() {
    Containers.manager(container)
        .createCache("references", new MutableConfiguration<>().setStoreByValue(false));
    for (Object identity : List.of(new Object(), List.of(new Thread()))) {
      assertThat(service.byReference(identity, new ArrayList<>(List.of("a"))))
          .isEqualTo(service.byReference(identity, new ArrayList<>(List.of("a"))));
    }
  }

  @Test
  void skipGetAlwaysRunsAndStillStores() throws Exception {
    service.get("a");

    assertThat(service.refresh("a")).isEqualTo(2);
    assertThat(service.get("a")).isEqualTo(2);
  }

  @Test
  void skipGetIgnoresCachedExceptionsAndStillStoresThem() {
    assertThat(callsAfterTwo(service::refresh, new IOException())).isEqualTo(2);
    assertThat(Containers.cache(container, "failures")).hasSize(1);
  }

  @Test
  void aCachedExceptionIsRethrownAsACopy() {
    var original = new IOException("down", new IllegalStateException("cause"));
    service.body = throwing(original);

    assertThatThrownBy(() -> service.get("a")).isSameAs(original);
    Throwable again = catchThrowable(() -> service.get("a"));

    assertThat(again).isNotSameAs(original).isExactlyInstanceOf(IOException.class);
    assertThat(again).hasMessage("down").hasRootCauseMessage("cause");
    assertThat(again.getStackTrace()).isEqualTo(original.getStackTrace());
    assertThat(service.calls).isEqualTo(1);
  }

  @Test
  void theListsDecideWhichExceptionsAreCached() {
    assertThat(callsAfterTwo(service::forgetful, new IOException())).isEqualTo(2);
    assertThat(callsAfterTwo(service::get, new IllegalStateException())).isEqualTo(1);
    assertThat(callsAfterTwo(service::filtered, new EOFException())).isEqualTo(1);
    assertThat(callsAfterTwo(service::filtered, new FileNotFoundException())).isEqualTo(2);
    assertThat(callsAfterTwo(service::filtered, new IllegalStateException())).isEqualTo(2);
    assertThat(callsAfterTwo(service::allButIo, new FileNotFoundException())).isEqualTo(2);
    assertThat(callsAfterTwo(service::allButIo, new IllegalStateException())).isEqualTo(1);
  }

  @Test
  void anErrorIsCachedOnlyIfListed() {
    assertThat(callsAfterTwo(service::get, new StackOverflowError())).isEqualTo(2);
    assertThat(callsAfterTwo(service::filtered, new AssertionError())).isEqualTo(1);
  }

  @Test
  void anExceptionThatCannotBeCopiedStillReachesTheCaller() {
    var original = new Uncopyable();
    service.body = throwing(original);

    assertThatThrownBy(() -> service.get("a")).isSameAs(original);
    assertThat(original.getSuppressed()).singleElement().isInstanceOf(CacheException.class);
  }

  @Test
  void aMethodNeverThrowsACheckedExceptionThatItDoesNotDeclare() {
    service.body = throwing(new IOException());
    assertThatThrownBy(() -> service.get("a")).isInstanceOf(IOException.class);

    assertThat(service.unchecked("a")).isEqualTo(2);
  }

  @Test
  void aLockedKeyIsAnsweredWithoutBeingStored() throws Exception {
    var cache = LockingCache.of(Containers.cache(container, "results"));
    try (var locked = cache.lock(ParameterKey.of("a"), Duration.ofMinutes(5), Duration.ZERO)) {
      assertThat(service.get("a")).isEqualTo(1);
      assertThat(cache.get(locked.key())).isNull();
    }
  }

  @Test
  void aCacheDestroyedDuringACallOrClosedIsCreatedAgain() throws Exception {
    service.body =
        () -> {
          Containers.manager(container).destroyCache("results");
          return "answer";
        };
    assertThat(service.get("a")).isEqualTo("answer");

    service.body = () -> service.calls;
    assertThat(service.get("a")).isEqualTo(2).isEqualTo(service.get("a"));
    Containers.manager(container).getCache("results").close();
    assertThat(service.get("a")).isEqualTo(3).isEqualTo(service.get("a"));
  }

  @Test
  void threadsThatRaceToCreateACacheShareOne() throws Exception {
    int threads = 8;
    var barrier = new CyclicBarrier(threads);
    List<Callable<Integer>> calls =
        IntStream.range(0, threads)
            .<Callable<Integer>>mapToObj(n -> () -> service.square(barrier.await()))
            .toList();
    var pool = Executors.newFixedThreadPool(threads);
    try {
      for (int round = 0; round < 30; round++) {
        for (Future<Integer> call : pool.invokeAll(calls)) {
          call.get();
        }
        assertThat(Containers.manager(container).getCache("threads")).hasSize(threads);
        Containers.manager(container).destroyCache("threads");
      }
    } finally {
      pool.shutdownNow();
    }
  }

  private int callsAfterTwo(Call call, Throwable thrown) {
    clear();
    service.calls = 0;
    service.body = throwing(thrown);
    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> call.with("a")).hasSameClassAs(thrown);
    }
    return service.calls;
  }

  private static Callable<Object> throwing(Throwable thrown) {
    return () -> {
      if (thrown instanceof Error error) {
        throw error;
      }
      throw (Exception) thrown;
    };
  }
}
