package dev.latchkey.example.shop;

import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

/** Rates that change without notice, so their cache has {@code refresh-after-write}. */
@Service
class Shipping {
  @Cacheable("rates")
  public int centsTo(String country) {
    System.out.println("Asking the carrier about " + country);
    if (Database.carrierIsDown) {
      throw new IllegalStateException("The carrier is down.");
    }
    return 490;
  }
}
