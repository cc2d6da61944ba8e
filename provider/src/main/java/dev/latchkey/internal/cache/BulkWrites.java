package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.event.DispatchScope;
import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.Outcome;
import dev.latchkey.store.Packed;
import dev.latchkey.store.RemovalPass;
import dev.latchkey.store.StoreWrites;
import dev.latchkey.store.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** {@code putAll} and {@code removeAll}: atomic for each key, and thrown from only at the end. */
final class BulkWrites<K, V> {
  private static final int KEYS_PER_WRITER_CALL = 1000;

  private final CacheRuntime<K, V> cache;

  /** The writer's part in a bulk call, given the held keys that no lock refuses. */
  private interface WriterCall<K, V> {
    WriteThrough.Result<K> run(WriteThrough<K, V> writer, List<K> keys, KeyHolds.Batch<K, V> held);
  }

  BulkWrites(CacheRuntime<K, V> cache) {
    this.cache = cache;
  }

  void putAll(Map<? extends K, ? extends V> map, View<V> view) {
    Expiry expiry = view.expiry();
    Map<? extends K, ? extends V> entries = cache.arguments.entries(map);
    List<K> keys = new ArrayList<>(entries.size());
    List<Packed<V>> values = new ArrayList<>(entries.size());
    for (Map.Entry<? extends K, ? extends V> entry : entries.entrySet()) {
      values.add(cache.writes.pack(entry.getKey(), entry.getValue()));
      keys.add(entry.getKey());
    }
    if (cache.writes.isDirect(expiry) && !cache.events.hasListeners()) {
      putByShortcut(keys, values, expiry);
    }
    List<Write<V>> puts = new ArrayList<>(keys.size());
    values.forEach(value -> puts.add(Write.put(value, expiry)));
    Map<K, V> written = cache.writer == null ? Map.of() : new HashMap<>(entries);
    applyAll(
        keys,
        puts,
        Intent.WRITE,
        (writer, allowed, held) ->
            writer.writeAll(allowed, key -> requireNonNull(written.get(key))));
  }

  void removeAll(List<K> keys) {
    deleteAll(keys, (writer, allowed, held) -> writer.deleteAll(allowed));
  }

  /** Removes keys from the cache alone, without telling the writer. */
  void dropAll(List<K> keys) {
    applyDirectly(keys, Collections.nCopies(keys.size(), Write.delete()));
  }

  /**
   * The store deletes what it can, and leaves the keys that need the writer, a wait or a refusal.
   */
  void removeAll(boolean throughWriter) {
    boolean callsWriter = throughWriter && cache.writer != null;
    FailureCollector failures = new FailureCollector();
    RemovalPass<K, V> pass = cache.store.writes().removeAll(/* leaveEntries= */ callsWriter);
    Set<K> left = new LinkedHashSet<>();
    failures.attempt(
        () -> {
          for (var batch = step(pass, failures); batch != null; batch = step(pass, failures)) {
            for (K key : batch.left()) {
              left.add(cache.store.reads().detachKey(key));
              if (left.size() == KEYS_PER_WRITER_CALL) {
                failures.attempt(() -> deleteLeft(left, callsWriter));
              }
            }
          }
        });
    failures.attempt(() -> deleteLeft(left, callsWriter));
    failures.throwFirst();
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

  /** A failure of the store ends the pass. One of a listener, or a lock, is thrown at its end. */
  private RemovalPass.@Nullable Batch<K> step(RemovalPass<K, V> pass, FailureCollector failures) {
    long start = cache.statistics.start(CacheStatistics.REMOVE);
    DispatchScope<K, V> scope = cache.events.begin(/* holdsKeys= */ false, /* endsLock= */ false);
    try {
      RemovalPass.Batch<K> batch = pass.next(scope);
      if (batch != null) {
        cache.statistics.changed(/* removed= */ true, batch.removed(), start);
        if (batch.remainingLease() != 0) {
          failures.add(
              cache.errors.locked("(one that cannot be decoded here)", batch.remainingLease()));
        }
      }
      return batch;
    } finally {
      failures.attempt(scope::close);
    }
  }

  /** The writer hears only of keys that have an entry once they are held. */
  private void deleteLeft(Set<K> left, boolean callsWriter) {
    List<K> keys = List.copyOf(left);
    left.clear();
    if (!callsWriter) {
      dropAll(keys);
      return;
    }
    deleteAll(
        keys,
        (writer, allowed, held) ->
            writer.deleteAll(
                allowed.stream().filter(key -> held.of(key).entry() != null).toList()));
  }

  private void deleteAll(List<K> keys, WriterCall<K, V> writerCall) {
    applyAll(
        keys, Collections.nCopies(keys.size(), Write.delete()), Intent.REMOVE_IN_TURN, writerCall);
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
        WriteThrough.Result<K> written = writerCall.run(writer, allowed, held);
        settleAll(
            keys, changes, i -> commit(keys.get(i), changes.get(i), held, written, scope), start);
        written.throwFailure();
      }
    }
  }

  private void applyDirectly(List<K> keys, List<Write<V>> changes) {
    if (!keys.isEmpty()) {
      long start = cache.statistics.start(CacheWrites.kindOf(changes.get(0)));
      try (var scope = cache.events.begin(/* holdsKeys= */ false, /* endsLock= */ false)) {
        settleAll(keys, changes, cache.store.writes().writeAll(keys, changes, scope)::get, start);
      }
    }
  }

  private Outcome<V> commit(
      K key,
      Write<V> change,
      KeyHolds.Batch<K, V> held,
      WriteThrough.Result<K> written,
      ChangeSink<K, V> sink) {
    Hold<K, V> hold = held.of(key);
    if (written.failed().contains(key)) {
      written.throwFailure();
    }
    return cache.writes.isRefused(hold)
        ? Outcome.locked(hold.remainingLease())
        : cache.writes.commitWritten(key, change, hold, sink);
  }

  /** Counts the changes that were made, which are of one kind, and then throws for any other. */
  private void settleAll(
      List<K> keys, List<Write<V>> changes, IntFunction<Outcome<V>> outcomes, long start) {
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
    cache.statistics.changed(/* removed= */ changes.get(0).value() == null, done, start);
    failures.throwFirst();
  }

  private void forEachIndex(List<K> keys, IntConsumer step) {
    FailureCollector failures = new FailureCollector();
    IntStream.range(0, keys.size()).forEach(i -> failures.attempt(() -> step.accept(i)));
    failures.throwFirst();
  }
}
