package dev.latchkey.internal.heap;

import dev.latchkey.store.RemovalPass;
import dev.latchkey.store.StoreTags;
import dev.latchkey.store.StoredEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The calls about tags. Each segment's {@link SegmentTags} names the candidates, and a turn at each
 * one's latch decides, since it may have changed in between.
 */
final class HeapTags<K, V> implements StoreTags<K, V> {
  /** How many keys are prefetched together. */
  private static final int GROUP = 64;

  private final HeapStore<K, V> store;
  private final HeapWrites<K, V> writes;

  HeapTags(HeapStore<K, V> store, HeapWrites<K, V> writes) {
    this.store = store;
    this.writes = writes;
  }

  @Override
  public @Nullable Set<String> of(K key, long version) {
    return store
        .<Optional<Set<String>>>call(
            key,
            (mutations, shard, row, now) ->
                shard.isPresent(row, now) && (version == 0 || version == shard.version(row))
                    ? Optional.of(SegmentTags.tagsOf(shard.links(row)))
                    : Optional.empty())
        .withoutRow(Optional.empty())
        .run()
        .orElse(null);
  }

  @Override
  public List<Map.Entry<K, StoredEntry<V>>> withAll(Set<String> tags) {
    KeyCall.Decision<K, V, Optional<StoredEntry<V>>> read =
        (mutations, shard, row, now) -> {
          if (!tags.stream().allMatch(tag -> SegmentTags.hasTag(shard.links(row), tag))) {
            return Optional.empty();
          }
          shard.markUsed(row);
          return Optional.ofNullable(mutations.entry(row, now));
        };
    List<Map.Entry<K, StoredEntry<V>>> entries = new ArrayList<>();
    new Candidates(tags)
        .forEachRemaining(
            key ->
                store
                    .callAt(key, Optional.<StoredEntry<V>>empty(), read)
                    .run()
                    .ifPresent(entry -> entries.add(Map.entry(key.key(), entry))));
    return entries;
  }

  @Override
  public RemovalPass<K, V> remove(String tag, boolean leaveEntries) {
    store.tagStamps.stamp(tag);
    Iterator<StoredKey<K>> keys = new Candidates(Set.of(tag));
    return sink -> keys.hasNext() ? writes.removeSome(keys, tag, leaveEntries, sink) : null;
  }

  @Override
  public void missedRemovals() {
    store.tagStamps.stampAll();
  }

  /**
   * The keys that may have all the tags. They are taken from one segment at a time, and handed out
   * in groups that have been prefetched.
   */
  private final class Candidates implements Iterator<StoredKey<K>> {
    private final List<String> tags;
    private final Queue<StoredKey<K>> found = new ArrayDeque<>();
    private int prefetched;
    private int nextPart;

    Candidates(Set<String> tags) {
      this.tags = List.copyOf(tags);
    }

    @Override
    public boolean hasNext() {
      if (prefetched == 0) {
        while (found.size() < GROUP && nextPart < ShardTable.PARTS) {
          nextPart = store.segments.locked(nextPart, this::collect);
        }
        prefetched = Math.min(found.size(), GROUP);
        RowPrefetcher.prefetchTagged(store.table, found.iterator(), prefetched);
      }
      return prefetched > 0;
    }

    @Override
    public StoredKey<K> next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      prefetched--;
      return found.remove();
    }

    /** Returns the part that follows the segment. */
    private int collect(Segment<K, V> segment) {
      segment.mutations.tags.addWithRarestOf(tags, found);
      return segment.endPart;
    }
  }
}
