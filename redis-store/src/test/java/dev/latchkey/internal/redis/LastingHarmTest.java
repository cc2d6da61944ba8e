package dev.latchkey.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import dev.latchkey.Codec;
import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.redis.changes.RedisChanges;
import dev.latchkey.internal.redis.claims.HoldRenewer;
import dev.latchkey.internal.redis.claims.LockRenewer;
import dev.latchkey.internal.redis.claims.RedisClaims;
import dev.latchkey.internal.redis.claims.RedisLocks;
import dev.latchkey.internal.redis.claims.RedisWaits;
import dev.latchkey.internal.redis.client.Location;
import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.RedisTransport;
import dev.latchkey.internal.redis.client.Wakeups;
import dev.latchkey.internal.redis.codec.Codecs;
import dev.latchkey.internal.redis.script.BulkScripts;
import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EntryEncoding;
import dev.latchkey.internal.redis.script.InvalidationBacklog;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.internal.redis.script.MaxmemoryPolicies;
import dev.latchkey.internal.redis.script.Notices;
import dev.latchkey.internal.redis.script.TaggedCaches;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.LockOwners;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.Write;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.mockito.AdditionalAnswers;
import org.mockito.Mockito;

/** One {@code Error}, or one thread that cannot start, leaves nothing dead or blocked. */
class LastingHarmTest extends Managers {
  private final RedisServer redis = RedisServer.shared();
  private final Properties properties = with(redis.properties(), "hold-lease", "1h");
  private final String namespace = properties.getProperty("latchkey.namespace");

  /** How many threads start before one cannot, or negative if all can. */
  private final AtomicInteger threadsUntilFailure = new AtomicInteger(-1);

  private final AtomicBoolean failNextSend = new AtomicBoolean();
  private final StoreObserver<String, String> observer = mock();

  private final Executor scarceThreads =
      task -> {
        if (threadsUntilFailure.getAndDecrement() == 0) {
          throw new OutOfMemoryError("unable to create native thread");
        }
        threads.execute(task);
      };

  private RedisTransport client;
  private NodeTasks tasks;

  /** Runs out of memory on decoding the text "poison". */
  static final class PoisonedCodec implements Codec<String> {
    @Override
    public byte[] encode(String text) {
      return text.getBytes(UTF_8);
    }

    @Override
    public String decode(byte[] bytes) {
      String text = new String(bytes, UTF_8);
      if (text.equals("poison")) {
        throw new OutOfMemoryError("Java heap space");
      }
      return text;
    }
  }

  @Test
  void listenersGoOnAfterAKeyCodecThrowsOnAnotherManagersChange() throws Exception {
    LockingCache<String, String> mine = withPoisonedKeys();
    LockingCache<String, String> theirs = withPoisonedKeys();
    var heard = new Heard<>(mine);

    theirs.put("poison", "v");
    theirs.put("k", "v");

    eventually("the next change is heard", () -> !heard.changes.isEmpty());
    assertThat(heard.described()).containsExactly("CREATED k null>v");
    assertThat(mine.unwrap(LatchkeyCacheMXBean.class).getListenerGaps()).isOne();
  }

  @Test
  void sweepingGoesOnAfterAKeyCodecThrows() throws Exception {
    LockingCache<String, String> cache = withPoisonedKeys();
    LockingCache<String, String> brief = cache.withTimeToLive(Duration.ofMillis(100));
    var heard = new Heard<>(cache);
    brief.put("poison", "v");
    eventually("the first entry is swept", () -> cache.estimatedSize() == 0);

    brief.put("k", "v");

    eventually("the next is swept", () -> heard.described().contains("EXPIRED k v>null"));
  }

  @Test
  void aValueCodecThatThrowsAsALoadBeginsLeavesTheKeyFree() throws Exception {
    CacheScripts<String, String> scripts = scripts();
    RedisClaims<String, String> claims = claims(scripts, LONG);
    var put = Write.put(scripts.encoding.pack("poison"), Expiry.ETERNAL);
    scripts.write(scripts.encoding.encode("k"), put, /* owner= */ 1, observer).await();

    assertThatThrownBy(() -> hold(claims, Intent.LOAD)).isInstanceOf(OutOfMemoryError.class);

    assertThat(threads.submit(() -> hold(claims, Intent.WRITE)).get()).isNotNull();
  }

  @Test
  void aSinkThatThrowsLosesOnlyItsOwnChange() {
    Keyspace keyspace = keyspace();
    RedisChanges<String, String> changes = changes(keyspace);
    CacheScripts<String, String> scripts = scripts(keyspace, changes);
    changes.report(/* wanted= */ true);
    var put = Write.put(scripts.encoding.pack("v"), Expiry.ETERNAL);
    List<Change.Type> reported = new CopyOnWriteArrayList<>();
    ChangeSink<String, String> broken =
        change -> {
          throw new StackOverflowError();
        };

    scripts.write(scripts.encoding.encode("k"), put, /* owner= */ 1, broken).await();
    scripts
        .write(scripts.encoding.encode("k"), put, /* owner= */ 1, c -> reported.add(c.type()))
        .await();

    assertThat(reported).containsExactly(Change.Type.UPDATED);
    verify(observer).missedChanges(Mockito.contains("StackOverflowError"));
  }

