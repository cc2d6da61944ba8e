package dev.latchkey.internal.catalogue;

import static dev.latchkey.internal.catalogue.RuleTable.named;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Kotlin's standard library. Most of its collections are the JDK's, and need no rule. */
final class KotlinRules {
  private static final String COLLECTIONS = "kotlin.collections.";
  private static final String DEQUE = COLLECTIONS + "ArrayDeque";
  private static final String REGEX = "kotlin.text.Regex";

  private KotlinRules() {}

  static void addTo(RuleTable table) {
    table.plainCollections("kotlin.collections", "kotlin.enums");
    table.allow(named(COLLECTIONS, "EmptyList EmptyMap EmptySet IndexedValue"));
    table.allow(named("kotlin.", "InitializedLazyImpl Pair Triple Unit"));
    table.allow(named("kotlin.ranges.", "CharRange IntRange LongRange"));
    table.allow("kotlin.enums.EnumEntriesSerializationProxy");
    table.classes("kotlin.enums.EnumEntriesList").share();

    // Its serialized form compiles the pattern at once, which can take exponential time.
    table.serializationProxies(REGEX + "$Serialized");
    table
        .classes(REGEX)
        .share(regex -> 512L + 32L * regex.toString().length())
        .storeAs(new LibraryForm("kotlin.Regex", KotlinRules::regex));

    // Its fields could claim any size.
    table.classes(DEQUE).storeAs(new LibraryForm("kotlin.ArrayDeque", KotlinRules::deque));

    // Their serialized forms allocate whatever size the bytes claim.
    table.serializationProxies(
        named(COLLECTIONS, "builders.SerializedCollection builders.SerializedMap"));
    built(table, "List", "CollectionsKt", List.class, /* keyStride= */ 0);
    built(table, "Set", "SetsKt", Set.class, /* keyStride= */ 1);
    built(table, "Map", "MapsKt", Map.class, /* keyStride= */ 2);

    // Their writeReplace runs the initializer.
    table
        .classes(named("kotlin.", "SafePublicationLazyImpl SynchronizedLazyImpl UnsafeLazyImpl"))
        .ignoreHooks()
        .storeAs(new LibraryForm("kotlin.lazy", KotlinRules::lazy));
  }

  /** What {@code buildList}, {@code buildSet} and {@code buildMap} return. */
  @SuppressWarnings("unchecked")
  private static void built(
      RuleTable table, String kind, String functions, Class<?> type, int keyStride) {
    LibraryForm.Binder binder =
        library -> {
          Method create = library.method(COLLECTIONS + functions, "create" + kind + "Builder");
          Method build = library.method(COLLECTIONS + functions, "build", type);
          String builders = COLLECTIONS + "builders.";
          Field backing =
              type == Set.class ? library.field(builders + "SetBuilder", "backing") : null;
          Field readOnly =
              library.field(
                  builders + (type == List.class ? "List" : "Map") + "Builder", "isReadOnly");
          return new LibraryForm.Bound(
              builder ->
                  contents(
                      builder,
                      readOnly.getBoolean(backing == null ? builder : backing.get(builder))),
              parts -> {
                Object builder = create.invoke(null);
                if (builder instanceof Map) {
                  return build.invoke(null, FormParts.filled(builder, parts));
                }
                ((Collection<Object>) builder).addAll(Arrays.asList(parts));
                return build.invoke(null, FormParts.ofSize(builder, parts.length));
              });
        };
    table
        .classes(COLLECTIONS + "builders." + kind + "Builder")
        .copyAndStoreAs(
            new LibraryForm("kotlin." + kind, keyStride, /* immutable= */ true, binder));
  }

  private static Object[] contents(Object builder, boolean built) {
    if (!built) {
      throw new RuleRefusal("it is still being built. Cache what the builder function returns");
    }
    return builder instanceof Map ? FormParts.pairs(builder) : FormParts.elements(builder);
  }

  /** A {@link Pattern} that has been deserialized is compiled when it is first used. */
  private static LibraryForm.Bound regex(Library library) throws ReflectiveOperationException {
    Method toPattern = library.method(REGEX, "toPattern");
    Constructor<?> constructor = library.constructor(REGEX, Pattern.class);
    return new LibraryForm.Bound(
        regex -> new Object[] {toPattern.invoke(regex)},
        parts -> constructor.newInstance(parts[0]));
  }

  private static LibraryForm.Bound deque(Library library) throws ReflectiveOperationException {
    Constructor<?> constructor = library.constructor(DEQUE, Collection.class);
    return new LibraryForm.Bound(
        FormParts::elements, parts -> constructor.newInstance(Arrays.asList(parts)));
  }

  private static LibraryForm.Bound lazy(Library library) throws ReflectiveOperationException {
    Method isInitialized = library.method("kotlin.Lazy", "isInitialized");
    Method getValue = library.method("kotlin.Lazy", "getValue");
    Method lazyOf = library.method("kotlin.LazyKt", "lazyOf", Object.class);
    return new LibraryForm.Bound(
        lazy -> {
          if (!(Boolean) isInitialized.invoke(lazy)) {
            throw new RuleRefusal(
                "a lazy property that has not been read is code, which cannot be stored. Read it"
                    + " before the put, or make it a property with a getter");
          }
          return new Object[] {getValue.invoke(lazy)};
        },
        parts -> lazyOf.invoke(null, parts[0]));
  }
}
