package dev.latchkey.internal.redis;

import static dev.latchkey.internal.redis.OtherJvm.open;
import static dev.latchkey.internal.redis.OtherJvm.pause;
import static dev.latchkey.internal.redis.OtherJvm.say;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import javax.cache.CacheException;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.AdditionalAnswers;
import org.mockito.Mockito;

/** What another program, or another version of this one, has left under a cache's keys. */
class ForeignBytesTest extends Managers {
  private static final String UNDECODABLE =
      "call('SET', key, call('GETRANGE', key, 0, 18) .. '\\255\\254 not a value')";

  private final RedisServer redis = RedisServer.shared();
  private final Properties properties = redis.properties();

  @ParameterizedTest
  @ValueSource(
      strings = {
        UNDECODABLE,
        "call('SET', key, 'short')",
        "call('SET', key, string.rep('L\\1\\255', 20))",
        "call('DEL', key) call('HSET', key, 'a', 'hash')"
      })
  void anUnreadableEntryIsAbsentOnlyIfItIsEvictable(String damage) throws Exception {
    LockingCache<String, Long> cache = cache(properties);
    cache.putAll(Map.of("bad", 1L, "good", 2L));
    damage("bad", damage);

    assertThat(cache.get("bad")).isNull();
    assertThat(cache.getAll(Set.of("bad", "good"))).containsOnlyKeys("good");
    assertThat(cache).map(entry -> entry.getKey()).containsExactly("good");
    var snapshot = cache.changes(FeedStart.snapshot());
    assertThat(snapshot.poll(9, PATIENCE)).map(change -> change.key()).containsExactly("good");

    LockingCache<String, Long> kept =
        cache(properties, new LatchkeyConfiguration<String, Long>().setEvictable(false));
    cache.put("bad", 1L);
    damage("bad", damage);
    assertThatThrownBy(() -> kept.get("bad")).isInstanceOf(CacheException.class);
    assertThatThrownBy(() -> kept.getVersioned("bad")).isInstanceOf(CacheException.class);
    assertThatThrownBy(() -> kept.getAndLock("bad")).isInstanceOf(CacheException.class);
    assertThatThrownBy(() -> incrementByInvoke(kept, "bad")).isInstanceOf(CacheException.class);

    cache.put("bad", 3L);
    assertThat(cache.get("bad")).isEqualTo(3);
    damage("bad", damage);
    cache.removeAll();
    assertThat(redis.cli("KEYS", prefix(properties) + "e:*")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void readThroughReloadsOverAnUnreadableEntry(boolean customExpiry) {
    var settings = Loader.readingThrough(() -> "loaded");
    if (customExpiry) {
      settings.setExpiryPolicyFactory(
          () ->
              Mockito.mock(
                  ExpiryPolicy.class, AdditionalAnswers.delegatesTo(new EternalExpiryPolicy())));
    }
    LockingCache<String, String> cache = cache(properties, settings);
    cache.put("bad", "old");
    damage("bad", UNDECODABLE);
    var heard = new Heard<>(cache);

    assertThat(cache.get("bad")).isEqualTo("loaded");

    assertThat(cache.getVersioned("bad").value()).isEqualTo("loaded");
    assertThat(heard.described()).containsExactly("CREATED bad null>loaded");
  }

  @Test
  void oversizedBytesAreNeverFetchedIntoASmallHeap() throws Exception {
    // A script takes long over a key of 64 MiB, on a busy machine.
    properties.setProperty("latchkey.store-timeout", "60s");
    OtherJvm other = closing(new OtherJvm(SmallHeap.class, properties));
    other.expect("ready");
    String prefix = prefix(properties);
    damage("bad", "call('SETRANGE', key, 64 * 2^20, 'x')");
    damage(
        "bad",
        """
        local huge, last = call('GET', key), call('HGET', '%1$sstate', 'last')
        call('ZADD', '%1$sb:1', 5, huge)
        call('XADD', '%1$schanges', last .. '-1', 'e', huge)
        """
            .formatted(prefix));

    other.proceed();

    other.expect("done");
    manager(properties).destroyCache("c");
    assertThat(redis.cli("KEYS", prefix + "*")).isEmpty();
  }

  static final class SmallHeap implements OtherJvm.Program {
    @Override
    public void run() {
      LockingCache<String, String> cache =
          open(new LatchkeyConfiguration<String, String>().setEvictable(false));
      cache.put("bad", "v");
      var feed = cache.changes(FeedStart.now());
      var heard = new Heard<>(cache);
      say("ready");
      pause();
      assertThatThrownBy(() -> cache.get("bad")).hasMessageContaining("Put or remove");
      assertThatThrownBy(() -> cache.iterator().hasNext()).hasMessageContaining("Put or remove");
      assertThatThrownBy(() -> cache.getAndLock("bad")).hasMessageContaining("Put or remove");
      cache.put("bad", "mended");
      assertThat(heard.described()).containsExactly("UPDATED bad null>mended");
      assertThatThrownBy(() -> feed.poll(1, Duration.ZERO)).isInstanceOf(FeedGapException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"state", "buckets"})
  void aForeignKeyInPlaceOfOursFailsWritesUntilItIsGone(String name) {
    LockingCache<String, String> cache = cache(properties);
    redis.cli("SET", prefix(properties) + name, "foreign");

    assertThatThrownBy(() -> cache.put("k", "v")).hasMessageContainingAll("Cache 'c'", "WRONGTYPE");

    redis.cli("DEL", prefix(properties) + name);
    assertThat(cache.putIfAbsent("k", "v")).isTrue();
  }

  @Test
  void aForeignKeyInPlaceOfTheStreamIsReplaced() throws Exception {
    LockingCache<String, String> cache = cache(properties);
    var feed = cache.changes(FeedStart.now());
    redis.cli("SET", prefix(properties) + "changes", "foreign");

    cache.put("k", "v");

    assertThat(take(feed, 1)).map(Heard::describe).containsExactly("CREATED k null>v");
  }

  @Test
  void aNewerFormatIsRefused() {
    redis.cli("HSET", prefix(properties) + "state", "format", "3");

    assertThatThrownBy(() -> cache(properties))
        .hasMessageContainingAll("Cache 'c'", "newer format");
  }

  @Test
  void anEntryWithAFlagOfALaterReleaseIsRefusedAndKept() {
    LockingCache<String, String> cache = cache(properties);
    cache.put("bad", "v");
    damage("bad", "call('SETRANGE', key, 2, '\\4')");

    assertThatThrownBy(() -> cache.get("bad")).hasMessageContaining("newer format");
    assertThatThrownBy(() -> cache.put("bad", "w")).hasMessageContaining("newer format");

    damage("bad", "call('SETRANGE', key, 2, '\\0')");
    assertThat(cache.get("bad")).isEqualTo("v");
  }

  @Test
  void namesWithBracesAndPatternsStayApart() {
    var manager = manager(with(properties, "namespace", "{a}* " + properties.hashCode()));
    var names = Set.of("a", "a*", "a%2A", "{a}", "a:all}:e:", "", "ä ?[");
    names.forEach(name -> manager.createCache(name, new LatchkeyConfiguration<>()).put("k", name));

    manager.getCache("a*").clear();

    for (String name : names) {
      assertThat(manager.getCache(name).get("k")).isEqualTo(name.equals("a*") ? null : name);
    }
  }

  private void damage(String key, String lua) {
    String script = "local call = redis.call local key = call('KEYS', ARGV[1])[1] " + lua;
    assertThat(redis.cli("EVAL", script, 0, prefix(properties) + "e:*" + key)).isEmpty();
  }
}
