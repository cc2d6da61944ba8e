package dev.latchkey.internal.heap;

import dev.latchkey.store.Expiry;
import dev.latchkey.store.RefreshClaim;
import dev.latchkey.store.StoreRefreshes;
import dev.latchkey.store.StoredEntry;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says which entries are due, and hands out their reloads. Only the latter takes a lock. */
final class HeapRefreshes<K, V> implements StoreRefreshes<K, V> {
  private final HeapStore<K, V> store;
  private final ShardTable<K, V> table;
  private final ValueCopier copier;
  private final Ticker ticker;

  HeapRefreshes(HeapStore<K, V> store) {
    this.store = store;
    this.table = store.table;
    this.copier = store.copier;
    this.ticker = store.ticker;
  }

  /** One reading of the clock serves both expiry and refresh. */
  @Override
  public @Nullable V getIfFresh(K key, long onAccess) {
    long bits = KeyBits.of(key);
    Shard<K, V> shard = table.shardOf(bits);
    long place = shard.find(key, bits);
    if (place == Shard.NOWHERE) {
      return null;
    }
    int row = Shard.rowAt(place);
    long deadline = shard.deadline(row);
    long nextReload = shard.nextReload(row);
    V value = shard.value(row);
    long now = ticker.now();
    if (value == null
        || !shard.stillHas(place)
        || deadline <= now
        || NextReload.hasCome(nextReload, now)) {
      return null;
    } else if (onAccess != Expiry.KEEP) {
      return store.reads().get(key, onAccess);
    }
    shard.markUsed(row);
    return copier.copies() ? copier.handOut(value) : value;
  }

  @Override
  public boolean isDue(K key, StoredEntry<V> entry) {
    long bits = KeyBits.of(key);
    Shard<K, V> shard = table.shardOf(bits);
    int row = Shard.rowAt(shard.find(key, bits));
    return row >= 0 && isDue(shard, row, ticker.now());
  }

  @Override
  public @Nullable RefreshClaim claim(K key, long version, long span) {
    return store
        .<Optional<RefreshClaim>>call(
            key,
            (mutations, shard, row, now) -> {
              if (!isDue(shard, row, now) || shard.version(row) != version) {
                return Optional.empty();
              }
              var turn = new ReloadTurn(shard.storedKey(row), shard.nextReload(row));
              turn.moveTo(shard, row, now, span);
              return Optional.of(turn);
            })
        .withoutRow(Optional.empty())
        .run()
        .orElse(null);
  }

  @Override
  public long lease() {
    return Expiry.NEVER;
  }

  /** Without the latch this is a hint. */
  private boolean isDue(Shard<K, V> shard, int row, long now) {
    Lease<K> lease = shard.lease(row);
    return NextReload.hasCome(shard.nextReload(row), now)
        && shard.hasValue(row)
        && shard.deadline(row) > now
        && (lease == null || lease.endsAt() <= now);
  }

  private final class ReloadTurn implements RefreshClaim {
    private final StoredKey<K> key;
    private final int earlierTries;

    /** What the row has for as long as this turn is the latest. Guarded by its latch. */
    private long nextReload;

    ReloadTurn(StoredKey<K> key, long nextReload) {
      this.key = key;
      this.nextReload = nextReload;
      this.earlierTries = NextReload.tries(nextReload);
    }

    @Override
    public int earlierTries() {
      return earlierTries;
    }

    @Override
    public void postpone(long span) {
      store.callAt(key, false, (mutations, shard, row, now) -> moveTo(shard, row, now, span)).run();
    }

    boolean moveTo(Shard<K, V> shard, int row, long now, long span) {
      boolean latest = shard.nextReload(row) == nextReload;
      if (latest) {
        nextReload = NextReload.after(now, span, earlierTries + 1);
        shard.setNextReload(row, nextReload);
      }
      return latest;
    }
  }
}
