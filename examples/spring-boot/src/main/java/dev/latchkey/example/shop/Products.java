package dev.latchkey.example.shop;

import java.util.List;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

/** A slow look-up behind an annotation. */
@Service
class Products {
  record Product(String sku, List<String> tags) {}

  @Cacheable(cacheNames = "products", sync = true)
  public Product find(String sku) {
    return loadFromDatabase(sku);
  }

  private static Product loadFromDatabase(String sku) {
    System.out.println("Loading " + sku);
    return new Product(sku, List.of("loose", "green"));
  }
}
