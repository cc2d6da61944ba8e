package dev.latchkey.internal.heap;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.store.EntryCursor;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Scan;
import dev.latchkey.store.StoreReads;
import dev.latchkey.store.StoredEntry;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The reads. They take no lock and read the clock at most once, unless the entry is past its
 * deadline or is being written at that instant.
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
  private final NodeTable<K, V> table;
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
    return handOut(copier, find(table, key, key.hashCode(), onAccess, UNREAD));
  }

  /**
   * A get is mostly waiting for memory, and the shorter it is, the more of the next overlaps it.
   */
  @Override
  public Function<K, @Nullable V> getter(long onAccess, Expiry onWrite) {
    if (onAccess != Expiry.KEEP) {
      return StoreReads.super.getter(onAccess, onWrite);
    }
    NodeTable<K, V> nodes = table;
    ValueCopier copying = copier;
    if (onWrite.isFinite() && onWrite.onCreate() != 0 && onWrite.onUpdate() != 0) {
      return key -> handOut(copying, findExpiring(nodes, key));
    }
    return copier.copies()
        ? key -> handOut(copying, find(nodes, key, key.hashCode(), Expiry.KEEP, UNREAD))
        : key -> find(nodes, key, key.hashCode(), Expiry.KEEP, UNREAD);
  }

  @Override
  public @Nullable StoredEntry<V> read(K key, long onAccess, long knownVersion) {
    int hash = key.hashCode();
    Node<K, V> node = table.get(key, hash);
    StoredEntry<V> entry = node == null ? null : read(node, onAccess);
    if (node != null && entry != null) {
      node.markUsed();
    } else {
      missed(hash);
    }
    return entry;
  }

  @Override
  public void prefetch(List<?> keys) {
    NodePrefetcher.prefetch(table, keys);
  }

  @Override
  public boolean contains(K key) {
    Node<K, V> node = table.get(key, key.hashCode());
    return node != null && read(node, Expiry.KEEP) != null;
  }

  @Override
  public long access(K key, long version, long onAccess) {
    Node<K, V> node = table.get(key, key.hashCode());
    StoredEntry<V> entry = node == null ? null : readLatched(node, onAccess, version);
    return entry != null && entry.version() == version ? entry.deadline() : 0;
  }

  @Override
  public Scan<K, V> scan() {
    Iterator<Node<K, V>> nodes = store.nodes();
    return count -> {
      List<Map.Entry<K, StoredEntry<V>>> entries = new ArrayList<>();
      while (entries.size() < count && nodes.hasNext()) {
        Node<K, V> node = nodes.next();
        StoredEntry<V> entry = read(node, Expiry.KEEP);
        if (entry != null) {
          entries.add(Map.entry(node.key, entry));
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

  private static <V> @Nullable V handOut(ValueCopier copier, @Nullable V stored) {
    return stored == null ? null : copier.handOut(stored);
  }

  /**
   * Reading the clock waits for every load before it. So this reads it before the node, whose cache
   * miss then overlaps with what follows. An entry that outlasts a time within the call was alive
   * then, or a write has since given it the old deadline or a lifetime. That lifetime must not be
   * zero, or a value would be seen that nobody should.
   */
  private @Nullable V findExpiring(NodeTable<K, V> nodes, K key) {
    int hash = key.hashCode();
    long now = nodes.peek(hash, /* distance= */ 0) == null ? UNREAD : ticker.now();
    return find(nodes, key, hash, Expiry.KEEP, now);
  }

  /** Returns the stored object. Only a read with no access expiry may bring the time. */
  private @Nullable V find(NodeTable<K, V> nodes, K key, int hash, long onAccess, long now) {
    Node<K, V> node = nodes.get(key, hash);
    V value = node == null ? null : valueOf(node, onAccess, now);
    if (value == null) {
      missed(hash);
    }
    return value;
  }

  private @Nullable V valueOf(Node<K, V> node, long onAccess, long now) {
    node.markUsed();
    if (onAccess == Expiry.KEEP && node.getClass() == Node.class) {
      return node.value;
    }
    long version = onAccess == Expiry.KEEP ? 0 : node.word;
    long deadline = node.deadline();
    V value = node.value;
    if (value == null
        || (now != UNREAD ? deadline > now : access(node, version, deadline, onAccess) != 0)) {
      return value;
    }
    StoredEntry<V> entry = readLatched(node, onAccess, /* onlyVersion= */ 0);
    return entry == null ? null : ((Kept<V>) entry.value()).object();
  }

  @Nullable StoredEntry<V> read(Node<K, V> node, long onAccess) {
    long version = node.word;
    long deadline = node.deadline();
    V value = node.value;
    int weight = node.valueWeight();
    VarHandle.acquireFence();
    boolean consistent = version > 0 && version == node.word;
    if (consistent && value == null) {
      return null;
    }
    long after = consistent ? access(node, version, deadline, onAccess) : 0;
    return after == 0 || value == null
        ? readLatched(node, onAccess, /* onlyVersion= */ 0)
        : new StoredEntry<>(new Kept<>(value, weight, copier), version, after);
  }

  private void missed(int hash) {
    store.segments.at(table.partOf(hash)).occupancy.missed(hash);
  }

  /** Returns the deadline after an access, or 0 if only the segment can tell. */
  private long access(Node<K, V> node, long version, long deadline, long onAccess) {
    if (onAccess == Expiry.KEEP || node.has(Node.FIXED_LIFETIME)) {
      return deadline == Expiry.NEVER || deadline > ticker.now() ? deadline : 0;
    }
    long now = ticker.now();
    long later = CappedNode.deadlineAfterAccess(node, now, onAccess);
    if (deadline <= now || later < deadline) {
      return 0;
    } else if (later - deadline <= Math.min(ACCESS_TOLERANCE_NANOS, onAccess >> 10)) {
      return deadline;
    }
    return InPlaceWrites.extend((TimedNode<K, V>) node, version, now, later) ? later : 0;
  }

  /** Applies access expiry only to {@code onlyVersion}, unless that is 0. */
  private @Nullable StoredEntry<V> readLatched(Node<K, V> found, long onAccess, long onlyVersion) {
    return store
        .callAt(
            found,
            Optional.<StoredEntry<V>>empty(),
            (mutations, node, now) -> {
              StoredEntry<V> entry = mutations.entry(node, now);
              if (entry == null
                  || onAccess == Expiry.KEEP
                  || node.has(Node.FIXED_LIFETIME)
                  || entry.deadline() <= now
                  || (onlyVersion != 0 && onlyVersion != entry.version())) {
                return Optional.ofNullable(entry);
              }
              mutations.setDeadline(node, CappedNode.deadlineAfterAccess(node, now, onAccess));
              return Optional.of(
                  new StoredEntry<>(entry.value(), entry.version(), node.deadline()));
            })
        .timed(onAccess != Expiry.KEEP && onAccess != Expiry.NEVER)
        .run()
        .orElse(null);
  }
}
