package dev.latchkey.internal.cache;

import dev.latchkey.Tagger;
import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.store.EntryTags;
import dev.latchkey.store.StoreTags;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Write;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives writes their tags, and finds and removes entries by them. */
final class TaggedEntries<K, V> {
  final TagRules rules;

  private final CacheRuntime<K, V> cache;
  private final StoreTags<K, V> store;
  private final @Nullable Tagger<? super K, ? super V> tagger;

  TaggedEntries(CacheRuntime<K, V> cache) {
    this.cache = cache;
    this.store = cache.store.tags();
    this.tagger = cache.settings.getTagger();
    this.rules = new TagRules("Cache '" + cache.name + "'");
  }

  /** Returns whether the view's puts may change an entry's tags. */
  boolean areGivenBy(View<V> view) {
    return tagger != null || view.tags() != null;
  }

  /** Returns the put with the tags that the view and the tagger give its value. */
  Write<V> tag(Write<V> put, K key, V value, View<V> view) {
    if (!areGivenBy(view)) {
      return put;
    }
    Function<? super V, Set<String>> ofView = view.tags();
    Set<String> given = ofView == null ? null : ofView.apply(value);
    Set<String> derived = tagger == null ? Set.of() : rules.ofEntry(tagger.tagsOf(key, value));
    var tags = new EntryTags(given, derived);
    if (given != null && given.size() + derived.size() > TagRules.MOST_TAGS) {
      rules.checkCount(tags.stream().distinct().count());
    }
    return put.tagged(tags);
  }

  /** An entry that cannot be decoded may count as absent. */
  Set<String> of(K key) {
    Set<String> tags = store.of(key, /* version= */ 0);
    return tags == null || tags.isEmpty() || !cache.store.reads().contains(key) ? Set.of() : tags;
  }

  Map<K, V> withAny(Collection<String> tags) {
    return find(rules.each(tags).stream().map(Set::of).toList());
  }

  Map<K, V> withAll(Collection<String> tags) {
    Set<String> all = rules.each(tags);
    if (all.isEmpty()) {
      throw new IllegalArgumentException(
          cache.errors.aboutCache("getByAllTags needs a tag. Iterate to get every entry."));
    }
    // An entry can keep as many as one write gives, beside those of the tagger.
    return all.size() > 2 * TagRules.MOST_TAGS ? new HashMap<>() : find(List.of(all));
  }

  /** Returns how many entries it removed. */
  long remove(String tag, boolean throughWriter) {
    WriteThrough<K, V> writer = throughWriter ? cache.writer : null;
    return new RemovalPassRun<>(
            cache,
            store.remove(rules.check(tag), /* leaveEntries= */ writer != null),
            left -> cache.bulkWrites.deleteIf(left, key -> has(key, tag), writer))
        .complete();
  }

  private boolean has(K key, String tag) {
    Set<String> tags = store.of(key, /* version= */ 0);
    return tags != null && tags.contains(tag);
  }

  /** Each entry is a hit and an access, as it is to an iterator. */
  private Map<K, V> find(List<Set<String>> alternatives) {
    long start = cache.statistics.start(CacheStatistics.GET);
    Map<K, StoredEntry<V>> found = new HashMap<>();
    for (Set<String> all : alternatives) {
      store.withAll(all).forEach(entry -> found.put(entry.getKey(), entry.getValue()));
    }
    Map<K, V> values = new HashMap<>();
    found.forEach(
        (key, entry) -> {
          cache.reads.accessed(key, entry);
          values.put(cache.store.reads().detachKey(key), entry.value().unpack());
        });
    cache.statistics.lookedUp(values.size(), /* missed= */ 0, start);
    return values;
  }
}
