package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.Packed;
import dev.latchkey.store.StoreWrites;
import dev.latchkey.store.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** {@code putAll} and {@code removeAll}: atomic for each key, and thrown from only at the end. */
final class BulkWrites<K, V> {

  private final CacheRuntime<K, V> cache;

  /** The writer's part in a bulk call, given the held keys that no lock refuses. */
  private interface WriterCall<K, V> {
    WriteThrough.Result<K> run(WriteThrough<K, V> writer, List<K> keys);
  }

  BulkWrites(CacheRuntime<K, V> cache) {
    this.cache = cache;
  }

  void putAll(Map<? extends K, ? extends V> map, View<V> view) {
    Map<? extends K, ? extends V> entries = cache.arguments.entries(map);
    List<K> keys = new ArrayList<>(entries.size());
    List<Write<V>> puts = new ArrayList<>(entries.size());
    if (cache.tags.areGivenBy(view)) {
      for (Map.Entry<? extends K, ? extends V> entry : entries.entrySet()) {
        puts.add(cache.writes.putting(entry.getKey(), entry.getValue(), view));
        keys.add(entry.getKey());
      }
    } else {
      List<Packed<V>> values = new ArrayList<>(entries.size());
      for (Map.Entry<? extends K, ? extends V> entry : entries.entrySet()) {
        values.add(cache.writes.pack(entry.getKey(), entry.getValue()));
        keys.add(entry.getKey());
      }
      if (cache.writes.isDirect(view.expiry()) && !cache.events.hasListeners()) {
        putByShortcut(keys, values, view.expiry());
      }
      values.forEach(value -> puts.add(Write.put(value, view.expiry())));
    }
    Map<K, V> written = cache.writer == null ? Map.of() : new HashMap<>(entries);
    applyAll(
        keys,
        puts,
        Intent.WRITE,
        (writer, allowed) -> writer.writeAll(allowed, key -> requireNonNull(written.get(key))));
  }

  void removeAll(List<K> keys) {
    applyAll(
        keys,
        Collections.nCopies(keys.size(), Write.delete()),
        Intent.REMOVE_IN_TURN,
        WriteThrough::deleteAll);
  }

  /** Removes keys from the cache alone, without telling the writer. Returns how many were there. */
  int dropAll(List<K> keys) {
    return applyDirectly(keys, Collections.nCopies(keys.size(), Write.delete()));
  }

  void removeAll(boolean throughWriter) {
    WriteThrough<K, V> writer = throughWriter ? cache.writer : null;
    new RemovalPassRun<>(
            cache,
            cache.store.writes().removeAll(/* leaveEntries= */ writer != null),
            left -> writer == null ? dropAll(left) : deleteIf(left, key -> true, writer))
        .complete();
  }

  /**
   * Holds the keys, and deletes those that then meet the condition. The writer hears only of keys
   * that have an entry.
   *
   * @return how many entries it removed
   */
  int deleteIf(List<K> keys, Predicate<K> condition, @Nullable WriteThrough<K, V> writer) {
    long start = cache.statistics.start(CacheStatistics.REMOVE);
    try (var scope = cache.events.begin(/* holdsKeys= */ true, /* endsLock= */ false);
        var held = cache.holds.all(keys, Intent.REMOVE_IN_TURN)) {
      List<K> chosen = keys.stream().filter(condition).toList();
      Predicate<K> reachesWriter =
          key -> held.of(key).found() && !cache.writes.isRefused(held.of(key));
      WriteThrough.Result<K> written =
          writer == null ? null : writer.deleteAll(chosen.stream().filter(reachesWriter).toList());
      int removed =
          settleAll(
              chosen,
              /* removes= */ true,
              i -> commit(chosen.get(i), Write.delete(), held, written, scope),
              start);
      if (written != null) {
        written.throwFailure();
      }
      return removed;
    }
  }

