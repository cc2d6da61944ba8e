package dev.latchkey.internal.redis.codec;

import dev.latchkey.internal.catalogue.Catalogue;
import dev.latchkey.internal.catalogue.LibraryForm;
import dev.latchkey.internal.catalogue.TypeRule;
import dev.latchkey.internal.classmodel.UnsupportedValueException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The catalogue's rules and forms, as they apply to the classes of one cache's class loader. */
final class StoredForms {
  /** A form that fits the loader's version of its library. */
  record StoredForm(LibraryForm form, LibraryForm.Bound bound, Blueprint blueprint) {
    Hashing hashing() {
      return blueprint.hashing();
    }
  }

  private final ClassLoader loader;
  private final Map<Class<?>, TypeRule> rules = new ConcurrentHashMap<>();
  private final Map<String, Optional<StoredForm>> ofValues = new ConcurrentHashMap<>();
  private final Map<String, Optional<StoredForm>> ofKeys = new ConcurrentHashMap<>();

  StoredForms(ClassLoader loader) {
    this.loader = loader;
  }

  /** Refuses a class whose instances no other JVM could use. */
  TypeRule ruleFor(Class<?> type) {
    TypeRule rule = rules.get(type);
    if (rule == null) {
      rule = Catalogue.ruleFor(type);
      rules.put(type, rule);
    }
    if (rule.unstorable() != null) {
      throw new UnsupportedValueException(type.getName() + " " + rule.unstorable());
    }
    return rule;
  }

  @Nullable StoredForm ofValue(TypeRule rule) {
    return bound(ofValues, rule.valueForm());
  }

  @Nullable StoredForm ofKey(TypeRule rule) {
    return bound(ofKeys, rule.keyForm());
  }

  StoredForm ofValue(String name) {
    return named(ofValues, name, Catalogue::valueForm);
  }

  StoredForm ofKey(String name) {
    return named(ofKeys, name, Catalogue::keyForm);
  }

  private StoredForm named(
      Map<String, Optional<StoredForm>> known,
      String name,
      Function<String, @Nullable LibraryForm> catalogue) {
    Optional<StoredForm> cached = known.get(name);
    StoredForm form = cached != null ? cached.orElse(null) : bound(known, catalogue.apply(name));
    if (form == null) {
      throw new UnsupportedValueException(
          "it holds a library's object that the versions of Latchkey and the library here cannot make");
    }
    return form;
  }

  private @Nullable StoredForm bound(
      Map<String, Optional<StoredForm>> known, @Nullable LibraryForm form) {
    if (form == null) {
      return null;
    }
    if (!known.containsKey(form.name())) {
      // Binding runs the library's initializers, so not inside the map.
      known.putIfAbsent(
          form.name(),
          Optional.ofNullable(form.bind(loader))
              .map(bound -> new StoredForm(form, bound, Blueprint.ofForm(form, bound))));
    }
    return known.getOrDefault(form.name(), Optional.empty()).orElse(null);
  }
}
