package dev.latchkey.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What must hold on every store, between clients of two servers that share one cache. */
abstract class StoreCommands extends WithServers {
  private static final int CONTENDERS = 4;
  private static final int ROUNDS = 50;

  MemcachedServer first;
  MemcachedServer second;
  Client holder;
  Client other;

  /** Returns a builder for one more server on this test's cache. */
  abstract ServerBuilder onSharedCache() throws Exception;

  @BeforeEach
  void startTwoServers() throws Exception {
    first = start(onSharedCache().enableShutdown(true));
    second = start(onSharedCache());
    holder = connect(first);
    other = connect(second);
    holder.expect("set k 7 0 2|10", "STORED");
  }

  @Test
  void keysFlagsAndValuesAreAnyBytes() {
    String key = "\u0001\u00ff\u00c3{*}";
    String serialized = "\u00ac\u00ed\u0000\u0005sr\r\n";
    holder.expect("set " + key + " 4294967295 0 8|" + serialized, "STORED");

    other.expect("get " + key, "VALUE " + key + " 4294967295 8|\u00ac\u00ed\u0000\u0005sr||END");
  }

  @Test
  void aLockedItemCanBeReadButNotChanged() {
    long version = other.cas("gets k");
    long token = holder.cas("getl k 29");

    assertThat(other.cas("gets k")).isEqualTo(version).isNotEqualTo(token);
    other.expect("mg k c", "HD c" + version);
    other.expect("getl k", "LOCK_ERROR");
    for (String command : List.of("set", "replace", "append", "prepend")) {
      other.expect(command + " k 0 0 1|x", "EXISTS");
    }
    other.expect("cas k 0 0 1 " + version + "|x", "EXISTS");
    other.expect("add k 0 0 1|x", "NOT_STORED");
    for (String line :
        List.of("delete k", "incr k 1", "decr k 1", "touch k 1", "gat 1 k", "mg k T1")) {
      other.expect(line, "SERVER_ERROR object is locked");
    }
    other.expect("ms k 1|x|md k|md k I|ma k|ms k 1 ME|x", "EX|EX|EX|EX|NS");
    other.expect("get k", "VALUE k 7 2|10|END");
  }

  @Test
  void casWithTheTokenSetsFlagsAndLifetimeAndUnlocks() {
    long token = holder.cas("getl k 15");

    other.expect("cas k 9 1000 1 " + token + "|a", "STORED");

    assertThat(holder.ask("mg k f t v")).matches("VA 1 f9 t(9[0-9][0-9]|1000)\\|a");
    holder.expect("cas k 0 0 1 " + token + "|b", "EXISTS");
    holder.expect("set k 0 0 1|c", "STORED");
  }

  @Test
  void metaCommandsTakeTheTokenAsTheirCasValue() {
    other.expect("ma k v C" + holder.cas("getl k"), "VA 2|11");
    other.expect("ms k 1 MA C" + holder.cas("getl k") + "|0|mg k v", "HD|VA 3|110");
    other.expect("ms k 1 C" + holder.cas("getl k") + "|5|mg k v", "HD|VA 1|5");
    other.expect("md k C" + holder.cas("getl k") + "|mg k", "HD|EN");
  }

  @Test
  void onlyTheTokenUnlocks() {
    holder.expect("unl k 1|unl absent 1|getl absent", "UNLOCK_ERROR|NOT_FOUND|END");
    long token = holder.cas("getl k");

    other.expect("unl k 0|unl k " + (token + 1), "UNLOCK_ERROR|UNLOCK_ERROR");
    other.expect("unl k " + token + "|unl k " + token, "UNLOCKED|UNLOCK_ERROR");
    other.expect("delete k", "DELETED");
  }

  @Test
  void aLockOutlivesItsConnection() throws IOException {
    long token = holder.cas("getl k 29");
    assertThat(holder.send("quit").rest()).isEmpty();

    other.expect("getl k|unl k " + token, "LOCK_ERROR|UNLOCKED");
  }

  @Test
  void aNegativeExptimeEndsAnItemAtOnce() {
    holder.expect("set a 0 -1 1|x|get a|touch k -1|get k", "STORED|END|TOUCHED|END");
  }

