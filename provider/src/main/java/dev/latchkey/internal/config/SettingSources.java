package dev.latchkey.internal.config;

import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;

/** Gathers a manager's {@code latchkey.} properties. */
final class SettingSources {
  private SettingSources() {}

  /** Returns the properties of all sources, the weakest source first. */
  static List<Property> read(URI uri, ClassLoader loader, Properties given, Properties system) {
    var all = new ArrayList<>(SettingsFile.read(uri, loader));
    all.addAll(ours(given, "the properties given to getCacheManager"));
    all.addAll(ours(system, "the system properties"));
    return all;
  }

  /** Includes a table's defaults, and values such as numbers that were {@code put} into it. */
  static List<Property> ours(Properties properties, String source) {
    var table = (Properties) properties.clone();
    table.keySet().removeIf(key -> !(key instanceof String));
    return Collections.list(table.propertyNames()).stream()
        .map(String::valueOf)
        .filter(key -> key.startsWith(Property.PREFIX))
        .sorted()
        .map(key -> property(table, key, source))
        .toList();
  }

  private static Property property(Properties table, String key, String source) {
    Object value = table.containsKey(key) ? table.get(key) : table.getProperty(key);
    if (value == null) {
      throw new Property(source, key, "")
          .refused("Properties hides a default that is not a String. Use setProperty");
    }
    return new Property(
        source, key, value instanceof CharSequence ? value.toString().strip() : value);
  }
}
