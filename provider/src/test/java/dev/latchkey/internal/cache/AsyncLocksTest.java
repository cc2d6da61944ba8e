package dev.latchkey.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class AsyncLocksTest {
  private static final Duration LONG = Duration.ofHours(1);

  private final List<String> served = new CopyOnWriteArrayList<>();

  @Test
  void aCallerThatGivesUpLetsNobodyPassThoseAheadOfIt() throws Exception {
    try (var manager = Fixtures.manager()) {
      var cache = LockingCache.of(manager.createCache("c", new LatchkeyConfiguration<>()));
      var locks = new AsyncLocks<>(cache);
      var held = cache.tryLock("k", LONG);
      var first = serve("first", locks.lock("k", LONG, LONG));
      var second = serve("second", locks.lock("k", LONG, LONG));
      var impatient = locks.lock("k", LONG, Duration.ofMillis(20));
      var third = serve("third", locks.lock("k", LONG, LONG));
      assertThatThrownBy(impatient::join).hasCauseInstanceOf(EntryLockedException.class);
      var fourth = serve("fourth", locks.lock("k", LONG, LONG));
      Thread.sleep(50); // Time enough to jump the queue.

      held.close();

      assertThat(CompletableFuture.allOf(first, second, third, fourth))
          .succeedsWithin(Duration.ofSeconds(30));
      assertThat(served).containsExactly("first", "second", "third", "fourth");
    }
  }

  private CompletableFuture<Void> serve(
      String name, CompletableFuture<LockedEntry<Object, Object>> lock) {
    return lock.thenAccept(
        entry -> {
          served.add(name);
          entry.close();
        });
  }
}
