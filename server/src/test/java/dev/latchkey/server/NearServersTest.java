package dev.latchkey.server;

import dev.latchkey.redis.testing.RedisServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Two servers on one Redis, with the system property that keeps their items near. */
class NearServersTest extends WithServers {
  private static final Map<String, String> SETTINGS =
      Map.of("latchkey.cache.memcached.near-cache", "true", "latchkey.near-cache-lease", "1s");

  private final RedisServer redis = closing(RedisServer.start());

  @Test
  void getsNeedNoRequestAndFollowTheOtherServersWrites() throws Exception {
    SETTINGS.forEach(System::setProperty);
    closing(() -> SETTINGS.keySet().forEach(System::clearProperty));
    Client writer = connect(start(builder().store(redis.address())));
    Client reader = connect(start(builder().store(redis.address())));

    for (List<String> change :
        List.of(
            List.of("set k 0 0 1|2", "STORED", "VALUE k 0 1|2|END"),
            List.of("append k 0 0 1|2", "STORED", "VALUE k 0 2|12|END"),
            List.of("incr k 2", "3", "VALUE k 0 1|3|END"),
            List.of("touch k -1", "TOUCHED", "END"),
            List.of("delete k", "DELETED", "END"),
            List.of("flush_all", "OK", "END"))) {
      writer.expect("set k 0 0 1|1", "STORED");
      eventually("a get is answered without Redis", () -> isAnsweredNear(reader));

      writer.expect(change.get(0), change.get(1));

      reader.expect("get k", change.get(2));
    }
  }

  /** Any read of an entry has Redis run one of the commands whose names begin with GET. */
  private boolean isAnsweredNear(Client reader) {
    redis.cli("CONFIG", "RESETSTAT");
    reader.expect("get k", "VALUE k 0 1|1|END");
    return !redis.cli("INFO", "commandstats").contains("cmdstat_get");
  }
}
