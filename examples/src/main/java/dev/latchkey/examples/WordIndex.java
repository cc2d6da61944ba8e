package dev.latchkey.examples;

import dev.latchkey.locking.Change;
import dev.latchkey.locking.ChangeFeed;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Finds the documents in a cache that contain a word. It follows the cache's changes, and rebuilds
 * itself from a snapshot when it has missed some. Use it from one thread.
 */
public final class WordIndex implements AutoCloseable {
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]+");

  private final Map<String, Set<String>> idsByWord = new HashMap<>();
  private final Map<String, List<String>> wordsById = new HashMap<>();
  private final LockingCache<String, String> documents;
  private ChangeFeed<String, String> feed;
  private int rebuilds;

  /** Starts an index of texts by their ids. */
  public WordIndex(LockingCache<String, String> documents) {
    this.documents = documents;
    this.feed = documents.changes(FeedStart.snapshot());
  }

  /** Catches up with the cache, and returns the ids of the documents that contain the word. */
  public Set<String> search(String word) throws InterruptedException {
    catchUp();
    return Set.copyOf(idsByWord.getOrDefault(word.toLowerCase(Locale.ROOT), Set.of()));
  }

  /** Returns how often a gap made the index start again. */
  public int rebuilds() {
    return rebuilds;
  }

  @Override
  public void close() {
    feed.close();
  }

  private void catchUp() throws InterruptedException {
    while (true) {
      try {
        List<Change<String, String>> changes = feed.poll(500, Duration.ZERO);
        changes.forEach(this::apply);
        if (changes.isEmpty() && feed.snapshotComplete()) {
          return;
        }
      } catch (FeedGapException gap) {
        idsByWord.clear();
        wordsById.clear();
        rebuilds++;
        feed.close();
        feed = documents.changes(FeedStart.snapshot());
      }
    }
  }

  /**
   * A snapshot may report a key twice, so this trusts its own records, not the change's old value.
   */
  private void apply(Change<String, String> change) {
    String id = change.key();
    for (String word : wordsById.getOrDefault(id, List.of())) {
      idsByWord.computeIfPresent(word, (same, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids);
    }
    String text = change.value();
    if (text == null) {
      wordsById.remove(id);
      return;
    }
    List<String> words =
        WORD.matcher(text.toLowerCase(Locale.ROOT)).results().map(MatchResult::group).toList();
    wordsById.put(id, words);
    words.forEach(word -> idsByWord.computeIfAbsent(word, absent -> new HashSet<>()).add(id));
  }
}
