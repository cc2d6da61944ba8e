package dev.latchkey.server;

import static dev.latchkey.server.Packet.ADD;
import static dev.latchkey.server.Packet.APPEND;
import static dev.latchkey.server.Packet.DELETE;
import static dev.latchkey.server.Packet.FLUSH;
import static dev.latchkey.server.Packet.GAT;
import static dev.latchkey.server.Packet.GET;
import static dev.latchkey.server.Packet.GETKQ;
import static dev.latchkey.server.Packet.GET_LOCKED;
import static dev.latchkey.server.Packet.INCREMENT;
import static dev.latchkey.server.Packet.NOOP;
import static dev.latchkey.server.Packet.REPLACE;
import static dev.latchkey.server.Packet.SASL_AUTH;
import static dev.latchkey.server.Packet.SASL_LIST;
import static dev.latchkey.server.Packet.SET;
import static dev.latchkey.server.Packet.SETQ;
import static dev.latchkey.server.Packet.STAT;
import static dev.latchkey.server.Packet.TOUCH;
import static dev.latchkey.server.Packet.UNLOCK_KEY;
import static dev.latchkey.server.Packet.VERSION;
import static dev.latchkey.server.Packet.int64;
import static dev.latchkey.server.Packet.ints;
import static dev.latchkey.server.Packet.request;
import static dev.latchkey.server.Packet.store;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheLoaderException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What {@link DifferentialTest} cannot ask memcached about. */
class BinaryProtocolTest extends WithServers {
  private static final int MEBIBYTE = 1 << 20;

  @Test
  void bothProtocolsShareItemsVersionsAndLocks() throws IOException {
    MemcachedServer server = startOnMovedClock();
    Client binary = connect(server);
    Client text = connect(server);

    long version = binary.call(store(SET, "k", "1").withExtras(ints(-1, 50))).cas();
    text.expect("mg k c f t v", "VA 1 c" + version + " f4294967295 t50|1");
    long token = binary.call(request(GET_LOCKED, "k")).cas();
    text.expect("getl k|cas k 0 0 1 " + token + "|2", "LOCK_ERROR|STORED");

    assertThat(binary.call(request(UNLOCK_KEY, "k").withCas(text.cas("getl k"))).status()).isZero();
  }

  @Test
  void aLockedItemCanBeReadAndChangedOnlyWithTheToken() throws IOException {
    Client client = connect(start(builder()));
    long version = client.call(store(SET, "k", "1").withExtras(ints(7, 0))).cas();
    Packet locked = client.call(request(GET_LOCKED, "k").withExtras(ints(29)));
    Packet increment = request(INCREMENT, "k").withExtras(int64(1) + int64(0) + ints(0));

    assertThat(locked)
        .isEqualTo(new Packet(0x81, GET_LOCKED, 0, 0, locked.cas(), ints(7), "", "1"));
    assertThat(client.call(request(GET, "k")).cas()).isEqualTo(version).isNotEqualTo(locked.cas());
    assertThat(
            List.of(
                store(SET, "k", "x"),
                store(SETQ, "k", "x"),
                store(ADD, "k", "x"),
                store(REPLACE, "k", "x"),
                store(SET, "k", "x").withCas(version),
                request(APPEND, "k").withValue("x")))
        .allSatisfy(store -> assertThat(client.call(store).status()).isEqualTo(0x02));
    assertThat(
            List.of(
                request(DELETE, "k"),
                increment,
                request(GET_LOCKED, "k"),
                request(TOUCH, "k").withExtras(ints(1)),
                request(GAT, "k").withExtras(ints(1))))
        .allSatisfy(change -> assertError(client.call(change), 0x86, "LOCK_ERROR"));
    assertError(client.call(request(UNLOCK_KEY, "k")), 0x86, "UNLOCK_ERROR");
    assertError(client.call(request(UNLOCK_KEY, "k").withCas(version)), 0x86, "UNLOCK_ERROR");
    assertError(client.call(request(UNLOCK_KEY, "absent").withCas(1)), 0x01, "Not found");
    assertError(client.call(request(GET_LOCKED, "absent")), 0x01, "Not found");

    assertThat(client.call(increment.withCas(locked.cas())).value()).isEqualTo(int64(2));
    assertThat(client.call(request(DELETE, "k")).status()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"0,15", "3,3", "-1,29"})
  void aLeaseIsAsInTheTextProtocol(int asked, int seconds) throws IOException {
    Client client = connect(startOnMovedClock());
    client.call(store(SET, "k", "1"));
    client.call(request(GET_LOCKED, "k").withExtras(ints(asked)));

    clock.pass(seconds - 1);
    assertThat(client.call(store(SET, "k", "2")).status()).isEqualTo(0x02);
    clock.pass(1);
    assertThat(client.call(store(SET, "k", "2")).status()).isZero();
  }

  @Test
  void exptimesAndADelayedFlushTakeEffectOnTime() throws IOException {
    Client client = connect(startOnMovedClock());
    List<String> keys = List.of("touched", "read", "counter", "flushed");
    keys.stream()
        .filter(key -> !key.equals("counter"))
        .forEach(key -> client.call(store(SET, key, "")));
    client.call(request(TOUCH, "touched").withExtras(ints(10)));
    client.call(request(GAT, "read").withExtras(ints(20)));
    client.call(request(INCREMENT, "counter").withExtras(int64(1) + int64(0) + ints(30)));
    client.call(request(FLUSH, "").withExtras(ints(40)));

    for (int gone = 0; gone <= keys.size(); gone++) {
      assertThat(client.callAll(keys.stream().map(key -> request(GETKQ, key)).toList()))
          .extracting(Packet::key)
          .isEqualTo(keys.subList(gone, keys.size()));
      clock.pass(10);
    }
  }

