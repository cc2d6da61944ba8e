package dev.latchkey.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import net.rubyeye.xmemcached.XMemcachedClient;
import net.spy.memcached.CASResponse;
import net.spy.memcached.ConnectionFactoryBuilder;
import net.spy.memcached.MemcachedClient;
import net.spy.memcached.protocol.ascii.AsciiOperationFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RealClientsTest extends WithServers {
  private static final long PATIENCE_MILLIS = 30_000;

  @ParameterizedTest
  @ValueSource(strings = {"-a", "-b"})
  void memccapablePassesAllItsTests(String protocol) throws Exception {
    String port = Integer.toString(start(builder()).port());

    String report =
        Programs.run("memccapable", protocol, "-h", "127.0.0.1", "-p", port, "-t", "30");

    assertThat(report.lines().filter(line -> line.endsWith("[pass]"))).as(report).hasSize(27);
  }

  @Test
  void memcdumpListsTheKeys() throws Exception {
    MemcachedServer server = start(builder());
    connect(server).ask(set("a", 1) + "|" + set("b", 100_000));

    String keys = Programs.run("memcdump", "--servers=127.0.0.1:" + server.port());

    assertThat(keys.lines()).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void spymemcachedStoresCountsAndLocks() throws Exception {
    var settings = new ConnectionFactoryBuilder().setOpTimeout(PATIENCE_MILLIS).build();
    var client = new MemcachedClient(settings, start(builder()).addresses());
    closing(client::shutdown);

    assertThat(client.set("k", 0, List.of(1, 2)).get()).isTrue();
    assertThat(client.getBulk("k", "absent")).isEqualTo(Map.of("k", List.of(1, 2)));
    assertThat(client.cas("k", client.gets("k").getCas(), "v")).isEqualTo(CASResponse.OK);
    assertThat(client.incr("n", 1, 41) + client.incr("n", 1)).isEqualTo(41 + 42);

    var operations = new AsciiOperationFactory();
    var heard = new LockReplies();
    assertThat(heard.after(client, operations.getl("absent", 15, heard))).isEqualTo("NOT_FOUND");
    assertThat(heard.after(client, operations.getl("k", 15, heard))).isEqualTo("END");
    assertThat(heard.after(client, operations.getl("k", 15, heard))).isEqualTo("LOCK_ERROR");
    assertThat(client.set("k", 0, "refused").get()).isFalse();
    assertThat(heard.after(client, operations.unlock("k", heard.token, heard)))
        .isEqualTo("UNLOCKED");
    assertThat(heard.after(client, operations.getl("k", 15, heard))).isEqualTo("END");
    assertThat(client.cas("k", heard.token, "mine")).isEqualTo(CASResponse.OK);
    assertThat(client.get("k")).isEqualTo("mine");
    assertThat(client.delete("k").get()).isTrue();
  }

  @Test
  void xmemcachedStoresAndCounts() throws Exception {
    var client = new XMemcachedClient("127.0.0.1", start(builder()).port());
    closing(client::shutdown);
    client.setOpTimeout(PATIENCE_MILLIS);

    assertThat(client.set("k", 0, "b")).isTrue();
    assertThat(client.append("k", "c") && client.prepend("k", "a")).isTrue();
    long version = client.gets("k").getCas();
    assertThat(client.<String>get(List.of("k", "absent"))).isEqualTo(Map.of("k", "abc"));
    assertThat(client.cas("k", 0, 7L, version)).isTrue();
    assertThat(client.cas("k", 0, 8L, version)).isFalse();
    assertThat(client.<Long>get("k")).isEqualTo(7L);
    assertThat(client.incr("n", 1, 41) + client.decr("n", 1)).isEqualTo(41 + 40);
    assertThat(client.touch("k", 100) && client.delete("k")).isTrue();
    assertThat(client.getStats().values())
        .singleElement()
        .matches(all -> all.get("curr_items").equals("1"));
  }
}
