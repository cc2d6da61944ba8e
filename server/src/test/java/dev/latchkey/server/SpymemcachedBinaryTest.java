package dev.latchkey.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.redis.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import net.spy.memcached.CASResponse;
import net.spy.memcached.ConnectionFactoryBuilder;
import net.spy.memcached.MemcachedClient;
import net.spy.memcached.TapClient;
import net.spy.memcached.auth.AuthDescriptor;
import net.spy.memcached.auth.PlainCallbackHandler;
import net.spy.memcached.protocol.binary.BinaryOperationFactory;
import net.spy.memcached.tapmessage.RequestMessage;
import net.spy.memcached.tapmessage.ResponseMessage;
import net.spy.memcached.tapmessage.TapMagic;
import net.spy.memcached.tapmessage.TapOpcode;
import net.spy.memcached.tapmessage.TapRequestFlag;
import net.spy.memcached.tapmessage.TapStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Couchbase's Java client, as it was written for Couchbase. */
class SpymemcachedBinaryTest extends WithServers {
  enum Store {
    HEAP,
    REDIS
  }

  @ParameterizedTest
  @EnumSource
  void storesCountsAndLocks(Store store) throws Exception {
    MemcachedClient client = client(start(on(store)), settings());

    assertThat(client.set("k", 0, List.of(1, 2)).get()).isTrue();
    assertThat(client.getBulk("k", "absent")).isEqualTo(Map.of("k", List.of(1, 2)));
    assertThat(client.cas("k", client.getAndTouch("k", 100).getCas(), "v"))
        .isEqualTo(CASResponse.OK);
    assertThat(client.touch("k", 0).get()).isTrue();
    assertThat(client.incr("n", 1, 41) + client.incr("n", 1)).isEqualTo(41 + 42);

    var operations = new BinaryOperationFactory();
    var heard = new LockReplies();
    assertThat(heard.after(client, operations.getl("absent", 15, heard))).isEqualTo("Not found");
    assertThat(heard.after(client, operations.getl("k", 15, heard))).isEqualTo("OK");
    assertThat(heard.value).isEqualTo("v");
    assertThat(heard.after(client, operations.getl("k", 15, heard))).isEqualTo("LOCK_ERROR");
    assertThat(client.set("k", 0, "refused").get()).isFalse();
    assertThat(heard.after(client, operations.unlock("k", heard.token, heard))).isEqualTo("OK");
    assertThat(heard.after(client, operations.unlock("k", heard.token, heard)))
        .isEqualTo("UNLOCK_ERROR");
    assertThat(heard.after(client, operations.getl("k", 15, heard))).isEqualTo("OK");
    assertThat(client.cas("k", heard.token, "mine")).isEqualTo(CASResponse.OK);
    assertThat(client.get("k")).isEqualTo("mine");
    assertThat(client.delete("k").get()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void tapDumpGetsEveryItemAndCompletes(Store store) throws Exception {
    MemcachedServer server = start(on(store));
    Map<String, String> written = new HashMap<>();
    Client writer = connect(server);
    for (int i = 0; i < 120; i++) {
      written.put("k" + i, "x".repeat(i * 1000)); // In all, enough to need acknowledgements.
      writer.ask("set k" + i + " 258 1000 " + i * 1000 + "|" + written.get("k" + i));
    }
    TapClient tap = tapClient(server);
    TapStream stream = tap.tapDump("backup");

    List<ResponseMessage> events = drain(tap);

    assertThat(
            events.stream()
                .collect(
                    toMap(ResponseMessage::getKey, event -> new String(event.getValue(), UTF_8))))
        .isEqualTo(written);
    long now = Instant.now().getEpochSecond();
    assertThat(events)
        .allSatisfy(
            event -> {
              assertThat(event.getItemFlags()).isEqualTo(258);
              assertThat(event.getItemExpiry()).isBetween(now + 800, now + 1002);
            });
    assertThat(stream.isCompleted()).isTrue();
    assertThat(stream.isCancelled()).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void aBackfillFollowsChangesAndIsCancelledByAGap(Store store) throws Exception {
    MemcachedServer server = start(on(store));
    Client writer = connect(server);
    writer.ask(set("old", 1));
    var request = new RequestMessage();
    request.setMagic(TapMagic.PROTOCOL_BINARY_REQ);
    request.setOpcode(TapOpcode.REQUEST);
    request.setFlags(TapRequestFlag.BACKFILL);
    request.setFlags(TapRequestFlag.SUPPORT_ACK);
    request.setBackfill(0);
    TapClient tap = tapClient(server);
    TapStream stream = tap.tapCustom("mirror", request);

    assertThat(next(tap)).isEqualTo("MUTATION old");
    writer.ask(set("new", 1));
    assertThat(next(tap)).isEqualTo("MUTATION new");
    writer.ask("delete old");
    assertThat(next(tap)).isEqualTo("DELETE old");
    writer.ask("flush_all");

    assertThat(drain(tap)).noneMatch(event -> event.getKey().isEmpty());
    assertThat(stream.isCancelled()).isTrue();
    assertThat(stream.isCompleted()).isFalse();
  }

  @Test
  void signsInWhereATapThatCannotIsNotAnEmptyDump(@TempDir Path folder) throws Exception {
    Path users = Files.writeString(folder.resolve("users"), "alice:sesame");
    MemcachedServer server = start(builder().authFile(users));
    var password = new PlainCallbackHandler("alice", "sesame");
    var alice = settings().setAuthDescriptor(new AuthDescriptor(new String[] {"PLAIN"}, password));
    assertThat(client(server, alice).set("k", 0, "v").get()).isTrue();
    TapClient tap = tapClient(server);

    TapStream stream = tap.tapDump("stranger");

    assertThat(drain(tap)).isEmpty();
    assertThat(stream.isCancelled()).isTrue();
    assertThat(stream.isCompleted()).isFalse();
  }

  private static ServerBuilder on(Store store) {
    if (store == Store.HEAP) {
      return builder();
    }
    RedisServer.assumeInstalled();
    Properties redis = RedisServer.shared().properties();
    return builder()
        .store(redis.getProperty("latchkey.store"))
        .namespace(redis.getProperty("latchkey.namespace"));
  }

  private static ConnectionFactoryBuilder settings() {
    return new ConnectionFactoryBuilder()
        .setProtocol(ConnectionFactoryBuilder.Protocol.BINARY)
        .setOpTimeout(30_000)
        .setAuthWaitTime(30_000);
  }

  private MemcachedClient client(MemcachedServer server, ConnectionFactoryBuilder settings)
      throws IOException {
    var client = new MemcachedClient(settings.build(), server.addresses());
    closing(client::shutdown);
    return client;
  }

  private TapClient tapClient(MemcachedServer server) {
    var tap = new TapClient(server.addresses());
    closing(tap::shutdown);
    return tap;
  }

  /** The client returns null in place of an event whenever it sends an acknowledgement. */
  private static String next(TapClient tap) {
    ResponseMessage event = null;
    while (event == null) {
      assertThat(tap.hasMoreMessages()).isTrue();
      event = tap.getNextMessage();
    }
    return event.getOpcode() + " " + event.getKey();
  }

  private static List<ResponseMessage> drain(TapClient tap) {
    List<ResponseMessage> events = new ArrayList<>();
    while (tap.hasMoreMessages()) {
      Optional.ofNullable(tap.getNextMessage(20, MILLISECONDS)).ifPresent(events::add);
    }
    return events;
  }
}
