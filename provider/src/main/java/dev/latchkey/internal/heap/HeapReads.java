package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.store.EntryCursor;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Scan;
import dev.latchkey.store.StoreReads;
import dev.latchkey.store.StoredEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The reads. They take no lock and read the clock at most once, unless the entry is past its
 * deadline, or its group of rows or its shard is changing at that instant.
 */
final class HeapReads<K, V> implements StoreReads<K, V> {
  /**
   * Access expiry leaves a deadline that it would push back by less than this, and by less than a
   * thousandth of the lifetime, so that readers of a hot entry do not all write to it.
   */
  private static final long ACCESS_TOLERANCE_NANOS = MILLISECONDS.toNanos(1);

  /** Stands for the time in a call that has not read it yet. */
  private static final long UNREAD = -1;

  private final HeapStore<K, V> store;
  private final ShardTable<K, V> table;
  private final ValueCopier copier;
  private final Ticker ticker;

  HeapReads(HeapStore<K, V> store) {
    this.store = store;
    this.table = store.table;
    this.copier = store.copier;
    this.ticker = store.ticker;
  }

  @Override
  public @Nullable V get(K key, long onAccess) {
    return onAccess == 0 // The policy may give updates no lifetime either.
        ? getByVersion(key, onAccess)
        : handOut(copier, find(table, key, KeyBits.of(key), onAccess, UNREAD));
  }

  /**
   * A get is mostly waiting for memory, and the shorter it is, the more of the next overlaps it.
   */
  @Override
  public Function<K, @Nullable V> getter(long onAccess, Expiry onWrite) {
    if (onWrite.onUpdate() == 0) {
      return key -> getByVersion(key, onAccess);
    } else if (onAccess != Expiry.KEEP) {
      return StoreReads.super.getter(onAccess, onWrite);
    }
    ShardTable<K, V> shards = table;
    ValueCopier copying = copier;
    if (onWrite.isFinite() && onWrite.onCreate() != 0) {
      return key -> handOut(copying, findExpiring(shards, key));
    }
    return copier.copies()
        ? key -> handOut(copying, find(shards, key, KeyBits.of(key), Expiry.KEEP, UNREAD))
        : key -> find(shards, key, KeyBits.of(key), Expiry.KEEP, UNREAD);
  }

  @Override
  public @Nullable StoredEntry<V> read(K key, long onAccess, long knownVersion) {
    long bits = KeyBits.of(key);
    Shard<K, V> shard = table.shardOf(bits);
    long place = shard.find(key, bits);
    StoredEntry<V> entry = read(key, shard, place, onAccess);
    if (entry != null) {
      shard.markUsed(Shard.rowAt(place));
    } else {
      missed(bits);
    }
    return entry;
  }

  @Override
  public void prefetch(List<?> keys) {
    RowPrefetcher.prefetch(table, keys);
  }

  @Override
  public boolean contains(K key) {
    long bits = KeyBits.of(key);
    Shard<K, V> shard = table.shardOf(bits);
    return read(key, shard, shard.find(key, bits), Expiry.KEEP) != null;
  }

  @Override
  public long access(K key, long version, long onAccess) {
    StoredEntry<V> entry = readLatched(key, onAccess, version);
    return entry != null && entry.version() == version ? entry.deadline() : 0;
  }

  @Override
  public Scan<K, V> scan() {
    RowCursor<K, V> cursor = store.cursor();
    return count -> {
      List<Map.Entry<K, StoredEntry<V>>> entries = new ArrayList<>();
      while (entries.size() < count && cursor.advance()) {
        StoredEntry<V> entry = readAt(cursor);
        if (entry != null) {
          entries.add(Map.entry(cursor.key(), entry));
        }
      }
      return entries;
    };
  }

  @Override
  public EntryCursor<K, V> cursor() {
    return new HeapCursor<>(store, this);
  }

  @Override
  public K detachKey(K key) {
    return copier.detachKey(key);
  }

  /** Only its version keeps an update with no lifetime from being seen with the old deadline. */
  private @Nullable V getByVersion(K key, long onAccess) {
    StoredEntry<V> entry = read(key, onAccess, /* knownVersion= */ 0);
    return entry == null ? null : entry.value().unpack();
  }

  private static <V> @Nullable V handOut(ValueCopier copier, @Nullable V stored) {
    return stored == null ? null : copier.handOut(stored);
  }

  /**
   * Reading the clock waits for every load before it. So this reads it before the row, whose cache
   * misses then overlap with what follows. An entry that outlasts a time within the call was alive
   * then, or a write has since given it the old deadline or a lifetime. That lifetime must not be
   * zero, or a value would be seen that nobody should.
   */
  private @Nullable V findExpiring(ShardTable<K, V> shards, K key) {
    long bits = KeyBits.of(key);
    long now = shards.shardOf(bits).guess(key, bits) < 0 ? UNREAD : ticker.now();
    return find(shards, key, bits, Expiry.KEEP, now);
  }

