package dev.latchkey.internal.config;

import dev.latchkey.store.StoreLocator;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * The value of {@code latchkey.store}. It is no ordinary setting, because an error must not repeat
 * a password, and because it decides which other settings there are.
 *
 * @param address {@code heap}, or a store's address
 * @param otherSettings all the other properties, the weakest first
 */
record StoreLocation(String address, List<Property> otherSettings) {
  static final String KEY = Property.PREFIX + "store";
  private static final String HEAP = "heap";

  static StoreLocation of(List<Property> weakestFirst) {
    Property store = null;
    StoreLocator locator = null;
    List<Property> others = new ArrayList<>();
    for (Property property : weakestFirst) {
      if (property.key().equals(KEY)) {
        store = checked(property);
      } else if (property.key().equals(StoreLocator.KEY)
          && property.object() instanceof StoreLocator given) {
        locator = given;
      } else {
        others.add(property);
      }
    }
    if (store == null || store.value().equalsIgnoreCase(HEAP)) {
      return new StoreLocation(HEAP, others);
    } else if (store.value().contains(":")) {
      return new StoreLocation(store.value(), others);
    }
    StoreLocation located = of(locate(store, locator));
    others.addAll(0, located.otherSettings);
    return new StoreLocation(located.address, others);
  }

  private static Property checked(Property store) {
    if (!store.value().matches("(?is)[a-z][a-z0-9+.-]*(:.*)?")) {
      throw store.refused("use heap, or a store's address that begins with its scheme");
    }
    return store;
  }

  private static List<Property> locate(Property store, @Nullable StoreLocator locator) {
    Properties found =
        locator == null ? null : locator.locate(store.value().toLowerCase(Locale.ROOT));
    if (found == null) {
      throw store.refused(
          "it has no address, and no framework's starter has one for it. Use heap, or a store's"
              + " address that begins with its scheme, such as redis://host:6379");
    }
    return SettingSources.ours(found, "the framework's connection settings");
  }

  /** Leaves out the address, and with it any password. */
  @Override
  public String toString() {
    return "StoreLocation";
  }
}
