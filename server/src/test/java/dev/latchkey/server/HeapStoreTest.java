package dev.latchkey.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.locking.LockingCache;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands on the heap store, where time can be moved. */
class HeapStoreTest extends StoreCommands {
  private final LockingCache<Key, Item> cache = cache(onMovedClock());

  @Override
  ServerBuilder onSharedCache() {
    return builder().cache(cache);
  }

  @Test
  void couchbaseCase1_aLockRefusesSetsUntilItsLeaseEnds() {
    holder.cas("getl k 15");
    other.expect("set k 0 0 1|x|get k", "EXISTS|VALUE k 7 2|10|END");
    clock.pass(15);
    other.expect("set k 0 0 1|x", "STORED");
  }

  @Test
  void couchbaseCase2_casWithTheTokenUnlocks() {
    holder.expect("cas k 0 0 1 " + holder.cas("getl k 15") + "|x", "STORED");
    other.expect("set k 0 0 1|y", "STORED");
  }

  @Test
  void couchbaseCase3_aSecondLockIsRefused() {
    holder.cas("getl k 15");
    other.expect("getl k 15", "LOCK_ERROR");
  }

  @Test
  void couchbaseCase4_aLongLeaseIsCutTo29Seconds() {
    holder.cas("getl k 3600");
    other.expect("getl k 5", "LOCK_ERROR");
    clock.pass(5);
    other.expect("set k 0 0 1|x", "EXISTS");
    clock.pass(24);
    other.expect("set k 0 0 1|x", "STORED");
  }

  @ParameterizedTest
  @CsvSource({
    "getl k,15",
    "getl k 0,15",
    "getl k 3,3",
    "getl k 30,29",
    "getl k 18446744073709551615,29"
  })
  void aLeaseEndsOnTimeAndItsTokenWithIt(String request, int seconds) {
    long token = holder.cas(request);
    clock.pass(seconds - 1);
    other.expect("getl k", "LOCK_ERROR");
    clock.pass(1);

    holder.expect("cas k 0 0 1 " + token + "|x", "EXISTS");
    assertThat(other.cas("getl k")).isGreaterThan(token);
    assertThat(other.stats())
        .containsEntry("curr_locks", "1")
        .containsEntry("locks_granted", "2")
        .containsEntry("locks_refused", "1")
        .containsEntry("locks_lapsed", "1");
  }

  @ParameterizedTest
  @CsvSource({"10,10", "2592000,2592000", MovedClock.START_SECONDS + 50 + ",50"})
  void anExptimeIsRelativeUpTo30DaysAndAbsoluteAbove(long exptime, long seconds) {
    holder.expect("set k 0 " + exptime + " 1|x|mg k t", "STORED|HD t" + seconds);
    clock.pass(seconds - 1);
    holder.expect("append k 1|y|mg k t", "STORED|HD t1");
    clock.pass(2);
    holder.expect("get k", "END");
  }

  @Test
  void extremeExptimesMeanThePastOrNever() {
    holder.expect("set a 0 2592001 1|x|set b 0 " + Long.MAX_VALUE + " 1|x", "STORED|STORED");
    holder.expect("mg a|mg b t|flush_all " + Long.MAX_VALUE + "|mg b", "EN|HD t-1|OK|HD");
  }

  @Test
  void aWriteWithExptimeZeroDropsTheOldLifetime() {
    holder.expect("touch k 5|set k 0 0 1|x|mg k t", "TOUCHED|STORED|HD t-1");
  }

  @Test
  void aDelayedFlushTakesWhatWasWrittenBeforeItsTime() {
    holder.expect("flush_all 10", "OK");
    clock.pass(9);
    holder.expect("set before 0 0 1|x|mg k", "STORED|HD");
    clock.pass(1);
    holder.expect("set after 0 0 1|x|mg k|mg before|mg after", "STORED|EN|EN|HD");
  }

  @Test
  void onlyTheLatestFlushCountsAndItNeedsNoRequestToHappen() throws Exception {
    holder.expect("flush_all 10|flush_all 20", "OK|OK");
    clock.pass(15);
    holder.expect("mg k", "HD");
    clock.pass(5);
    eventually("the flush", () -> !cache.containsKey(Key.of("k")));
  }

  @Test
  void romasShortFormsWork() {
    holder.expect("append k 1|a|prepend k 2 noreply|pp|get k", "STORED|VALUE k 7 5|pp10a|END");
    holder.expect("delete k 30|delete k 30 noreply|delete k 0", "DELETED|NOT_FOUND");
  }