  /** Returns the stored object. Only a read with no access expiry may bring the time. */
  private @Nullable V find(ShardTable<K, V> shards, K key, long bits, long onAccess, long now) {
    Shard<K, V> shard = shards.shardOf(bits);
    long place = shard.find(key, bits);
    V value = Shard.rowAt(place) < 0 ? null : valueAt(key, shard, place, onAccess, now);
    if (value == null) {
      missed(bits);
    }
    return value;
  }

  private @Nullable V valueAt(K key, Shard<K, V> shard, long place, long onAccess, long now) {
    int row = Shard.rowAt(place);
    shard.markUsed(row);
    boolean timeless = onAccess == Expiry.KEEP && shard.deadlines == null;
    long version = onAccess == Expiry.KEEP ? 0 : shard.word(row);
    long deadline = timeless ? Expiry.NEVER : shard.deadline(row);
    V value = shard.value(row);
    if (value == null
        ? shard.provesAbsence(place)
        : shard.stillHas(place)
            && (timeless
                || (now != UNREAD
                    ? deadline > now
                    : access(shard, row, version, deadline, onAccess) != 0))) {
      return value;
    }
    StoredEntry<V> entry = readLatched(key, onAccess, /* onlyVersion= */ 0);
    return entry == null ? null : ((Kept<V>) entry.value()).object();
  }

  @Nullable StoredEntry<V> readAt(RowCursor<K, V> cursor) {
    StoredEntry<V> entry = tryRead(cursor.shard(), cursor.place(), Expiry.KEEP);
    if (entry != null || isAbsent(cursor.shard(), cursor.place())) {
      return entry;
    }
    return store
        .callAt(cursor.storedKey(), Optional.empty(), reading(Expiry.KEEP, /* onlyVersion= */ 0))
        .run()
        .orElse(null);
  }

  private @Nullable StoredEntry<V> read(K key, Shard<K, V> shard, long place, long onAccess) {
    if (place == Shard.NOWHERE) {
      return null;
    }
    StoredEntry<V> entry = tryRead(shard, place, onAccess);
    return entry != null || isAbsent(shard, place)
        ? entry
        : readLatched(key, onAccess, /* onlyVersion= */ 0);
  }

  private static boolean isAbsent(Shard<?, ?> shard, long place) {
    return shard.value(Shard.rowAt(place)) == null && shard.provesAbsence(place);
  }

  /** Returns null if there is no value, and also if only the segment can tell. */
  private @Nullable StoredEntry<V> tryRead(Shard<K, V> shard, long place, long onAccess) {
    int row = Shard.rowAt(place);
    long version = shard.versionAt(place);
    long deadline = shard.deadline(row);
    V value = shard.value(row);
    int weight = shard.valueWeight(row); // An estimate, so it needs no fence.
    if (value == null || version == 0 || version != shard.word(row)) {
      return null;
    }
    long after = access(shard, row, version, deadline, onAccess);
    return after == 0 ? null : new StoredEntry<>(new Kept<>(value, weight, copier), version, after);
  }

  private void missed(long bits) {
    store.segments.at(table.partOf(bits)).occupancy.missed(KeyBits.hash(bits));
  }

  /** Returns the deadline after an access, or 0 if only the segment can tell. */
  private long access(Shard<K, V> shard, int row, long version, long deadline, long onAccess) {
    if (onAccess == Expiry.KEEP || shard.hasFixedLifetime(row)) {
      return deadline == Expiry.NEVER || deadline > ticker.now() ? deadline : 0;
    }
    long now = ticker.now();
    long later = shard.deadlineAfterAccess(row, now, onAccess);
    if (deadline <= now || later < deadline) {
      return 0;
    } else if (later - deadline <= Math.min(ACCESS_TOLERANCE_NANOS, onAccess >> 10)) {
      return deadline;
    }
    return InPlaceWrites.extend(shard, row, version, now, later) ? later : 0;
  }

  private @Nullable StoredEntry<V> readLatched(K key, long onAccess, long onlyVersion) {
    return store
        .call(key, reading(onAccess, onlyVersion))
        .withoutRow(Optional.empty())
        .timed(onAccess != Expiry.KEEP && onAccess != Expiry.NEVER)
        .run()
        .orElse(null);
  }

  /** Applies access expiry only to {@code onlyVersion}, unless that is 0. */
  private KeyCall.Decision<K, V, Optional<StoredEntry<V>>> reading(
      long onAccess, long onlyVersion) {
    return (mutations, shard, row, now) -> {
      StoredEntry<V> entry = mutations.entry(row, now);
      if (entry == null
          || onAccess == Expiry.KEEP
          || shard.hasFixedLifetime(row)
          || entry.deadline() <= now
          || (onlyVersion != 0 && onlyVersion != entry.version())) {
        return Optional.ofNullable(entry);
      }
      mutations.setDeadline(row, shard.deadlineAfterAccess(row, now, onAccess));
      return Optional.of(new StoredEntry<>(entry.value(), entry.version(), shard.deadline(row)));
    };
  }
}
