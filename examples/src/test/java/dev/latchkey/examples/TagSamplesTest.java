package dev.latchkey.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.PrivateCacheManager;
import dev.latchkey.locking.LockingCache;
import java.util.Map;
import java.util.Set;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The samples of docs/tags.md. */
class TagSamplesTest {
  record Product(String brand) {}

  @AutoClose private final CacheManager manager = new PrivateCacheManager();

  @Test
  void aTagFindsAndRemovesItsEntries() {
    LockingCache<String, String> pages =
        LockingCache.of(manager.createCache("pages", new LatchkeyConfiguration<String, String>()));

    pages.withTags("product:7", "tenant:acme").put("/p/7", "<h1>Pen</h1>");
    pages.withTags("product:7", "product:8").get("/offers", this::render);

    Map<String, String> ofAcme = pages.getByAnyTag(Set.of("tenant:acme"));
    long removed = pages.removeByTag("product:7");

    assertThat(ofAcme).containsOnlyKeys("/p/7");
    assertThat(removed).isEqualTo(2);
  }

  @Test
  void aTaggerDerivesTags() {
    var settings =
        new LatchkeyConfiguration<Long, Product>()
            .setTagger((id, product) -> Set.of("brand:" + product.brand()));
    LockingCache<Long, Product> products =
        LockingCache.of(manager.createCache("products", settings));

    products.put(7L, new Product("acme"));

    assertThat(products.getTags(7L)).containsExactly("brand:acme");
  }

  private String render(String path) {
    return "<h1>" + path + "</h1>";
  }
}
