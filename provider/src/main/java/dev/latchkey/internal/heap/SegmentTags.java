package dev.latchkey.internal.heap;

import dev.latchkey.internal.classmodel.HeapLayout;
import dev.latchkey.store.EntryTags;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which of one segment's entries have which tag: a list for each tag, through the entries' {@link
 * Link}s. The segment's lock guards it, so a put takes no other, however many entries share its
 * tag. In return, finding a tag's entries takes one lookup in each segment, of which there are at
 * most {@link NodeTable#PARTS}.
 *
 * <p>Like all else in a segment, it follows from the nodes, and is built anew after an error.
 */
final class SegmentTags<K, V> {
  /**
   * What a {@link TaggedNode} has more than the node that {@link Occupancy} counts, with its array.
   */
  private static final int BYTES_PER_ENTRY = 40;

  /** A link and a place in the map. A tag is counted as if no other entry had it. */
  private static final int BYTES_PER_TAG = 80;

  /** A hash table never shrinks, so one with less than this fraction of its peak is replaced. */
  private static final int SPARSE_FRACTION = 4;

  private final Occupancy<K, V> occupancy;
  private Map<String, Link> firstLinks = Map.of();
  private int peak;

  /** One tag of one entry. */
  static final class Link {
    final TaggedNode<?, ?> node;
    final boolean derived;
    String tag;
    private @Nullable Link previous;
    private @Nullable Link next;

    private Link(TaggedNode<?, ?> node, String tag, boolean derived) {
      this.node = node;
      this.tag = tag;
      this.derived = derived;
    }
  }

  SegmentTags(Occupancy<K, V> occupancy) {
    this.occupancy = occupancy;
  }

  /** Returns the links that a put leaves the node with. They are its own if nothing changes. */
  static Link[] after(TaggedNode<?, ?> node, @Nullable EntryTags tags) {
    if (tags == null) {
      return node.links;
    }
    List<Link> links = new ArrayList<>();
    if (tags.given() == null) {
      for (Link link : node.links) {
        if (!link.derived) {
          links.add(new Link(node, link.tag, /* derived= */ false));
        }
      }
    } else {
      tags.given().forEach(tag -> links.add(new Link(node, tag, /* derived= */ false)));
    }
    int given = links.size();
    for (String tag : tags.derived()) {
      if (given == 0 || links.stream().noneMatch(link -> link.tag.equals(tag))) {
        links.add(new Link(node, tag, /* derived= */ true));
      }
    }
    return areSame(links, node.links) ? node.links : links.toArray(TaggedNode.NO_TAGS);
  }

  /** Takes in a node from the segment that this one replaces. */
  void adopt(TaggedNode<K, V> node) {
    if (node.value == null) {
      // An error has come between the end of its value and that of its tags.
      node.links = TaggedNode.NO_TAGS;
      node.tagWeight = 0;
    }
    for (Link link : node.links) {
      add(link);
    }
  }

  /** Brings the index and the occupancy in step with a node that had those links before. */
  void changed(TaggedNode<K, V> node, Link[] before) {
    if (node.links == before) {
      return;
    }
    for (Link link : before) {
      remove(link);
    }
    long weight = node.links.length == 0 ? 0 : BYTES_PER_ENTRY;
    for (Link link : node.links) {
      add(link);
      weight += BYTES_PER_TAG + HeapLayout.string(link.tag);
    }
    occupancy.reweighTags(node, (int) weight);
    if (firstLinks.size() < peak / SPARSE_FRACTION || firstLinks.isEmpty()) {
      firstLinks = firstLinks.isEmpty() ? Map.of() : new HashMap<>(firstLinks);
      peak = firstLinks.size();
    }
  }

  /** Adds the nodes with one of the tags, which is the rarest. */
  @SuppressWarnings("unchecked") // Only this store's nodes are linked here.
  void addWithRarestOf(List<String> tags, Collection<Node<K, V>> nodes) {
    Link first = firstLinks.get(tags.get(tags.size() == 1 ? 0 : indexOfRarest(tags)));
    for (Link link = first; link != null; link = link.next) {
      nodes.add((Node<K, V>) link.node);
    }
  }

  /** Goes along all the lists in step until one ends, so that a long list costs no more. */
  private int indexOfRarest(List<String> tags) {
    List<@Nullable Link> reached = new ArrayList<>();
    tags.forEach(tag -> reached.add(firstLinks.get(tag)));
    for (int i = 0; ; i = (i + 1) % tags.size()) {
      Link link = reached.get(i);
      if (link == null) {
        return i;
      }
      reached.set(i, link.next);
    }
  }

  /** Shares the text of the tag with the other entries that have it. */
  private void add(Link link) {
    if (peak == 0) {
      firstLinks = new HashMap<>();
    }
    Link first = firstLinks.putIfAbsent(link.tag, link);
    peak = Math.max(peak, firstLinks.size());
    link.previous = first;
    link.next = first == null ? null : first.next;
    if (first != null) {
      link.tag = first.tag;
      first.next = link;
    }
    if (link.next != null) {
      link.next.previous = link;
    }
  }

  private void remove(Link link) {
    Link next = link.next;
    if (next != null) {
      next.previous = link.previous;
    }
    if (link.previous != null) {
      link.previous.next = next;
    } else if (next != null) {
      firstLinks.put(link.tag, next);
    } else {
      firstLinks.remove(link.tag);
    }
  }

  private static boolean areSame(List<Link> some, Link[] others) {
    boolean same = some.size() == others.length;
    for (int i = 0; same && i < others.length; i++) {
      same = some.get(i).derived == others[i].derived && some.get(i).tag.equals(others[i].tag);
    }
    return same;
  }
}
