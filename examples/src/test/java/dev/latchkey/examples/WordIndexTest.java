package dev.latchkey.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WordIndexTest {
  private final CacheManager manager = new LatchkeyCachingProvider().getCacheManager();
  private final LockingCache<String, String> documents =
      LockingCache.of(
          manager.createCache(
              "documents", new LatchkeyConfiguration<String, String>().setFeedRetention(10)));

  @AfterEach
  void close() {
    manager.close();
  }

  @Test
  void staysInStepWithTheCache() throws InterruptedException {
    documents.put("a", "Red fox, red hen");
    try (WordIndex index = new WordIndex(documents)) {
      documents.put("b", "red door");
      assertThat(index.search("RED")).containsExactlyInAnyOrder("a", "b");

      documents.put("a", "grey fox");
      documents.remove("b");
      assertThat(index.search("red")).isEmpty();
      assertThat(index.search("fox")).containsExactly("a");
      assertThat(index.rebuilds()).isZero();
    }
  }

  @Test
  void rebuildsItselfAfterFallingBehindAndAfterAClear() throws InterruptedException {
    documents.put("old", "fox");
    try (WordIndex index = new WordIndex(documents)) {
      assertThat(index.search("fox")).containsExactly("old");

      documents.remove("old");
      for (int i = 0; i < 100; i++) {
        documents.put("new" + i, "fox");
      }
      assertThat(index.search("fox")).hasSize(100).doesNotContain("old");
      assertThat(index.rebuilds()).isEqualTo(1);

      documents.clear();
      assertThat(index.search("fox")).isEmpty();
      assertThat(index.rebuilds()).isEqualTo(2);
    }
  }
}
