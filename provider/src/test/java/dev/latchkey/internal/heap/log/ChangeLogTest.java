package dev.latchkey.internal.heap.log;

import static dev.latchkey.support.Fixtures.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.internal.heap.budget.Allowance;
import dev.latchkey.internal.heap.budget.Budget;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.store.ChangeReader;
import dev.latchkey.store.StoredChange;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ChangeLogTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 15, 16, 17, 1000})
  void keepsExactlyTheRetention(int retention) {
    ChangeLog<String, String> log = log(retention);
    append(log, 0, 7);
    var reader = log.reader(null, () -> {});

    append(log, 7, 7 + retention);
    long full = log.bytes();
    assertThat(versions(reader, Integer.MAX_VALUE))
        .isEqualTo(LongStream.range(7, 7 + retention).boxed().toList());

    append(log, 0, 1);
    assertGap(reader, "fell behind");
    assertThat(log.bytes()).isEqualTo(full);
  }

  @Test
  void aPositionMovesOnlyByAdvancingAndResumesThere() {
    ChangeLog<String, String> log = log(100);
    var reader = log.reader(null, () -> {});
    append(log, 0, 5);

    assertThat(versions(reader, 3)).containsExactly(0L, 1L, 2L);
    reader.advance(2);
    reader.close();

    assertThat(versions(log.reader(reader.position(), () -> {}), 9)).containsExactly(2L, 3L, 4L);
    assertGap(log(100).reader(reader.position(), () -> {}), "another cache");
  }

  @Test
  void aClearIsAGapAfterTheChangesBeforeIt() {
    ChangeLog<String, String> log = log(100);
    var reader = log.reader(null, () -> {});
    append(log, 0, 2);
    log.markGap("the cache was cleared");
    append(log, 2, 4);

    assertThat(versions(reader, 9)).containsExactly(0L, 1L);
    reader.advance(2);
    assertGap(reader, "cleared");
  }

  @Test
  void theBudgetDropsTheOldestChanges() {
    Budget budget = Budget.ofCache(10_000);
    var log = new ChangeLog<String, String>("log", 1000, budget);
    var early = log.reader(null, () -> {});
    append(log, 0, 500);
    var late = log.reader(null, () -> {});
    append(log, 500, 502);

    budget.enforce();

    assertThat(log.bytes()).isBetween(9_000L, 10_000L);
    assertGap(early, "memory limit");
    assertThat(versions(late, 9)).containsExactly(500L, 501L);
  }

  @Test
  void changesThatNoOpenReaderNeedsGiveWayToEntries() {
    Budget budget = Budget.ofCache(160_000);
    var log = new ChangeLog<String, String>("log", 1000, budget);
    var behind = log.reader(null, () -> {});
    append(log, 0, 400);
    var entries = new Allowance(budget.open("entries", () -> false));
    entries.add(budget.limit() - log.bytes() - 1000);
    entries.cover();

    append(log, 400, 401);
    assertThat(versions(behind, 1000)).hasSize(401);

    behind.close();
    for (int i = 0; i < 60; i++) {
      append(log, 0, 1);
      entries.add(800);
      assertThat(entries.tryCover()).as("room for entries").isTrue();
    }
    assertThat(log.bytes()).isBetween(9_000L, 16_000L);
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 4096})
  void aReaderThatRacesTheWriterGetsTheRightChangeOrAGap(int retention) {
    ChangeLog<String, String> log = log(retention);
    var finished = new AtomicBoolean();
    inParallel(
        2,
        thread -> {
          if (thread == 0) {
            for (long version = 0; !finished.get(); version++) {
              append(log, version, version + 1);
            }
            return;
          }
          try {
            for (int read = 0; read < 20_000; ) {
              read += readNearTheOldest(log, retention, read % 8);
            }
          } finally {
            finished.set(true);
          }
        });
  }

  @Test
  void aWaitingReaderIsWokenByAChangeAndByEitherClose() {
    for (int round = 0; round < 150; round++) {
      ChangeLog<String, String> log = log(10);
      var reader = log.reader(null, () -> {});
      Runnable waker =
          List.<Runnable>of(() -> append(log, 0, 1), reader::close, log::close).get(round % 3);
      inParallel(
          2,
          thread -> {
            if (thread == 1) {
              waker.run();
              return;
            }
            try {
              reader.await(Long.MAX_VALUE);
            } catch (InterruptedException e) {
              throw new AssertionError(e);
            }
          });
      assertThat(reader.peek(1)).hasSize(round % 3 == 0 ? 1 : 0);
    }
  }

  /** Reads where slots are being reused, and returns how many changes it checked. */
  private static int readNearTheOldest(ChangeLog<String, String> log, int retention, int margin) {
    long from =
        Math.max(0, log.numberAt(log.reader(null, () -> {}).position()) - retention + margin);
    try {
      List<StoredChange<String, String>> changes = log.read(from, 8);
      for (int i = 0; i < changes.size(); i++) {
        assertThat(changes.get(i).version()).isEqualTo(from + i);
      }
      return changes.size();
    } catch (FeedGapException gap) {
      assertThat(gap.getMessage()).contains("fell behind");
      return 1;
    }
  }

  private static ChangeLog<String, String> log(int retention) {
    return new ChangeLog<>("log", retention, Budget.ofCache(Long.MAX_VALUE));
  }

  private static void append(ChangeLog<String, String> log, long from, long to) {
    for (long version = from; version < to; version++) {
      log.append(new StoredChange<>(Change.Type.REMOVED, "key", null, null, version), 48);
    }
  }

  private static List<Long> versions(ChangeReader<String, String> reader, int max) {
    return reader.peek(max).stream().map(StoredChange::version).toList();
  }

  private static void assertGap(ChangeReader<String, String> reader, String reason) {
    assertThatThrownBy(() -> reader.peek(1))
        .isInstanceOf(FeedGapException.class)
        .hasMessageContaining(reason);
  }
}
