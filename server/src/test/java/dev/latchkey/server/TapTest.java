package dev.latchkey.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TapTest extends WithServers {
  @Test
  void streamsChangesAndResumesFromAPosition() throws IOException {
    MemcachedServer server = start(builder());
    Client writer = connect(server);
    Client reader = connect(server);
    reader.send("tap").line();
    writer.ask("set a 5 0 2|hi");
    List<String> before = reader.send("mn").linesBefore("END");
    assertThat(reader.line()).isEqualTo("MN");
    assertThat(changes(before)).containsExactly("CREATED a V 5 2", "hi");

    writer.ask("append a 1|!|delete a|ms YSBiDQo= 1 b|x");
    String position = before.get(before.size() - 1).substring("POSITION ".length());

    assertThat(changes(reader.send("tap " + position + " keys|mn").linesBefore("END")))
        .containsExactly("UPDATED a V", "REMOVED a V", "CREATED YSBiDQo= V b");
  }

  @Test
  void aSnapshotHasEveryItemAndGivesNoPositionUntilItEnds() throws IOException {
    Client client = connect(start(builder()));
    List<String> keys = IntStream.range(0, 100).mapToObj(i -> "k" + i).toList();
    keys.forEach(key -> client.ask(set(key, 1)));

    client.send("tap snapshot keys").socket.shutdownOutput();

    assertThat(client.linesBefore("SNAPSHOT_END").stream().map(line -> line.split(" ", -1)[1]))
        .containsExactlyInAnyOrderElementsOf(keys);
    assertThat(client.rest()).matches("POSITION \\S+\\|END\\|");
  }

  @Test
  void aFlushIsAGapAfterWhichTheConnectionTakesCommands() throws IOException {
    MemcachedServer server = start(builder());
    Client reader = connect(server);
    reader.send("tap").line();

    connect(server).ask("flush_all");

    assertThat(reader.linesBefore("END")).singleElement().asString().matches("GAP .*cleared.*");
    assertThat(reader.ask("tap nonsense")).startsWith("CLIENT_ERROR malformed position");
  }

  @Test
  void aReaderThatDoesNotReadFallsBehindInsteadOfBeingBuffered() throws Exception {
    var cache = cache(onMovedClock().setFeedRetention(100));
    MemcachedServer server = start(builder().cache(cache));
    Client watcher = connect(server);
    Client reader = connect(server);
    reader.send("tap").line();
    Item item = Item.of(new byte[1 << 20]);

    for (int i = 0; i < 99; i++) {
      cache.put(Key.of("k"), item);
    }
    eventually("the first changes are sent", () -> watcher.stat("bytes_written") > 1 << 20);
    for (int i = 0; i < 200; i++) {
      cache.put(Key.of("k"), Item.of(""));
    }

    List<String> lines = reader.linesBefore("END");
    assertThat(lines.get(lines.size() - 1)).matches("GAP .*fell behind.*");
  }

  @Test
  void closingAnIdleTapFreesItsConnection() throws Exception {
    MemcachedServer server = start(builder());
    Client watcher = connect(server);
    try (Client reader = connect(server)) {
      reader.send("tap").line();
    }

    eventually("one connection is left", () -> watcher.stat("curr_connections") == 1);
  }

  private static List<String> changes(List<String> lines) {
    return lines.stream()
        .filter(line -> !line.startsWith("POSITION "))
        .map(line -> line.replaceAll("\\d{15,}", "V"))
        .toList();
  }
}
