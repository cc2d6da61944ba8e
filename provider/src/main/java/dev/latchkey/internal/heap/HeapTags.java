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
  /** How many nodes are prefetched together. */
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
            (mutations, node, now) ->
                node.isPresent(now) && (version == 0 || version == node.version())
                    ? Optional.of(TaggedNode.tagsOf(node))
                    : Optional.empty())
        .withoutNode(Optional.empty())
        .run()
        .orElse(null);
  }

  @Override
  public List<Map.Entry<K, StoredEntry<V>>> withAll(Set<String> tags) {
    KeyCall.Decision<K, V, Optional<StoredEntry<V>>> read =
        (mutations, node, now) -> {
          if (!tags.stream().allMatch(tag -> TaggedNode.hasTag(node, tag))) {
            return Optional.empty();
          }
          node.markUsed();
          return Optional.ofNullable(mutations.entry(node, now));
        };
    List<Map.Entry<K, StoredEntry<V>>> entries = new ArrayList<>();
    new Candidates(tags)
        .forEachRemaining(
            node ->
                store
                    .callAt(node, Optional.<StoredEntry<V>>empty(), read)
                    .run()
                    .ifPresent(entry -> entries.add(Map.entry(node.key, entry))));
    return entries;
  }

  @Override
  public RemovalPass<K, V> remove(String tag, boolean leaveEntries) {
    store.tagStamps.stamp(tag);
    Iterator<Node<K, V>> nodes = new Candidates(Set.of(tag));
    return sink -> nodes.hasNext() ? writes.removeSome(nodes, tag, leaveEntries, sink) : null;
  }

  @Override
  public void missedRemovals() {
    store.tagStamps.stampAll();
  }

  /**
   * The nodes that may have all the tags. They are taken from one segment at a time, and handed out
   * in groups that have been prefetched.
   */
  private final class Candidates implements Iterator<Node<K, V>> {
    private final List<String> tags;
    private final Queue<Node<K, V>> found = new ArrayDeque<>();
    private int prefetched;
    private int nextPart;

    Candidates(Set<String> tags) {
      this.tags = List.copyOf(tags);
    }

    @Override
    public boolean hasNext() {
      if (prefetched == 0) {
        while (found.size() < GROUP && nextPart < NodeTable.PARTS) {
          nextPart = store.segments.locked(nextPart, this::collect);
        }
        prefetched = Math.min(found.size(), GROUP);
        NodePrefetcher.prefetchTagged(store.table, found.iterator(), prefetched);
      }
      return prefetched > 0;
    }

    @Override
    public Node<K, V> next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      prefetched--;
      return found.remove();
    }

    /** Returns the part that follows the segment. */
    private int collect(Segment<K, V> segment) {
      segment.mutations.tags.addWithRarestOf(tags, found);
      return segment.shard.endPart;
    }
  }
}
