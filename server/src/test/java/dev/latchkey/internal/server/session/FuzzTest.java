package dev.latchkey.internal.server.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.ServerContext;
import dev.latchkey.internal.server.protocol.ServerLimits;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.server.BinaryRequests;
import dev.latchkey.server.MemcachedServer;
import dev.latchkey.server.MovedClock;
import dev.latchkey.server.Packet;
import dev.latchkey.server.Requests;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Seeded properties of the parsers, over good requests and damaged ones. */
class FuzzTest {
  private static final int SEEDS = 400;
  private static final String CLOSED = "(closed)";
  private static final List<String> SPLICES =
      List.of(
          (" ,\r,\n,\r\n,\0,\u0080,-,99999999999999999999,2147483645, noreply,getl a\r\n,unl a 1\r\n,"
                  + "append a 1\r\n,ms a ,quit\r\n, b,"
                  + "a ".repeat(9000)
                  + ",\nget "
                  + "a ".repeat(9000))
              .split(",", -1));

  private final LatchkeyCachingProvider provider = new LatchkeyCachingProvider();
  private final LockingCache<Key, Item> cache =
      LockingCache.of(
          provider
              .getCacheManager()
              .createCache(
                  "fuzz", MemcachedServer.cacheConfiguration().setClock(new MovedClock())));

  @AfterEach
  void close() {
    provider.close();
  }

  @Test
  void anySplitOfTheSameBytesGivesTheSameReplies() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      String input = damaged(requests(seed), random, seed % 4);
      String whole = replies(input, input::length);

      assertThat(replies(input, () -> 1 + random.nextInt(1 << random.nextInt(15))))
          .as("seed %d", seed)
          .isEqualTo(whole);
      if (input.length() < 4000) {
        assertThat(replies(input, () -> 1)).as("seed %d, byte by byte", seed).isEqualTo(whole);
      }
    }
  }

  @Test
  void damageGetsTheProtocolsErrorsAndNeverAnInternalOne() {
    for (int seed = 0; seed < SEEDS; seed++) {
      String input = damaged(requests(seed), new Random(seed), 30);

      assertThat(replies(input, input::length))
          .as("seed %d", seed)
          .doesNotContainPattern("SERVER_ERROR (?!object (too large|is locked))");
    }
  }

  @Test
  void goodRequestsLeaveTheSessionInStep() {
    for (int seed = 0; seed < SEEDS; seed++) {
      String input = requests(seed) + "mn\r\n";

      assertThat(replies(input, input::length)).as("seed %d", seed).endsWith("MN\r\n");
    }
  }

  @Test
  void anySplitOfTheSamePacketsGivesTheSameWholeResponses() throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      String input = '\u0080' + damaged(packets(seed).substring(1), random, seed % 8);
      List<Packet> whole = responses(input, input::length);

      assertThat(whole).as("seed %d", seed).noneMatch(response -> response.status() == 0x84);
      assertThat(responses(input, () -> 1 + random.nextInt(1 << random.nextInt(15))))
          .as("seed %d", seed)
          .isEqualTo(whole);
      if (input.length() < 4000) {
        assertThat(responses(input, () -> 1)).as("seed %d, byte by byte", seed).isEqualTo(whole);
      }
    }
  }

  @Test
  void goodPacketsLeaveTheSessionInStep() throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      String input = packets(seed) + Packet.request(0x0a, "").wire();

      assertThat(responses(input, input::length))
          .as("seed %d", seed)
          .last()
          .returns(0x0a, Packet::opcode);
    }
  }

  private static String packets(int seed) {
    return Stream.generate(new BinaryRequests(seed)::next)
        .limit(30)
        .map(Packet::wire)
        .collect(joining());
  }

  private static String requests(int seed) {
    Requests requests = new Requests(seed);
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < 30; i++) {
      text.append(requests.next().replace("$CAS", "1").replace("|", "\r\n")).append("\r\n");
    }
    return text.toString();
  }

  private static String damaged(String input, Random random, int edits) {
    StringBuilder text = new StringBuilder(input);
    for (int i = 0; i < edits; i++) {
      int at = random.nextInt(text.length());
      switch (random.nextInt(3)) {
        case 0 -> text.setCharAt(at, (char) random.nextInt(256));
        case 1 -> text.delete(at, at + random.nextInt(6));
        default -> text.insert(at, SPLICES.get(random.nextInt(SPLICES.size())));
      }
    }
    return text.toString();
  }

  /** Returns the replies without versions, which differ from run to run. */
  private String replies(String input, IntSupplier pieceSize) {
    return converse(input, pieceSize).replaceAll("(?<=[ c=])\\d{19}(?=[ \r])", "#");
  }

  /** Returns the responses without versions, and without statistics, which differ too. */
  private List<Packet> responses(String input, IntSupplier pieceSize) throws IOException {
    var heard = new ByteArrayInputStream(converse(input, pieceSize).getBytes(ISO_8859_1));
    List<Packet> responses = new ArrayList<>();
    while (heard.available() > CLOSED.length()) {
      responses.add(Packet.read(heard).withCas(0));
    }
    responses.removeIf(response -> response.opcode() == 0x10 && !response.key().isEmpty());
    assertThat(new String(heard.readAllBytes(), ISO_8859_1)).isIn("", CLOSED);
    return responses;
  }

  /** Returns all that a session on an empty cache answers. */
  private String converse(String input, IntSupplier pieceSize) {
    cache.clear();
    var conversation =
        new Conversation(
            new ServerContext(cache, false, new ServerLimits(1, 1, 30_000), null, null));
    PauseReason progress = PauseReason.NEEDS_INPUT;
    for (int start = 0, end;
        start < input.length() && progress != PauseReason.FINISHED;
        start = end) {
      end = Math.min(input.length(), start + pieceSize.getAsInt());
      progress = conversation.say(input.substring(start, end));
    }
    conversation.session.close();
    return conversation.heard() + (progress == PauseReason.FINISHED ? CLOSED : "");
  }
}
