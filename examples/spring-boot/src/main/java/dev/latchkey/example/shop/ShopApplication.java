package dev.latchkey.example.shop;

import java.util.stream.IntStream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;

/** A day in a shop. On Redis it has two instances, which share their caches. */
@SpringBootApplication
@EnableCaching
public class ShopApplication {

  /** Runs the shop and exits. */
  public static void main(String[] args) throws InterruptedException {
    try (var first = SpringApplication.run(ShopApplication.class, args)) {
      Instance one = first.getBean(Instance.class);
      if (first.getEnvironment().getProperty("latchkey.store", "heap").equals("heap")) {
        trade(one, one);
      } else {
        try (var second = SpringApplication.run(ShopApplication.class, args)) {
          trade(one, second.getBean(Instance.class));
        }
      }
    }
  }

  private static void trade(Instance one, Instance other) throws InterruptedException {
    one.products().setPrice("Leaf", 300);
    raceForTheLastTen(one, other);
    loseTheCarrier(one, other);
    changeThePrice(one, other);
  }

  /** One instance loads the product for both, and a lock keeps them from selling too much. */
  private static void raceForTheLastTen(Instance one, Instance other) {
    one.stock().set("tea", 10);
    long sold =
        IntStream.range(0, 16)
            .parallel()
            .filter(customer -> (customer % 2 == 0 ? one : other).sell("tea"))
            .count();
    System.out.println("Sold " + sold + " to 16 customers");
  }

  /** The rate is due for a refresh, which fails, so the old one is served. */
  private static void loseTheCarrier(Instance one, Instance other) throws InterruptedException {
    Database.carrierIsDown = false;
    one.shipping().centsTo("Norway");
    Database.carrierIsDown = true;
    Thread.sleep(1200);
    System.out.println("Shipping still costs " + other.shipping().centsTo("Norway"));
  }

  /** The eviction returns only once the other instance has dropped its copy. */
  private static void changeThePrice(Instance one, Instance other) {
    long before = other.nearHits();
    for (int i = 0; i < 1000; i++) {
      other.products().find("tea");
    }
    System.out.println("The near cache answered " + (other.nearHits() - before) + " of 1000");
    one.products().setPrice("Leaf", 250);
    System.out.println("Tea now costs " + other.products().find("tea").cents());
  }
}
