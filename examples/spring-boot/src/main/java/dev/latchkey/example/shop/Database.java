package dev.latchkey.example.shop;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Stands in for what all instances of a real shop would reach over the network. */
final class Database {
  /** What each product of a brand costs, in cents. */
  static final Map<String, Integer> PRICES = new ConcurrentHashMap<>();

  static volatile boolean carrierIsDown;

  private Database() {}
}
