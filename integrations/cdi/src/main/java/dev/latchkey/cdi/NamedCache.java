package dev.latchkey.cdi;

import static java.util.Objects.requireNonNull;

import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.enterprise.util.Nonbinding;
import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names the {@code Cache} or {@code LockingCache} to inject. A cache that does not exist yet is
 * created with the key and value types of the injection point.
 *
 * <pre>{@code @Inject @NamedCache("accounts") LockingCache<String, Long> accounts;}</pre>
 */
@Qualifier
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.METHOD})
public @interface NamedCache {
  /** The cache's name. */
  @Nonbinding
  String value();

  /** The qualifier as an object, for {@code Instance.select}. */
  final class Literal extends AnnotationLiteral<NamedCache> implements NamedCache {
    private static final long serialVersionUID = 1;

    private final String name;

    private Literal(String name) {
      this.name = requireNonNull(name, "name");
    }

    /** Returns the qualifier for the cache of that name. */
    public static NamedCache of(String name) {
      return new Literal(name);
    }

    @Override
    public String value() {
      return name;
    }
  }
}
