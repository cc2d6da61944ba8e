package dev.latchkey.example.shop;

import java.util.stream.IntStream;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;

/** A shop in which 16 customers look up one product, and race for the last 10 of it. */
@SpringBootApplication
@EnableCaching
public class ShopApplication {

  /** Runs the shop and exits. */
  public static void main(String[] args) {
    SpringApplication.run(ShopApplication.class, args).close();
  }

  @Bean
  CommandLineRunner rush(Products products, Stock stock) {
    return args -> {
      stock.set("tea", 10);
      long sold =
          IntStream.range(0, 16)
              .parallel()
              .filter(customer -> stock.takeOne(products.find("tea").sku()))
              .count();
      System.out.println("Sold " + sold + " to 16 customers");
    };
  }
}