  @Test
  void aKeyMayBeCalledNoreply() {
    holder.expect("set noreply 0 0 1|1|incr noreply 1|delete noreply", "STORED|2|DELETED");
  }

  @Test
  void theWinnerOfARecacheGetsACasValueThatWorks() {
    holder.expect("touch k 60|mg k R30", "TOUCHED|HD");
    clock.pass(40);
    String won = holder.ask("mg k R30 c");

    assertThat(won).matches("HD c\\d+ W");
    other.expect("mg k R30 t", "HD t20 Z");
    holder.expect("ms k 1 C" + won.replaceAll("\\D", "") + "|x|mg k", "HD|HD");
  }

  @Test
  void metaGetTellsWhetherAndWhenAnItemWasLastUsed() {
    holder.expect("mg k h u|mg k h|mg k h", "HD h0|HD h0|HD h1");
    clock.pass(5);
    holder.expect("mg k l u|mg k l|mg k l", "HD l5|HD l5|HD l0");
    holder.expect("set k 0 0 1|x", "STORED");
    clock.pass(3);
    holder.expect("mg k h l u|get k|mg k h l", "HD h0 l3|VALUE k 0 1|x|END|HD h1 l0");
    holder.expect("mg new N30 h l|mg new h", "HD h0 l0 W|HD h1 Z");
  }

  @Test
  void metaFlagsApplyFromLeftToRight() {
    holder.expect(
        "mg k t T300|mg k T100 t|mg k T300 R200|mg k R400 T500", "HD t-1|HD t100|HD|HD W");
    holder.expect("mg a N30 T300 t|mg b T300 N30 t|mg c t N30", "HD t300 W|HD t30 W|HD t-1 W");
    holder.expect("ma n N30 v q|ma n N30 v q|ma n t T50|mg n t", "VA 1|0|HD t30|HD t50");
  }

  @Test
  void itemsAreDescribedWithoutBeingUsed() throws IOException {
    holder.expect("me absent|touch k 50", "EN|TOUCHED");
    clock.pass(4);
    long version = other.cas("gets k");
    String facts = " cas=" + version + " fetch=no cls=1 size=3";
    long start = MovedClock.START_SECONDS;

    holder.expect("me k", "ME k exp=46 la=4" + facts);
    holder.expect(
        "stats cachedump 1 0|stats cachedump 2 0", "ITEM k [2 b; " + (start + 50) + " s]|END|END");
    assertThat(holder.send("lru_crawler metadump all|quit").rest())
        .isEqualTo("key=k exp=" + (start + 50) + " la=" + start + facts + "\nEND|");
  }

  @Test
  void aLargeCacheIsEmptiedAheadOfADelayedFlushThatStillTakesEveryEarlierWrite() throws Exception {
    for (int i = 0; i < 20_000; i++) {
      cache.put(Key.of("k" + i), Item.of(""));
    }
    holder.expect("flush_all 10", "OK");

    clock.pass(9);
    eventually("the items go", () -> cache.estimatedSize() == 0);
    holder.expect("set before 0 0 1|x", "STORED");
    clock.pass(1);

    holder.expect("set after 0 0 1|x|mg before|mg after", "STORED|EN|HD");
  }

  @Test
  void statsCountCommandsUntilTheyAreReset() {
    holder.ask("get k absent|delete absent|incr k 1|cas k 0 0 1 1|x|touch k 0");

    assertThat(holder.stats())
        .containsEntry("pid", Long.toString(ProcessHandle.current().pid()))
        .containsEntry("cmd_get", "2")
        .containsEntry("get_hits", "1")
        .containsEntry("get_misses", "1")
        .containsEntry("cmd_set", "2")
        .containsEntry("delete_misses", "1")
        .containsEntry("incr_hits", "1")
        .containsEntry("cas_badval", "1")
        .containsEntry("touch_hits", "1")
        .containsEntry("curr_items", "1")
        .containsEntry("curr_connections", "1")
        .containsKeys(
            "accepting_conns", "listen_disabled_num", "connection_structures", "reclaimed")
        .hasEntrySatisfying(
            "rusage_user", seconds -> assertThat(Double.parseDouble(seconds)).isPositive());
    assertThat(holder.ask("stats items|stats slabs"))
        .contains("STAT items:1:number 1|", "STAT 1:used_chunks 1|");
    holder.expect("stats reset", "RESET");
    assertThat(holder.stats()).containsEntry("cmd_get", "0").containsEntry("curr_items", "1");
  }
}