  @Test
  void updatesAreAtomicUnderContentionAndKeepFlagsAndLifetime() throws Exception {
    holder.expect("set n 3 1000 4|1000|set s 4 1000 0|", "STORED|STORED");

    contend(
        client -> {
          for (int i = 0; i < ROUNDS; i++) {
            client.ask("incr n 3|decr n 1|append s 1|a|prepend s 1|p");
          }
          return "";
        });

    int total = CONTENDERS * ROUNDS;
    other.expect("get n", "VALUE n 3 4|" + (1000 + 2 * total) + "|END");
    other.expect(
        "get s", "VALUE s 4 " + 2 * total + "|" + "p".repeat(total) + "a".repeat(total) + "|END");
    assertThat(other.ask("mg n t|mg s t")).matches("HD t([89]..|1000)\\|HD t([89]..|1000)");
  }

  @Test
  void oneClientWinsAMissingOrStaleItem() throws Exception {
    assertThat(contend(client -> client.ask("mg new N100")))
        .containsOnlyOnce("HD W")
        .containsOnly("HD W", "HD Z");
    holder.expect("md k I", "HD");
    assertThat(contend(client -> client.ask("mg k")))
        .containsOnlyOnce("HD X W")
        .containsOnly("HD X W", "HD Z X");
  }

  @Test
  void gatGivesItsLifetimeOnlyToValuesThatItReturns() throws Exception {
    Set<String> touched = new HashSet<>();
    AtomicBoolean writing = new AtomicBoolean(true);
    Future<Set<String>> returned =
        threads.submit(
            () -> {
              Set<String> lines = new HashSet<>();
              while (writing.get()) {
                lines.addAll(
                    other.send("gat 1000 k|mg k T1000 v|".repeat(20) + "mn").linesBefore("MN"));
              }
              return lines;
            });

    for (int i = 1000; i < 1400; i++) {
      if (!holder.ask("ms k 4 q|" + i + "|mg k t").equals("HD t-1")) {
        touched.add(Integer.toString(i));
      }
    }
    writing.set(false);

    assertThat(returned.get()).containsAll(touched);
  }

  @Test
  void listingsHaveEveryKeyOnceAndKeepItOnItsLine() {
    holder.ask("ms YSBiDQo= 1 b|x");
    List<String> keys = new ArrayList<>(List.of("k", "a%20b%0D%0A"));
    for (int i = 0; i < 100; i++) {
      keys.add("k".repeat(200) + i);
      holder.ask(set("k".repeat(200) + i, 1));
    }

    assertThat(other.send("stats cachedump 1 0").linesBefore("END"))
        .map(line -> line.split(" ", -1)[1])
        .containsExactlyInAnyOrderElementsOf(keys);
    assertThat(other.send("lru_crawler metadump hash").linesBefore("END"))
        .map(line -> line.split("[= ]", -1)[1])
        .containsExactlyInAnyOrderElementsOf(keys);
    assertThat(other.send("stats cachedump 1 7").linesBefore("END")).hasSize(7);
  }

  @Test
  void aTapHearsOfAnotherServersWrites() {
    assertThat(other.send("tap").line()).startsWith("POSITION ");

    String version = holder.ask("ms t 2 F5 c|hi").substring("HD c".length());

    assertThat(List.of(other.line(), other.line()))
        .containsExactly("CREATED t " + version + " 5 2", "hi");
  }

  @Test
  void balseStopsEveryServerButNoneThatStartsLater() throws Exception {
    assertThat(other.ask("balse")).startsWith("CLIENT_ERROR").contains("--enable-shutdown");

    assertThat(holder.send("balse").rest()).isEqualTo("BYE|");
    assertThat(other.rest()).isEmpty();
    first.awaitClose();
    second.awaitClose();

    Client later = connect(start(onSharedCache()));
    later.expect("flush_all 1000|get k", "OK|VALUE k 7 2|10|END");
    Thread.sleep(500); // A server looks for the signal as it starts, and then every 200 ms.
    later.expect("delete k", "DELETED");
  }

  private List<String> contend(Function<Client, String> work) throws Exception {
    List<Callable<String>> tasks = new ArrayList<>();
    for (int i = 0; i < CONTENDERS; i++) {
      Client client = connect(i % 2 == 0 ? first : second);
      tasks.add(() -> work.apply(client));
    }
    return together(tasks);
  }
}
