package dev.latchkey.internal.heap;

import dev.latchkey.store.Expiry;
import dev.latchkey.store.RefreshClaim;
import dev.latchkey.store.StoreRefreshes;
import dev.latchkey.store.StoredEntry;
import org.jspecify.annotations.Nullable;

/** Says which entries are due, and hands out their reloads. None of it takes a lock or a latch. */
final class HeapRefreshes<K, V> implements StoreRefreshes<K, V> {
  private final HeapStore<K, V> store;
  private final NodeTable<K, V> table;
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
    RefreshingNode<K, V> node = nodeOf(key);
    if (node == null) {
      return null;
    }
    long deadline = node.deadline;
    V value = node.value;
    long now = ticker.now();
    if (value == null || deadline <= now || RefreshingNode.hasCome(node.nextReload, now)) {
      return null;
    } else if (onAccess != Expiry.KEEP) {
      return store.reads().get(key, onAccess);
    }
    node.markUsed();
    return copier.copies() ? copier.handOut(value) : value;
  }

  @Override
  public boolean isDue(K key, StoredEntry<V> entry) {
    RefreshingNode<K, V> node = nodeOf(key);
    return node != null && isDue(node, node.nextReload, ticker.now());
  }

  /** A write that comes after the check of the version changes the word, or overwrites it later. */
  @Override
  public @Nullable RefreshClaim claim(K key, long version, long span) {
    RefreshingNode<K, V> node = nodeOf(key);
    if (node == null) {
      return null;
    }
    long seen = node.nextReload;
    long now = ticker.now();
    if (!isDue(node, seen, now) || node.word != version || node.value == null) {
      return null;
    }
    var turn = new ReloadTurn(node, seen);
    return turn.moveTo(now, span) ? turn : null;
  }

  @Override
  public long lease() {
    return Expiry.NEVER;
  }

  private @Nullable RefreshingNode<K, V> nodeOf(K key) {
    return table.get(key, key.hashCode()) instanceof RefreshingNode<K, V> node ? node : null;
  }

  /** The lease is read without the latch. If that misses a lock, the reload's write meets it. */
  private static boolean isDue(RefreshingNode<?, ?> node, long nextReload, long now) {
    NodeClaims<?, ?> claims = node.claims;
    Lease<?> lease = claims == null ? null : claims.lease;
    return RefreshingNode.hasCome(nextReload, now)
        && node.deadline > now
        && (lease == null || lease.endsAt() <= now);
  }

  private final class ReloadTurn implements RefreshClaim {
    private final RefreshingNode<K, V> node;
    private final int earlierTries;

    /** What the node has for as long as this turn is the latest. */
    private volatile long nextReload;

    ReloadTurn(RefreshingNode<K, V> node, long nextReload) {
      this.node = node;
      this.nextReload = nextReload;
      this.earlierTries = RefreshingNode.triesIn(nextReload);
    }

    @Override
    public int earlierTries() {
      return earlierTries;
    }

    @Override
    public void postpone(long span) {
      moveTo(ticker.now(), span);
    }

    boolean moveTo(long now, long span) {
      long moved = RefreshingNode.nextReload(now, span, earlierTries + 1);
      boolean latest = node.replaceNextReload(nextReload, moved);
      if (latest) {
        nextReload = moved;
      }
      return latest;
    }
  }
}
