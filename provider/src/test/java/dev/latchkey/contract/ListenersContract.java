package dev.latchkey.contract;

import static dev.latchkey.locking.Change.Type.CREATED;
import static dev.latchkey.locking.Change.Type.EXPIRED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;

import dev.latchkey.locking.Change;
import dev.latchkey.locking.LockingCache;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryListenerException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Listeners hear every change of a key, in order, whatever they do meanwhile. */
abstract class ListenersContract extends Topic {
  @ParameterizedTest
  @CsvSource({"BY_VALUE, true", "BY_VALUE, false", "WRITER, true", "WRITER, false"})
  void eachKeysEventsFormOneChainUnderRacingWriters(Route route, boolean synchronous) {
    var cache = cache(route);
    List<Change<String, String>> heard = Collections.synchronizedList(new ArrayList<>());
    Ear<String, String> recorder = Ear.into(heard);
    listen(
        cache,
        synchronous,
        event -> {
          giveWay();
          recorder.hear(event);
        });

    Call.race(
        4,
        thread -> {
          Random random = new Random(thread);
          for (int i = 0; i < 100; i++) {
            String key = "k" + random.nextInt(2);
            String value = thread + "/" + i;
            switch (random.nextInt(4)) {
              case 0 -> cache.put(key, value);
              case 1 -> cache.remove(key);
              case 2 -> cache.putAll(Map.of("k0", value, "k1", value));
              default -> cache.invoke(key, editing(entry -> entry.setValue(value)));
            }
          }
        });
    cache.putAll(Map.of("k0", "last", "k1", "last"));

    eventually(
        "the last events arrive",
        () ->
            List.copyOf(heard).stream().filter(change -> "last".equals(change.value())).count()
                == 2);
    assertChained(heard);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aChangeIsReadableWhenItIsHeardAndARemovalCarriesTheOldValue(boolean synchronous) {
    var cache = cache();
    List<String> heard = new CopyOnWriteArrayList<>();
    listen(cache, synchronous, event -> heard.add(event.getValue() + " reads " + cache.get("k")));

    cache.put("k", "v");
    eventually("the creation is heard", () -> heard.size() == 1);
    cache.remove("k");
    eventually("the removal is heard", () -> heard.size() == 2);

    assertThat(heard).containsExactly("v reads v", "v reads null");
  }

  @Test
  void anExpiryIsHeardBeforeTheWriteThatFollowsIt() throws Exception {
    var cache = cache();
    var heard = heard(cache);
    cache.withTimeToLive(units(1)).put("k", "old");
    pass(2);

    cache.put("k", "new");

    assertThat(heard).extracting(Change::type).containsExactly(CREATED, EXPIRED, CREATED);
  }

  @ParameterizedTest
  @CsvSource({"BY_VALUE, true", "BY_VALUE, false", "WRITER, true", "WRITER, false"})
  void aListenerMayWriteToTheSameKeyAndOthersStillHearInOrder(Route route, boolean synchronous) {
    LockingCache<String, Integer> cache = cache(settings(route));
    listen(
        cache,
        synchronous,
        event -> {
          if (event.getValue() < 5) {
            cache.put("k", event.getValue() + 1);
          }
        });
    var heard = heard(cache);

    cache.invoke("k", editing(entry -> entry.setValue(0)));

    eventually("the count is heard", () -> heard.size() == 6);
    assertThat(heard).extracting(Change::value).containsExactly(0, 1, 2, 3, 4, 5);
  }

  @Test
  void listenersThatWriteToEachOthersKeysDoNotDeadlock() {
    var cache = cache();
    CyclicBarrier bothInside = new CyclicBarrier(2);
    listen(
        cache,
        true,
        event -> {
          if (event.getValue().equals("first")) {
            Call.start(bothInside::await).result();
            cache.put(event.getKey().equals("k0") ? "k1" : "k0", "second");
          }
        });
    var heard = heard(cache);

    Call.race(2, thread -> cache.put("k" + thread, "first"));

    eventually("all four are heard", () -> heard.size() == 4);
    assertChained(heard);
  }

  @Test
  void aThrowingSynchronousListenerFailsTheCallButStopsNothing() {
    var cache = cache();
    listen(
        cache,
        true,
        event -> {
          throw new IllegalStateException("broken");
        });
    var heard = heard(cache);

    assertThatThrownBy(() -> cache.putAll(Map.of("a", "1", "b", "1")))
        .isInstanceOf(CacheEntryListenerException.class)
        .hasRootCauseMessage("broken");
    assertThatThrownBy(() -> cache.put("a", "2")).isInstanceOf(CacheEntryListenerException.class);

    assertThat(contents(cache)).isEqualTo(Map.of("a", "2", "b", "1"));
    assertThat(heard).extracting(Change::value).containsExactly("1", "1", "2");
  }

  @Test
  void aThrowingAsynchronousListenerHearsLaterEvents() {
    var cache = cache();
    Ear<String, String> listener = mock();
    doThrow(new IllegalStateException("broken")).when(listener).onCreated(any());
    doThrow(new LinkageError("broken")).when(listener).onUpdated(any());
    listen(cache, false, listener);

    cache.put("k", "v");
    cache.put("k", "w");
    cache.remove("k");

    verify(listener, timeout(PATIENCE.toMillis())).onRemoved(any());
  }

  @Test
  void anInterruptThatAListenerLeavesDoesNotReachItsNextCall() {
    var cache = cache();
    Gate gate = gate();
    List<Boolean> flags = new CopyOnWriteArrayList<>();
    listen(
        cache,
        false,
        event -> {
          flags.add(Thread.currentThread().isInterrupted());
          gate.pass();
          Thread.currentThread().interrupt();
        });

    cache.putAll(Map.of("a", "v", "b", "v"));
    gate.open();

    eventually("both are heard", () -> flags.size() == 2);
    assertThat(flags).containsOnly(false);
  }

  @Test
  void aListenerCannotChangeTheCacheOrAnotherListenersEventThroughItsValues() {
    LockingCache<String, List<String>> cache = cache(settings());
    listen(cache, true, event -> event.getValue().clear());
    var heard = heard(cache);

    cache.put("k", new ArrayList<>(List.of("v")));

    assertThat(cache.get("k")).containsExactly("v");
    assertThat(heard.get(0).value()).containsExactly("v");
  }

  @Test
  void aListenerMayRemoveItselfOrCloseTheCache() {
    var cache = cache();
    AtomicInteger calls = new AtomicInteger();
    AtomicReference<CacheEntryListenerConfiguration<String, String>> once = new AtomicReference<>();
    once.set(
        listen(
            cache,
            true,
            event -> {
              calls.incrementAndGet();
              cache.deregisterCacheEntryListener(once.get());
            }));
    cache.putAll(Map.of("a", "v", "b", "v"));
    assertThat(calls).hasValue(1);

    listen(cache, false, event -> cache.close());
    cache.put("c", "v");
    eventually("the cache is closed", cache::isClosed);
  }
}
