package dev.latchkey.internal.redis;

import static dev.latchkey.internal.redis.NearLedger.KEYS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.redis.NearLedger.Count;
import dev.latchkey.internal.redis.NearLedger.Returned;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import javax.cache.CacheException;

/** What each JVM of {@link NearHistoryTest} does: it reads every key, and writes in every way. */
final class NearWorkload implements OtherJvm.Program {
  /** The ways to write. */
  enum Kind {
    PUT,
    PUT_WITH_TAG,
    PUT_ALL,
    GET_AND_PUT,
    REPLACE_IF_VERSION,
    INVOKE,
    PUT_AND_UNLOCK,
    PUT_ALL_AND_UNLOCK,
    REMOVE,
    REMOVE_BY_INVOKE,
    REMOVE_AND_UNLOCK,
    REMOVE_BY_TAG,
    REMOVE_ALL,
    TOUCH,
    CLEAR
  }

  static final int WRITERS = 2;

  private static final Duration LEASE = Duration.ofSeconds(1);
  private static final Duration MAX_WAIT = Duration.ofMillis(50);
  private static final int TAGS = 3;

  private final int jvm = Integer.getInteger("workload.jvm");
  private PrintStream log;
  private NearLedger ledger;
  private LockingCache<Integer, Value> cache;

  private record Value(long ticket, boolean tagged) implements Serializable {}

  @Override
  public void run() throws Exception {
    log =
        new PrintStream(
            new FileOutputStream(System.getProperty("workload.log"), true), true, UTF_8);
    ledger = new NearLedger(Path.of(System.getProperty("workload.ledger")));
    cache =
        OtherJvm.open(
            new LatchkeyConfiguration<Integer, Value>().setTypes(Integer.class, Value.class));
    var seeds = new Random(Long.getLong("workload.seed"));
    // A thread for each key, since one that waits for the server would hide the other keys' hits.
    for (int key : allKeys()) {
      var random = new Random(seeds.nextLong());
      repeat(() -> read(key, random.nextInt(3)), /* pauseMillis= */ 5);
    }
    for (int i = 0; i < WRITERS; i++) {
      var random = new Random(seeds.nextLong());
      repeat(() -> write(random), /* pauseMillis= */ 25);
    }
    LatchkeyCacheMXBean figures = cache.unwrap(LatchkeyCacheMXBean.class);
    long[] reported = {0};
    repeat(
        () -> {
          long hits = figures.getNearHits();
          ledger.count(jvm, Count.NEAR_HITS, hits - reported[0]);
          reported[0] = hits;
        },
        /* pauseMillis= */ 5);
    OtherJvm.pause();
  }

  private interface Step {
    void take() throws InterruptedException;
  }

  private void repeat(Step step, int pauseMillis) {
    Runnable loop =
        () -> {
          try {
            while (true) {
              try {
                step.take();
              } catch (CacheException e) {
                // A call that fails promises nothing, and the test waits for some that succeed.
              }
              Thread.sleep(pauseMillis);
            }
          } catch (InterruptedException | RuntimeException e) {
            e.printStackTrace(log);
          }
        };
    new Thread(loop).start();
  }

  private void read(int key, int how) {
    Returned before = ledger.returned(key);
    Value value =
        switch (how) {
          case 0 -> cache.get(key);
          case 1 -> cache.getAll(Set.of(key)).get(key);
          default -> valueOf(cache.getVersioned(key));
        };
    if (value != null && ledger.noteRead(value.ticket(), value.tagged(), before)) {
      log.println("JVM %d read %s for key %d after %s".formatted(jvm, value, key, before));
    }
  }

  /** Every other write is a put, so that most keys have something to keep near. */
  private void write(Random random) throws InterruptedException {
    if (ledger.areWritesHeld()) {
      return;
    }
    Kind[] kinds = Kind.values();
    Kind kind = kinds[random.nextInt(random.nextBoolean() ? 3 : kinds.length)];
    int key = random.nextInt(KEYS);
    Map<Integer, Value> values = new HashMap<>();
    for (int each : keysOf(kind, key)) {
      values.put(each, new Value(ledger.nextTicket(), kind == Kind.PUT_WITH_TAG));
    }
    if (tryWrite(kind, key, values)) {
      values.forEach(
          (each, value) -> {
            ledger.stored(value.ticket());
            ledger.returned(each, value.ticket(), kind == Kind.REMOVE_BY_TAG);
          });
      ledger.count(kind);
      ledger.count(jvm, Count.WRITES, 1);
    }
  }

  private static List<Integer> keysOf(Kind kind, int key) {
    return switch (kind) {
      case CLEAR, REMOVE_ALL -> allKeys();
      case PUT_ALL, PUT_ALL_AND_UNLOCK, REMOVE_BY_TAG ->
          allKeys().stream().filter(each -> tagOf(each).equals(tagOf(key))).toList();
      default -> List.of(key);
    };
  }

  /** Returns whether the keys' older values are gone. A removal makes no use of the new ones. */
  private boolean tryWrite(Kind kind, int key, Map<Integer, Value> values)
      throws InterruptedException {
    Value value = values.get(key);
    switch (kind) {
      case PUT -> cache.put(key, value);
      case PUT_WITH_TAG -> cache.withTags(tagOf(key)).put(key, value);
      case PUT_ALL -> cache.putAll(values);
      case GET_AND_PUT -> cache.getAndPut(key, value);
      case REPLACE_IF_VERSION -> {
        Versioned<Value> known = cache.getVersioned(key);
        return known != null && cache.replaceIfVersion(key, known.version(), value).isPresent();
      }
      case INVOKE, REMOVE_BY_INVOKE ->
          cache.invoke(
              key,
              (entry, arguments) -> {
                if (kind == Kind.INVOKE) {
                  entry.setValue(value);
                } else {
                  entry.remove();
                }
                return null;
              });
      case PUT_AND_UNLOCK, REMOVE_AND_UNLOCK -> {
        try (var locked = cache.lock(key, LEASE, MAX_WAIT)) {
          if (kind == Kind.PUT_AND_UNLOCK) {
            cache.putAndUnlock(key, value, locked.handle());
          } else {
            cache.removeAndUnlock(key, locked.handle());
          }
        }
      }
      case PUT_ALL_AND_UNLOCK -> {
        try (var locked = cache.lockAll(values.keySet(), LEASE, MAX_WAIT)) {
          locked.putAllAndUnlock(values);
        }
      }
      case REMOVE -> cache.remove(key);
      case REMOVE_BY_TAG -> cache.removeByTag(tagOf(key));
      case REMOVE_ALL -> cache.removeAll();
      case TOUCH -> {
        return cache.touch(key, Duration.ofNanos(1));
      }
      case CLEAR -> cache.clear();
    }
    return true;
  }

  private static List<Integer> allKeys() {
    return IntStream.range(0, KEYS).boxed().toList();
  }

  private static String tagOf(int key) {
    return "tag-" + key % TAGS;
  }

  private static Value valueOf(Versioned<Value> versioned) {
    return versioned == null ? null : versioned.value();
  }
}
