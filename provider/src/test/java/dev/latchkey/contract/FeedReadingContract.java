package dev.latchkey.contract;

import static dev.latchkey.locking.Change.Type.EVICTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;

import dev.latchkey.locking.Change;
import dev.latchkey.locking.ChangeFeed;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryRemovedListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Waiting for changes, and having them delivered. */
abstract class FeedReadingContract extends FeedTopic {
  @Test
  void aWaitingPollIsWokenByAChange() {
    var cache = cache();
    var feed = cache.changes(FeedStart.now());

    for (String value : List.of("first", "second")) {
      var poll = waitingPoll(feed);
      cache.put("k", value);
      assertThat(poll.result()).extracting(Change::value).containsExactly(value);
    }
  }

  @Test
  void aWaitingPollIsWokenByAGap() {
    var cache = cache();
    var poll = waitingPoll(cache.changes(FeedStart.now()));

    cache.clear();

    assertThat(poll.failure()).isInstanceOf(FeedGapException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"feed", "cache", "manager"})
  void closingEndsAWaitingPollAndCompletesAForwarding(String what) {
    var cache = cache();
    var polled = cache.changes(FeedStart.now());
    var forwarded = cache.changes(FeedStart.now());
    var poll = waitingPoll(polled);
    var done = forwarded.forEach(change -> {});

    switch (what) {
      case "feed" -> List.of(polled, forwarded).forEach(ChangeFeed::close);
      case "cache" -> cache.close();
      default -> store.manager().close();
    }

    assertThat(poll.result()).isEmpty();
    assertThat(done).succeedsWithin(PATIENCE);
    assertThatIllegalStateException().isThrownBy(() -> polled.poll(1, Duration.ZERO));
  }

  @Test
  void anInterruptEndsAWaitingPollAndLosesNothing() throws Exception {
    var cache = cache();
    var feed = cache.changes(FeedStart.now());
    var poll = waitingPoll(feed);

    poll.interrupt();

    assertThat(poll.failure()).isInstanceOf(InterruptedException.class);
    cache.put("k", "v");
    assertThat(drain(feed)).hasSize(1);
  }

  @Test
  void aPollWithNothingToReportSleepsOutItsWait() throws Exception {
    var feed = cache().changes(FeedStart.now());
    feed.poll(1, Duration.ofMillis(1));
    var threads = ManagementFactory.getThreadMXBean();
    Duration maxWait = Duration.ofMillis(300);
    long start = System.nanoTime();
    long cpuAtStart = threads.getCurrentThreadCpuTime();

    assertThat(feed.poll(1, maxWait)).isEmpty();

    assertThat(threads.getCurrentThreadCpuTime() - cpuAtStart)
        .as("CPU time")
        .isLessThan(maxWait.toNanos() / 4);
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(maxWait.toNanos());
  }

  @Test
  void pollRefusesBadArguments() {
    var feed = cache().changes(FeedStart.now());

    assertThatIllegalArgumentException().isThrownBy(() -> feed.poll(0, Duration.ZERO));
    assertThatIllegalArgumentException().isThrownBy(() -> feed.poll(1, Duration.ofMillis(-1)));
  }

  @Test
  void forwardToDeliversStandardEventsThatUnwrapToTheirChanges() throws Exception {
    var cache = cache();
    var polled = cache.changes(FeedStart.now());
    List<CacheEntryEvent<? extends String, ? extends String>> events = new CopyOnWriteArrayList<>();
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    var unused =
        cache
            .changes(FeedStart.now())
            .forwardTo(
                (Ear<String, String>)
                    event -> {
                      threads.add(Thread.currentThread());
                      events.add(event);
                    });

    cache.put("k", "1");
    cache.put("k", "2");
    cache.remove("k");
    cache.withTimeToLive(units(1)).put("k", "3");
    pass(2);

    eventually("all five arrive", () -> events.size() == 5);
    assertThat(events)
        .map(event -> event.getEventType() + " " + event.getValue())
        .containsExactly("CREATED 1", "UPDATED 2", "REMOVED 2", "CREATED 3", "EXPIRED 3");
    assertThat(events).<Object>map(event -> event.unwrap(Change.class)).isEqualTo(drain(polled));
    assertThat(events).allMatch(event -> event.getSource().getName().equals(cache.getName()));
    assertThat(threads).doesNotContain(Thread.currentThread());
  }

