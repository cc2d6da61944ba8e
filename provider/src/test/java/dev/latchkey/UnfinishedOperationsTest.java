package dev.latchkey;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import dev.latchkey.internal.concurrent.ManagerThreads;
import dev.latchkey.internal.event.ChangeEvent;
import dev.latchkey.internal.event.EventDispatcher;
import dev.latchkey.locking.Change;
import dev.latchkey.store.CacheErrors;
import dev.latchkey.store.StoredChange;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.LongStream;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Operations whose scope is never closed, as when the JVM has no memory to deoptimize a frame and
 * skips its {@code finally}. This is outside the event package so that its frames are user code.
 */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class UnfinishedOperationsTest {
  private record Heard(long version, Thread thread) {}

  private final Cache<String, String> source = mock();
  private final BlockingQueue<Heard> heard = new LinkedBlockingQueue<>();
  @AutoClose private final ManagerThreads threads = new ManagerThreads(getClass().getClassLoader());
  private EventDispatcher<String, String> events = dispatcher(SECONDS.toNanos(30));

  @Test
  void theEventOfAThreadThatHasEndedIsHeardBeforeTheKeysNext() throws InterruptedException {
    listen(/* synchronous= */ true, () -> {});
    Thread failed = new Thread(() -> leaveUnfinished(1));
    failed.start();
    failed.join();

    write(2);

    assertThat(heard).extracting(Heard::version).containsExactly(1L, 2L);
  }

  @Test
  void theEventOfAThreadThatIsIdleIsHeardWithNoOtherCall() throws InterruptedException {
    listen(/* synchronous= */ true, () -> {});

    leaveUnfinished(1);

    assertThat(heard.take().version()).isOne();
  }

  @Test
  void theThreadsNextWriteIsHeardInOrderAndOnThatThread() {
    listen(/* synchronous= */ true, () -> {});
    leaveUnfinished(1);

    write(2);

    assertThat(heard).extracting(Heard::version).containsExactly(1L, 2L);
    assertThat(heard).last().extracting(Heard::thread).isSameAs(Thread.currentThread());
  }

  @Test
  void anEventThatNoThreadWasStartedForIsHeard() throws InterruptedException {
    listen(/* synchronous= */ false, () -> {});

    leaveUnfinished(1);

    assertThat(heard.take().version()).isOne();
  }

  @Test
  void aThreadThatSeemsToHoldAKeyIsStillHeldBackByASlowListener() {
    events = dispatcher(/* busyTimeout= */ 1);
    var unused = events.begin(/* holdsKeys= */ true, /* endsLock= */ false);
    Semaphore closedGate = new Semaphore(0);
    listen(/* synchronous= */ false, closedGate::acquireUninterruptibly);
    try {
      assertThatThrownBy(() -> LongStream.range(0, 5000).forEach(this::write))
          .isInstanceOf(CacheException.class)
          .hasMessageContaining("a listener is still behind");
    } finally {
      closedGate.release(5000);
    }
  }

  /** The watchdog must not take a slow listener for one that an error has ended. */
  @Test
  void aSlowListenerKeepsItsLine() throws InterruptedException {
    Semaphore gate = new Semaphore(0);
    listen(/* synchronous= */ true, gate::acquireUninterruptibly);
    var first = CompletableFuture.runAsync(() -> write(1), threads);
    assertThat(heard.take().version()).isOne();
    var second = CompletableFuture.runAsync(() -> write(2), threads);

    assertThat(heard.poll(4 * ManagerThreads.WATCHDOG_NANOS, NANOSECONDS)).isNull();

    gate.release(2);
    CompletableFuture.allOf(first, second).join();
    assertThat(heard).extracting(Heard::version).containsExactly(2L);
  }

  private EventDispatcher<String, String> dispatcher(long busyTimeout) {
    return new EventDispatcher<>(
        new CacheErrors("cache"),
        busyTimeout,
        threads,
        stored ->
            new ChangeEvent<>(
                source, new Change<>(stored.type(), stored.key(), "v", null, stored.version())));
  }

  private void listen(boolean synchronous, Runnable afterHearing) {
    CacheEntryCreatedListener<String, String> listener =
        all -> {
          long version = all.iterator().next().unwrap(Change.class).version();
          heard.add(new Heard(version, Thread.currentThread()));
          afterHearing.run();
        };
    events.register(
        new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, synchronous));
  }

  private void leaveUnfinished(long version) {
    events.begin(/* holdsKeys= */ true, /* endsLock= */ false).queue(change(version));
  }

  private void write(long version) {
    try (var scope = events.begin(/* holdsKeys= */ false, /* endsLock= */ false)) {
      scope.changed(change(version));
    }
  }

  private static StoredChange<String, String> change(long version) {
    return new StoredChange<>(Change.Type.CREATED, "key", null, null, version);
  }
}
