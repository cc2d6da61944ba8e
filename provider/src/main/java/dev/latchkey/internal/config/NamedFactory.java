package dev.latchkey.internal.config;

import dev.latchkey.CredentialsSupplier;
import java.lang.reflect.Modifier;
import javax.cache.CacheException;
import javax.cache.configuration.Factory;
import org.jspecify.annotations.Nullable;

/**
 * Makes an object of the class that a property names. JCache's own ignores the manager's loader.
 */
record NamedFactory<T>(Class<?> type) implements Factory<T> {

  /** Checks the class without running any of its code. Returns null for {@code none}. */
  static <T> @Nullable NamedFactory<T> of(Property property, Class<?> wanted, ClassLoader loader) {
    String name = property.value();
    if (name.equalsIgnoreCase("none")) {
      return null;
    }
    String allowed =
        "Use none, or the full name of a public class that implements %s and has a public constructor without parameters, with $ if it is nested"
            .formatted(wanted.getName());
    // Somebody may have taken latchkey.credentials for the place of a password.
    String shown = wanted == CredentialsSupplier.class ? "that it names" : '"' + name + '"';
    try {
      Class<?> type = Class.forName(name, false, loader);
      if (wanted.isAssignableFrom(type)
          && !Modifier.isAbstract(type.getModifiers())
          && type.getConstructor().canAccess(null)) {
        return new NamedFactory<>(type);
      }
    } catch (ClassNotFoundException | LinkageError e) {
      throw property.refused("the class " + shown + " cannot be loaded. " + allowed);
    } catch (NoSuchMethodException e) {
      // Refused below.
    }
    throw property.refused("the class " + shown + " is not allowed. " + allowed);
  }

  @Override
  @SuppressWarnings("unchecked") // The class was checked.
  public T create() {
    try {
      return (T) type.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new CacheException("Cannot create " + type.getName(), e);
    }
  }
}
