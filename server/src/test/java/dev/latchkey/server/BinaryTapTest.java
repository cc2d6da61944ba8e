package dev.latchkey.server;

import static dev.latchkey.server.Packet.NOOP;
import static dev.latchkey.server.Packet.TAP_CONNECT;
import static dev.latchkey.server.Packet.int64;
import static dev.latchkey.server.Packet.ints;
import static dev.latchkey.server.Packet.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.locking.LockingCache;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketException;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BinaryTapTest extends WithServers {
  private static final int BACKFILL = 0x01;
  private static final int DUMP = 0x02;
  private static final int VBUCKETS = 0x04;
  private static final int ACKS = 0x10;
  private static final int KEYS_ONLY = 0x20;

  private static final int TAP_MUTATION = 0x41;
  private static final int TAP_DELETE = 0x42;
  private static final int TAP_OPAQUE = 0x44;

  private final LockingCache<Key, Item> cache = cache(onMovedClock().setFeedRetention(100));
  private MemcachedServer server;
  private Client writer;

  @BeforeEach
  void startServer() throws IOException {
    server = start(builder().cache(cache));
    writer = connect(server);
  }

  @Test
  void aDumpHasEachItemsVersionFlagsAndDeadlineAndThenCloses() throws IOException {
    writer.expect("set k 258 50 2|hi", "STORED");
    long version = writer.cas("gets k");
    String ofItem = ints(0xff << 24, 258, (int) MovedClock.START_SECONDS + 50);

    Client dump = tap(DUMP, "");
    assertThat(dump.packet())
        .isEqualTo(new Packet(0x80, TAP_MUTATION, 0, 1, version, ints(4) + ofItem, "k", "hi"));
    assertEndsInOrder(dump);

    assertThat(tap(DUMP | KEYS_ONLY, "").packet())
        .isEqualTo(new Packet(0x80, TAP_MUTATION, 0, 1, version, ints(4 | 2) + ofItem, "k", ""));
  }

  @Test
  void everyItemIsInVbucketZero() throws IOException {
    writer.ask(set("k", 1));

    assertThat(tap(DUMP | VBUCKETS, "\0\2\0\5\0\0").packet().key()).isEqualTo("k");
    assertThat(tap(DUMP | VBUCKETS, "\0\0").packet().key()).isEqualTo("k");
    assertEndsInOrder(tap(DUMP | VBUCKETS, "\0\1\0\5"));
  }

  @Test
  void aBackfillMarksTheEndOfItsItemsAndGoesOnWithTheChanges() throws IOException {
    writer.ask(set("old", 1));
    Client reader = tap(BACKFILL, int64(0));
    assertThat(reader.packet().key()).isEqualTo("old");
    assertThat(reader.packet())
        .extracting(Packet::opcode, Packet::value)
        .containsExactly(TAP_OPAQUE, ints(8));

    writer.ask("set new 0 50 1|x|delete old");

    Packet written = reader.packet();
    assertThat(written.cas()).isEqualTo(writer.cas("gets new"));
    assertThat(written.extraInt(12)).isEqualTo(MovedClock.START_SECONDS + 50);
    assertThat(reader.packet())
        .extracting(Packet::opcode, Packet::key)
        .containsExactly(TAP_DELETE, "old");
  }

  @Test
  void aBackfillFromTheFutureHasOnlyChanges() throws Exception {
    writer.ask(set("old", 1));
    Client reader = tap(BACKFILL, int64(-1));

    eventually(
        "a change arrives",
        () ->
            writer.ask(set("new", 1)).equals("STORED")
                && reader.socket.getInputStream().available() > 0);

    assertThat(reader.packet().key()).isEqualTo("new");
  }

  @Test
  void aDumpWaitsForAcknowledgementsAndOutlastsAnyNumberOfWrites() throws Exception {
    int items = 12_345;
    fill(items, 0);
    Client reader = tap(DUMP | ACKS, "");
    Set<String> keys = new HashSet<>();
    Packet event = null;
    while (keys.size() < 10_000) {
      event = reader.packet();
      keys.add(event.key());
      assertThat(wantsAck(event)).isEqualTo(keys.size() % 1000 == 0);
    }
    fill(1000, 0);
    assertThat(reader.socket.getInputStream().available()).as("it waits").isZero();

    reader.write(ack(event, 0));
    for (event = reader.packet(); event.opcode() == TAP_MUTATION; event = reader.packet()) {
      keys.add(event.key());
    }

    assertThat(keys).hasSize(items);
    assertThat(wantsAck(event)).isTrue();
    assertThat(writer.stat("curr_connections")).as("it waits for the last one too").isEqualTo(2);
    assertEndsInOrder(reader.write(ack(event, 0)));
  }

  @Test
  void aReaderThatFallsBehindIsToldSo() throws IOException {
    Client reader = tap(BACKFILL, int64(0));
    reader.packet();
    Item large = Item.of(new byte[1 << 20]);

    for (int i = 0; i < 300; i++) {
      cache.put(Key.of("k"), i < 50 ? large : Item.of(""));
    }

    assertAborted(reader, 0x86, "fell behind");
  }

  @ParameterizedTest
  @CsvSource({DUMP + ",flushed", BACKFILL + ",cleared"})
  void aFlushIsAGap(int flags, String reason) throws IOException {
    fill(40, 1 << 20);
    Client reader = tap(flags, flags == BACKFILL ? int64(0) : "");
    reader.packet();

    writer.expect("flush_all", "OK");

    assertAborted(reader, 0x86, reason);
  }

  @Test
  void aServerThatStopsSaysSo() throws IOException {
    Client reader = tap(BACKFILL, int64(0));
    reader.packet();

    threads.execute(server::close);

    assertAborted(reader, 0x86, "closing");
  }

  @Test
  void aDumpThatIsCutOffEndsInAReset() throws IOException {
    writer.ask(set("k", 1));
    Client reader = tap(DUMP | ACKS, "");

    reader.socket.shutdownOutput(); // Now it can never acknowledge.

    assertThatThrownBy(
            () -> reader.socket.getInputStream().transferTo(OutputStream.nullOutputStream()))
        .isInstanceOf(SocketException.class);
  }

  @Test
  void whatCannotBeHonouredIsRefused() throws IOException {
    assertAborted(tap(0x08, ""), 0x83, "takeover");
    assertAborted(tap(0x40, "\0\0"), 0x83, "checkpoints");
    assertAborted(tap(BACKFILL, "short"), 0x04, "lacks a value");
    assertAborted(tap(DUMP, "x".repeat(20_000)), 0x03, "bytes");
    assertAborted(tap(0, "").write(request(NOOP, "").wire()), 0x04, "acknowledgements");
    Client reader = tap(DUMP | ACKS, "");
    assertAborted(reader.write(ack(reader.packet(), 0x86)), 0x83, "sent again");
  }

  private Client tap(int flags, String value) throws IOException {
    return connect(server)
        .write(request(TAP_CONNECT, "reader").withExtras(ints(flags)).withValue(value).wire());
  }

  private void fill(int items, int size) {
    Item item = Item.of(new byte[size]);
    for (int i = 0; i < items; i++) {
      cache.put(Key.of("k" + i), item);
    }
  }

  private static boolean wantsAck(Packet event) {
    return (event.extraInt(0) & 1) != 0;
  }

  /** It has a key, as spymemcached's have. */
  private static String ack(Packet event, int status) {
    return new Packet(0x81, event.opcode(), status, event.opaque(), 0, "", "key", "").wire();
  }

  private static void assertEndsInOrder(Client reader) throws IOException {
    assertThat(reader.read()).isEqualTo(-1);
  }

  private static void assertAborted(Client reader, int status, String reason) throws IOException {
    Packet event = reader.packet();
    while (event.opcode() != TAP_OPAQUE || !event.value().isEmpty()) {
      event = reader.packet();
    }
    Packet error = reader.packet();
    assertThat(error)
        .extracting(Packet::magic, Packet::opcode, Packet::status)
        .containsExactly(0x81, TAP_CONNECT, status);
    assertThat(error.value()).contains(reason);
    assertThat(reader.rest()).isEmpty();
  }
}