  @Test
  void aValueAboveTheLimitIsSkippedAndTakesTheOldOneWithIt() throws IOException {
    Client client = connect(start(builder()));
    String largest = "x".repeat(MEBIBYTE);

    client.call(store(SET, "k", largest));
    assertError(client.call(store(REPLACE, "k", largest + "x")), 0x03, "Too large.");
    assertThat(client.call(request(GET, "k")).value()).isEqualTo(largest);
    assertError(client.call(store(SETQ, "k", largest + "x")), 0x03, "Too large.");
    assertError(client.call(request(GET, "k")), 0x01, "Not found");
  }

  @Test
  void anUnknownCommandIsSkippedWhole() throws IOException {
    Client client = connect(start(builder()));
    Packet unknown = store(0x77, "key", request(VERSION, "").wire());

    assertThat(client.callAll(List.of(unknown))).extracting(Packet::status).containsExactly(0x81);
  }

  static Stream<String> malformed() {
    return Stream.of(
        request(GET, "").wire(),
        request(GET, "k".repeat(251)).wire(),
        request(GET, "k").withValue("v").wire(),
        request(SET, "k").withExtras(ints(0)).wire(),
        request(NOOP, "k").wire(),
        ints(0x8001_0001, 8 << 24, /* body length */ 8, 0, 0, 0),
        ints(0x8001_0001, 8 << 24, /* body length */ -1, 0, 0, 0));
  }

  @ParameterizedTest
  @MethodSource("malformed")
  void aPacketThatDoesNotFitItsCommandEndsTheConnection(String packet) throws IOException {
    Client client = connect(start(builder())).write(packet + request(NOOP, "").wire());

    assertError(client.packet(), 0x04, "Invalid arguments");
    assertThat(client.rest()).isEmpty();
  }

  @Test
  void aConnectionKeepsTheProtocolThatItBeganWith() throws IOException {
    Client client = connect(start(builder()));
    client.call(request(NOOP, ""));

    assertThat(client.send("get a key that fills a header").rest()).isEmpty();
  }

  @Test
  void aClientThatDoesNotReadIsNotServedUntilItDoes() throws Exception {
    MemcachedServer server = start(builder());
    Client client = connect(server);
    Client watcher = connect(server);
    int gets = 600;
    client.call(store(SET, "k", "x".repeat(100_000)));
    client.write(request(GETKQ, "k").wire().repeat(gets));

    assertThat(watcher.settledStat("get_hits")).isLessThan(gets / 2);
    assertThat(client.callAll(List.of())).hasSize(gets);
  }

  @Test
  void statisticsComeAPacketEachAndEndWithAnEmptyOne() throws IOException {
    Client client = connect(start(builder()));
    client.call(store(SET, "k", "1"));

    List<Packet> figures = client.callAll(List.of(request(STAT, "")));

    assertThat(figures)
        .extracting(each -> each.key() + "=" + each.value())
        .contains("cmd_set=1")
        .endsWith("=");
  }

  @Test
  void aFailureOfTheCacheIsTemporaryAndKeepsTheConnection() throws IOException {

    var settings = onMovedClock();
    settings.setReadThrough(true).setCacheLoaderFactory(BrokenLoader::new);
    Client client = connect(start(builder().cache(cache(settings))));

    assertThat(
            client.callAll(List.of(request(GETKQ, "k"), request(TOUCH, "k").withExtras(ints(0)))))
        .extracting(Packet::status)
        .containsExactly(0x86, /* a touch does not load */ 0x01);
  }

  @Test
  void saslPlainLetsInOnlyTheUsersOfTheAuthFile(@TempDir Path folder) throws IOException {
    Path users = Files.writeString(folder.resolve("users"), "alice:open sesame");
    MemcachedServer server = start(builder().authFile(users));

    for (String right : List.of("\0alice\0open sesame", "alice\0alice\0open sesame")) {
      Client client = connect(server);
      assertThat(client.call(request(VERSION, "")).value()).startsWith("1.6");
      assertThat(client.call(request(SASL_LIST, "")).value()).isEqualTo("PLAIN");
      assertThat(client.call(request(SASL_AUTH, "CRAM-MD5").withValue(right)).status())
          .isEqualTo(0x20);
      assertThat(client.call(request(SASL_AUTH, "PLAIN").withValue(right)).status()).isZero();
      assertThat(client.call(store(SET, "k", "secret")).status()).isZero();
    }
    Stream<Packet> wrong =
        Stream.of(
                "\0alice\0open", "\0alice open\0sesame", "alice open sesame", "", "\0".repeat(9999))
            .map(request(SASL_AUTH, "PLAIN")::withValue);
    for (Packet first :
        Stream.concat(wrong, Stream.of(request(GET, "k"), request(0x77, ""))).toList()) {
      Client client = connect(server).write(first.wire() + request(GET, "k").wire());
      assertError(client.packet(), 0x20, "Auth failure.");
      assertThat(client.rest()).isEmpty();
    }
  }

  private static void assertError(Packet response, int status, String text) {
    assertThat(response).extracting(Packet::status, Packet::value).containsExactly(status, text);
  }

  private static final class BrokenLoader implements CacheLoader<Key, Item> {
    @Override
    public Item load(Key key) {
      throw new CacheLoaderException("The database is away.");
    }

    @Override
    public Map<Key, Item> loadAll(Iterable<? extends Key> keys) {
      throw new CacheLoaderException("The database is away.");
    }
  }
}
