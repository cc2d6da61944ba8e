package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.SegmentTags.Link;
import dev.latchkey.store.EntryTags;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A node with room for tags, which other entries do not pay for. It has room for all else too, so
 * nothing ever takes its place.
 */
final class TaggedNode<K, V> extends RefreshingNode<K, V> {
  static final Link[] NO_TAGS = {};

  /** One for each tag. Guarded by the segment's lock, and replaced as a whole. */
  Link[] links = NO_TAGS;

  /** The bytes that the tags take. */
  int tagWeight;

  TaggedNode(K key, int hash, int keyWeight) {
    super(key, hash, keyWeight);
  }

  /** Returns whether a put with these tags needs such a node. */
  static boolean isNeededFor(@Nullable EntryTags tags) {
    return tags != null && !tags.isEmpty();
  }

  static int tagWeightOf(Node<?, ?> node) {
    return node instanceof TaggedNode<?, ?> tagged ? tagged.tagWeight : 0;
  }

  static Link[] linksOf(Node<?, ?> node) {
    return node instanceof TaggedNode<?, ?> tagged ? tagged.links : NO_TAGS;
  }

  static Set<String> tagsOf(Node<?, ?> node) {
    return Arrays.stream(linksOf(node))
        .map(link -> link.tag)
        .collect(Collectors.toUnmodifiableSet());
  }

  static boolean hasTag(Node<?, ?> node, String tag) {
    for (Link link : linksOf(node)) {
      if (link.tag.equals(tag)) {
        return true;
      }
    }
    return false;
  }
}