  @Test
  void evictionsAreForwardedAsRemovalsToAListenerThatWantsOnlyThose() {
    assumeTrue(store.supportsEviction(), "the store refuses maximum-size");
    var cache = cache(strings().setMaximumSize(2));
    List<Change.Type> types = new CopyOnWriteArrayList<>();
    CacheEntryRemovedListener<String, String> listener =
        events -> events.forEach(event -> types.add(event.unwrap(Change.class).type()));
    var done = cache.changes(FeedStart.now()).forwardTo(listener);

    cache.putAll(numbered("k", 10));

    eventually("the evictions arrive", () -> types.size() >= 8);
    assertThat(types).containsOnly(EVICTED);
    assertThat(done).isNotDone();
  }

  @Test
  void aThrowingListenerFailsTheFutureAndThePositionIsBeforeItsChange() throws Exception {
    var cache = cache();
    var feed = cache.changes(FeedStart.now());
    List.of("accepted", "refused", "later").forEach(value -> cache.put("k", value));
    var failure = new IllegalStateException("broken");
    Ear<String, String> listener = mock();
    doThrow(failure).when(listener).onUpdated(any());

    assertThat(feed.forwardTo(listener))
        .failsWithin(PATIENCE)
        .withThrowableThat()
        .havingCause()
        .isSameAs(failure);

    assertThat(drain(cache.changes(FeedStart.after(feed.position()))))
        .extracting(Change::value)
        .containsExactly("refused", "later");
  }

  @Test
  void aStuckListenerSlowsNoWriterAndItsGapFailsTheFuture() {
    var cache = forgetfulCache();
    Gate gate = gate();
    var done = cache.changes(FeedStart.now()).forEach(change -> gate.pass());
    cache.put("k", "v");
    gate.awaitArrival();

    overflow(cache);
    gate.open();

    assertThat(done)
        .failsWithin(PATIENCE)
        .withThrowableThat()
        .withCauseInstanceOf(FeedGapException.class);
  }

  @Test
  void closingLetsTheListenerFinishItsChangeAndDeliversNoMore() throws Exception {
    var cache = cache();
    var feed = cache.changes(FeedStart.now());
    List.of("first", "second").forEach(value -> cache.put("k", value));
    Gate gate = gate();
    var done = feed.forEach(change -> gate.pass());
    gate.awaitArrival();

    feed.close();
    assertThat(done).isNotDone();
    gate.open();

    assertThat(done).succeedsWithin(PATIENCE);
    assertThat(drain(cache.changes(FeedStart.after(feed.position()))))
        .extracting(Change::value)
        .containsExactly("second");
  }

  @Test
  void aForwardedFeedHasNoOtherReaderAndCancellingClosesIt() {
    var feed = cache().changes(FeedStart.now());
    var done = feed.forEach(change -> {});

    assertThatIllegalStateException()
        .isThrownBy(() -> feed.poll(1, Duration.ZERO))
        .withMessageContaining("forwarded");
    assertThatIllegalStateException().isThrownBy(() -> feed.forEach(change -> {}).join());
    done.cancel(false);
    assertThatIllegalStateException()
        .isThrownBy(() -> feed.poll(1, Duration.ZERO))
        .withMessageContaining("closed");
  }

  private static Call<List<Change<String, String>>> waitingPoll(ChangeFeed<String, String> feed) {
    return Call.start(() -> feed.poll(10, ChronoUnit.FOREVER.getDuration())).waiting();
  }
}
