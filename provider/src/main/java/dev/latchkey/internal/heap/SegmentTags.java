package dev.latchkey.internal.heap;

import dev.latchkey.internal.classmodel.HeapLayout;
import dev.latchkey.store.EntryTags;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which of one segment's entries have which tag: a list for each tag, through the entries' {@link
 * Link}s. The segment's lock guards it, so a put takes no other, however many entries share its
 * tag. In return, finding a tag's entries takes one lookup in each segment, of which there are at
 * most {@link ShardTable#PARTS}.
 *
 * <p>Like all else in a segment, it follows from the rows, and is built anew after an error.
 */
final class SegmentTags<K> {
  static final Link[] NO_TAGS = {};

  /** An entry's array of links, its cell for that, and its {@link StoredKey}. */
  private static final int BYTES_PER_ENTRY = 56;

  /** A link and a place in the map. A tag is counted as if no other entry had it. */
  private static final int BYTES_PER_TAG = 80;

  /** A hash table never shrinks, so one with less than this fraction of its peak is replaced. */
  private static final int SPARSE_FRACTION = 4;

  private Map<String, Link> firstLinks = Map.of();
  private int peak;

  /** One tag of one entry. */
  static final class Link {
    final StoredKey<?> key;
    final boolean derived;
    String tag;
    private final char weight;
    private @Nullable Link previous;
    private @Nullable Link next;

    private Link(StoredKey<?> key, String tag, boolean derived) {
      this.key = key;
      this.tag = tag;
      this.derived = derived;
      this.weight = (char) (BYTES_PER_TAG + HeapLayout.string(tag));
    }
  }

  /** Returns whether a put with these tags needs the column of links. */
  static boolean areAny(@Nullable EntryTags tags) {
    return tags != null && !tags.isEmpty();
  }

  static long weightOf(Link[] links) {
    long weight = links.length == 0 ? 0 : BYTES_PER_ENTRY;
    for (Link link : links) {
      weight += link.weight;
    }
    return weight;
  }

  static Set<String> tagsOf(Link[] links) {
    return Arrays.stream(links).map(link -> link.tag).collect(Collectors.toUnmodifiableSet());
  }

  static boolean hasTag(Link[] links, String tag) {
    for (Link link : links) {
      if (link.tag.equals(tag)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the links that a put leaves the row with. They are its own if nothing changes. */
  static Link[] after(Shard<?, ?> rows, int row, @Nullable EntryTags tags) {
    Link[] before = rows.links(row);
    if (tags == null || rows.links == null) {
      return before;
    }
    StoredKey<?> key = rows.storedKey(row);
    List<Link> links = new ArrayList<>();
    if (tags.given() == null) {
      for (Link link : before) {
        if (!link.derived) {
          links.add(new Link(key, link.tag, /* derived= */ false));
        }
      }
    } else {
      tags.given().forEach(tag -> links.add(new Link(key, tag, /* derived= */ false)));
    }
    int given = links.size();
    for (String tag : tags.derived()) {
      if (given == 0 || links.stream().noneMatch(link -> link.tag.equals(tag))) {
        links.add(new Link(key, tag, /* derived= */ true));
      }
    }
    return areSame(links, before) ? before : links.toArray(NO_TAGS);
  }

  /** Takes in an entry from the segment that this one replaces. */
  void adopt(Link[] links) {
    for (Link link : links) {
      add(link);
    }
  }

  /** Brings the index in step with an entry whose links have changed. */
  void changed(Link[] before, Link[] after) {
    if (after == before) {
      return;
    }
    for (Link link : before) {
      remove(link);
    }
    adopt(after);
    if (firstLinks.size() < peak / SPARSE_FRACTION || firstLinks.isEmpty()) {
      firstLinks = firstLinks.isEmpty() ? Map.of() : new HashMap<>(firstLinks);
      peak = firstLinks.size();
    }
  }

  /** Adds the keys with one of the tags, which is the rarest. */
  @SuppressWarnings("unchecked") // Only this store's keys are linked here.
  void addWithRarestOf(List<String> tags, Collection<StoredKey<K>> keys) {
    Link first = firstLinks.get(tags.get(tags.size() == 1 ? 0 : indexOfRarest(tags)));
    for (Link link = first; link != null; link = link.next) {
      keys.add((StoredKey<K>) link.key);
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
