package dev.latchkey.example.shop;

import dev.latchkey.spring.CacheEvictTags;
import dev.latchkey.spring.CacheTags;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

/** A slow look-up, whose results each instance keeps near and a tag evicts by their brand. */
@Service
class Products {
  record Product(String sku, String brand, int cents) {}

  @CacheTags("'brand:' + #result.brand")
  @Cacheable(cacheNames = "products", sync = true)
  public Product find(String sku) {
    return loadFromDatabase(sku);
  }

  @CacheEvictTags("'brand:' + #brand")
  public void setPrice(String brand, int cents) {
    Database.PRICES.put(brand, cents);
  }

  private static Product loadFromDatabase(String sku) {
    System.out.println("Loading " + sku);
    return new Product(sku, "Leaf", Database.PRICES.getOrDefault("Leaf", 0));
  }
}