  /** Offers each entry to the store's shortcut, and leaves in the lists those that it declined. */
  private void putByShortcut(List<K> keys, List<Packed<V>> values, Expiry expiry) {
    long start = cache.statistics.start(CacheStatistics.PUT);
    StoreWrites<K, V> store = cache.store.writes();
    int declined = 0;
    int tried = 0;
    try {
      for (; tried < keys.size(); tried++) {
        if (!store.tryPut(keys.get(tried), values.get(tried), expiry)) {
          keys.set(declined, keys.get(tried));
          values.set(declined++, values.get(tried));
        }
      }
    } finally {
      cache.statistics.changed(/* removed= */ false, tried - declined, start);
    }
    keys.subList(declined, tried).clear();
    values.subList(declined, tried).clear();
  }

  private void applyAll(
      List<K> keys, List<Write<V>> changes, Intent intent, WriterCall<K, V> writerCall) {
    if (keys.isEmpty()) {
      return;
    }
    WriteThrough<K, V> writer = cache.writer;
    if (writer == null) {
      if (cache.writes.isDirect(changes.get(0).expiry())) {
        applyDirectly(keys, changes);
      } else {
        forEachIndex(
            keys, i -> cache.writes.apply(keys.get(i), null, changes.get(i), /* expected= */ null));
      }
      return;
    }
    long start = cache.statistics.start(CacheWrites.kindOf(changes.get(0)));
    try (var scope = cache.events.begin(/* holdsKeys= */ true, /* endsLock= */ false)) {
      try (KeyHolds.Batch<K, V> held = cache.holds.all(keys, intent)) {
        List<K> allowed =
            keys.stream().filter(key -> !cache.writes.isRefused(held.of(key))).toList();
        WriteThrough.Result<K> written = writerCall.run(writer, allowed);
        settleAll(
            keys,
            isDelete(changes),
            i -> commit(keys.get(i), changes.get(i), held, written, scope),
            start);
        written.throwFailure();
      }
    }
  }

  private int applyDirectly(List<K> keys, List<Write<V>> changes) {
    if (keys.isEmpty()) {
      return 0;
    }
    long start = cache.statistics.start(CacheWrites.kindOf(changes.get(0)));
    try (var scope = cache.events.begin(/* holdsKeys= */ false, /* endsLock= */ false)) {
      List<Outcome<V>> outcomes = cache.store.writes().writeAll(keys, changes, scope);
      return settleAll(keys, isDelete(changes), outcomes::get, start);
    }
  }

  /** The changes of one call are of one kind. */
  private boolean isDelete(List<Write<V>> changes) {
    return changes.get(0).value() == null;
  }

  /** Commits a held key's change, given what the writer made of the batch, if it was called. */
  private Outcome<V> commit(
      K key,
      Write<V> change,
      KeyHolds.Batch<K, V> held,
      WriteThrough.@Nullable Result<K> written,
      ChangeSink<K, V> sink) {
    Hold<K, V> hold = held.of(key);
    if (written != null && written.failed().contains(key)) {
      written.throwFailure();
    }
    if (cache.writes.isRefused(hold)) {
      return Outcome.locked(hold.remainingLease());
    }
    return written == null
        ? hold.commit(change, sink)
        : cache.writes.commitWritten(key, change, hold, sink);
  }

  /** Counts the changes that were made, and returns their number unless it throws for any other. */
  private int settleAll(
      List<K> keys, boolean removes, IntFunction<Outcome<V>> outcomes, long start) {
    FailureCollector failures = new FailureCollector();
    int done = 0;
    for (int i = 0; i < keys.size(); i++) {
      try {
        Outcome<V> outcome = outcomes.apply(i);
        cache.writes.throwIfRefused(keys.get(i), outcome);
        done += outcome.isDone() ? 1 : 0;
      } catch (RuntimeException e) {
        failures.add(e);
      }
    }
    cache.statistics.changed(removes, done, start);
    failures.throwFirst();
    return done;
  }

  private void forEachIndex(List<K> keys, IntConsumer step) {
    FailureCollector failures = new FailureCollector();
    IntStream.range(0, keys.size()).forEach(i -> failures.attempt(() -> step.accept(i)));
    failures.throwFirst();
  }
}