  @Test
  void holdsAreStillRenewedAfterARenewalRunsOutOfMemory() throws Exception {
    Duration lease = Duration.ofSeconds(2);
    Hold<String, String> hold = hold(claims(scripts(), lease), Intent.WRITE);

    failNextSend.set(true);
    Thread.sleep(lease.toMillis() * 3 / 2);

    assertThat(failNextSend).isFalse();
    assertThat(hold.isCancelled()).isFalse();
  }

  @Test
  void theStreamIsFollowedAfterItsThreadCouldNotStartAndAReadRanOutOfMemory() throws Exception {
    Keyspace keyspace = keyspace();
    RedisChanges<String, String> changes = changes(keyspace);
    keyspace.everywhere(keyspace.bulk::count);
    threadsUntilFailure.set(0);
    changes.report(/* wanted= */ true);
    eventually("a thread could not start", () -> threadsUntilFailure.get() < 0);
    failNextSend.set(true);
    eventually("a read has failed", () -> !failNextSend.get());

    cache(properties).put("k", "v");

    verify(observer, Mockito.timeout(PATIENCE.toMillis())).changed(Mockito.any());
  }

  @Test
  void aConnectionWithoutAWritingThreadIsNotKept() {
    Keyspace keyspace = keyspace();
    threadsUntilFailure.set(0);
    assertThatThrownBy(() -> keyspace.everywhere(keyspace.bulk::count))
        .isInstanceOf(OutOfMemoryError.class);

    assertThat(keyspace.everywhere(keyspace.bulk::count))
        .containsExactly(new BulkScripts.Counts(0, 0));
  }

  @Test
  void aConnectionWithoutAReadingThreadIsReplaced() {
    Keyspace keyspace = keyspace();
    threadsUntilFailure.set(1);

    assertThat(keyspace.everywhere(keyspace.bulk::count))
        .containsExactly(new BulkScripts.Counts(0, 0));

    assertThat(threadsUntilFailure).hasValueLessThan(0);
  }

  @Test
  void theNextWaiterSubscribesIfTheFirstGotNoThread() throws Exception {
    Wakeups wakeups = keyspace().wakeups();
    threadsUntilFailure.set(0);
    long unsubscribed = wakeups.pollInterval();
    eventually("it is subscribed", () -> wakeups.pollInterval() > unsubscribed);
    CountDownLatch woken = wakeups.next(7);

    redis.cli("PUBLISH", Partitioning.channel(namespace), 7);

    assertThat(woken.await(PATIENCE.toSeconds(), SECONDS)).isTrue();
  }

  private LockingCache<String, String> withPoisonedKeys() {
    return cache(
        properties,
        new LatchkeyConfiguration<String, String>().setKeyCodecFactory(PoisonedCodec::new));
  }

  private static Hold<String, String> hold(RedisClaims<String, String> claims, Intent intent) {
    return claims.hold("k", intent, /* token= */ 0, /* withValue= */ true, /* maxWait= */ 0);
  }

  private RedisClaims<String, String> claims(CacheScripts<String, String> scripts, Duration lease) {
    HoldRenewer renewer = closing(new HoldRenewer(lease, client, scarceThreads));
    var waits = new RedisWaits<>(scripts, renewer, PATIENCE);
    var locks =
        new RedisLocks<>(
            scripts,
            waits,
            new LockRenewer(client, scarceThreads),
            new LockOwners(Optional.empty()),
            observer);
    return new RedisClaims<>(scripts, waits, renewer, locks);
  }

  private CacheScripts<String, String> scripts() {
    Keyspace keyspace = keyspace();
    return scripts(keyspace, changes(keyspace));
  }

  private CacheScripts<String, String> scripts(
      Keyspace keyspace, RedisChanges<String, String> changes) {
    return new CacheScripts<>(
        keyspace,
        encoding(keyspace),
        changes,
        observer,
        mock(),
        new TaggedCaches(keyspace, Set::of, name -> keyspace, tasks).opening(keyspace),
        new LatchkeyConfiguration<>());
  }

  private RedisChanges<String, String> changes(Keyspace keyspace) {
    var changes =
        new RedisChanges<>(
            keyspace,
            encoding(keyspace),
            observer,
            new Notices(client, tasks),
            /* retention= */ 100);
    AutoCloseable unused = closing(() -> changes.report(/* wanted= */ false));
    return changes;
  }

  private EntryEncoding<String, String> encoding(Keyspace keyspace) {
    var settings =
        new LatchkeyConfiguration<String, String>().setValueCodecFactory(PoisonedCodec::new);
    return new EntryEncoding<>(
        keyspace, Codecs.of("c", settings, Map.of(), getClass().getClassLoader()));
  }

  /** Its timeout outlasts the test's, so that no request recovers merely by timing out. */
  private Keyspace keyspace() {
    RedisTransport real =
        closing(
            RedisTransport.open(
                Location.parse(redis.address()),
                LONG,
                LONG,
                Partitioning.channel(namespace),
                scarceThreads));
    client = mock(RedisTransport.class, AdditionalAnswers.delegatesTo(real));
    Mockito.doAnswer(
            call -> {
              if (failNextSend.getAndSet(false)) {
                throw new OutOfMemoryError("Java heap space");
              }
              return real.send(call.getArgument(0));
            })
        .when(client)
        .send(Mockito.any());
    tasks = closing(new NodeTasks("Testing", client, scarceThreads));
    return new Keyspace(
        "c",
        Partitioning.allOf(namespace, "c", /* clustered= */ false),
        client,
        new MaxmemoryPolicies(client, /* locksAnyway= */ false),
        new InvalidationBacklog(PATIENCE, tasks));
  }
}
