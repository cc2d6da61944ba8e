package dev.latchkey.internal.redis.codec;

import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.latchkey.internal.catalogue.Catalogue;
import dev.latchkey.internal.catalogue.ClassPatterns;
import dev.latchkey.internal.classmodel.ClassAccess;
import dev.latchkey.internal.classmodel.UnsupportedValueException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the classes that one cache's bytes name, and keeps out those that are not allowed. No class
 * is initialized before it is known to be allowed. Writing makes the same checks as reading, so
 * that what could not be read back is never stored.
 */
final class ClassAllowList {
  private static final int MAX_NAME_LENGTH = 1024;

  private static final Map<String, Class<?>> PRIMITIVES =
      Stream.<Class<?>>of(
              boolean.class,
              byte.class,
              short.class,
              char.class,
              int.class,
              long.class,
              float.class,
              double.class,
              void.class)
          .collect(toUnmodifiableMap(Class::getName, type -> type));

  final StoredForms forms;

  private final @Nullable MissingSettings survey;
  private final ClassLoader loader;
  private final DeclaredTypes declared;
  private final ClassPatterns allowed;
  private final ClassPatterns structural;
  private final Map<String, Class<?>> admitted = new ConcurrentHashMap<>();
  private final Map<String, Class<?>> mentioned = new ConcurrentHashMap<>();
  private final Map<Class<?>, ClassSchema> schemas = new ConcurrentHashMap<>();
  private final Map<Class<?>, ValueClass> valueClasses = new ConcurrentHashMap<>();

  /** The first of those to come to each slot, since one is looked up for every object. */
  private final @Nullable ValueClass[] firstValueClasses = new ValueClass[256];

  /** By their fingerprints' lowest bits, to spare making and hashing a name. Races are harmless. */
  private final @Nullable ClassSchema[] recentSchemas = new ClassSchema[64];

  ClassAllowList(DeclaredTypes declared, Map<String, String> options, ClassLoader loader) {
    this.loader = loader;
    this.declared = declared;
    allowed = ClassPatterns.parse("allowed-packages", options);
    structural = ClassPatterns.parse("structural-keys", options);
    forms = new StoredForms(loader);
    survey = null;
  }

  /** A list that refuses nothing, and notes what the original would. Never for stored bytes. */
  ClassAllowList(ClassAllowList original, MissingSettings survey) {
    loader = original.loader;
    declared = original.declared;
    allowed = original.allowed;
    structural = original.structural;
    forms = original.forms;
    this.survey = survey;
  }

  void declare(List<Type> types) {
    declared.add(types);
  }

  /** Refuses a key's class whose {@code equals} nobody has vouched for, except in a survey. */
  void reportNotStructural(Class<?> type) {
    report(missing -> missing.addNotStructural(type));
  }

  /** Whether a setting or the catalogue says that its {@code equals} compares all its fields. */
  boolean isStructural(Class<?> type) {
    return structural.covers(type) || Catalogue.isStructuralKey(type);
  }

  /** Loads a class, allowed or not, without initializing it. */
  Class<?> load(String name) {
    Class<?> known = PRIMITIVES.getOrDefault(name, declared.named(name));
    if (known != null) {
      return known;
    } else if (name.length() > MAX_NAME_LENGTH || name.chars().anyMatch(Character::isISOControl)) {
      throw ByteInput.corrupt(); // The error below would put such a name into a log.
    }
    try {
      return Class.forName(name, /* initialize= */ false, loader);
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      throw new UnsupportedValueException("the cache manager's class loader does not find " + name);
    }
  }

  /** Finds a class of which instances may be made. */
  Class<?> find(String name) {
    Class<?> type = admitted.get(name);
    if (type == null) {
      type = load(name);
      requireAllowed(DeclaredTypes.elementType(type));
      admitted.put(name, type);
    }
    return type;
  }

  /**
   * Finds a class of which no instance is made: an array's component type, or a {@code Class}
   * value. All of the JDK's classes are allowed here.
   */
  Class<?> findMentioned(String name) {
    Class<?> type = mentioned.get(name);
    if (type == null) {
      type = load(name);
      mentioned.put(name, ClassAccess.isJdk(type) ? type : find(name));
    }
    return type;
  }

  /** Returns the name that {@link #find} turns back into this class. */
  String checkedName(Class<?> type) {
    if (find(type.getName()) != type) {
      throw new UnsupportedValueException(
          "the cache manager's class loader finds another class named " + type.getName());
    }
    return type.getName();
  }

  /** The same for {@link #findMentioned}. */
  String mentionedName(Class<?> type) {
    return ClassAccess.isJdk(type) ? type.getName() : checkedName(type);
  }

  ValueClass valueClass(Class<?> type) {
    int slot = System.identityHashCode(type) & (firstValueClasses.length - 1);
    ValueClass first = firstValueClasses[slot];
    return first != null && first.type == type ? first : findValueClass(type, slot);
  }

  private ValueClass findValueClass(Class<?> type, int slot) {
    ValueClass found = valueClasses.get(type);
    if (found == null) {
      found = valueClasses.computeIfAbsent(type, same -> new ValueClass(type, this));
    }
    if (firstValueClasses[slot] == null) {
      firstValueClasses[slot] = found;
    }
    return found;
  }

  ClassSchema schemaOf(Class<?> type) {
    ClassSchema schema = schemas.get(type);
    if (schema == null) {
      checkedName(type);
      schema = new ClassSchema(type); // Runs the class's initializer, so not inside the map.
      schemas.put(type, schema);
    }
    return schema;
  }

  /** Reads what {@link ClassSchema#write} wrote. */
  ClassSchema readSchema(ByteInput in) {
    int slot = (int) in.peekFixedAfterText() & (recentSchemas.length - 1);
    ClassSchema schema = recentSchemas[slot];
    if (schema == null || !schema.tryRead(in)) {
      schema = findSchema(in);
      recentSchemas[slot] = schema;
    }
    return schema;
  }

  private ClassSchema findSchema(ByteInput in) {
    ClassSchema schema = schemaOf(find(in.text()));
    long fingerprint = in.fixed();
    if (fingerprint == schema.forValues.fingerprint) {
      return schema.forValues;
    } else if (fingerprint != schema.fingerprint) {
      throw new UnsupportedValueException(
          "the fields of " + schema.type.getName() + " have changed since it was stored");
    }
    return schema;
  }

  /** The instance that a class holds in one of its static final fields. */
  Object constant(String className, String field) {
    ClassSchema schema = schemaOf(find(className));
    Object constant = schema.model.constant(field);
    if (constant == null) {
      throw missingConstant(schema.type);
    }
    return constant;
  }

  static Object enumConstant(Class<?> type, String name) {
    try {
      @SuppressWarnings({"unchecked", "rawtypes"})
      Object constant = Enum.valueOf((Class) type.asSubclass(Enum.class), name);
      return constant;
    } catch (IllegalArgumentException e) {
      throw missingConstant(type);
    }
  }

  private static UnsupportedValueException missingConstant(Class<?> type) {
    return new UnsupportedValueException(
        type.getName() + " no longer has the constant that was stored");
  }

  private void requireAllowed(Class<?> type) {
    if (!Catalogue.allows(type)
        && Scalars.of(type) == null
        && !allowed.covers(type)
        && !structural.covers(type)
        && !declared.covers(type)) {
      report(missing -> missing.addNotAllowed(type));
    }
  }

  private void report(Consumer<MissingSettings> finding) {
    MissingSettings missing = survey != null ? survey : new MissingSettings();
    finding.accept(missing);
    if (survey == null) {
      throw new MissingSettings.Refusal(missing);
    }
  }
}
