package dev.latchkey.example.shop;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.spring.LatchkeyCacheManager;
import org.springframework.stereotype.Component;

/** The beans of one instance of the shop. */
@Component
record Instance(Products products, Stock stock, Shipping shipping, LatchkeyCacheManager caches) {
  boolean sell(String sku) {
    return stock.takeOne(products.find(sku).sku());
  }

  /** Returns how many look-ups of products this instance has answered from its own heap. */
  long nearHits() {
    var cache = caches.getLockingCache("products", Object.class, Object.class);
    return cache.unwrap(LatchkeyCacheMXBean.class).getNearHits();
  }
}
