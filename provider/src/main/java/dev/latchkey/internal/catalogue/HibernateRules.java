package dev.latchkey.internal.catalogue;

import static dev.latchkey.internal.catalogue.RuleTable.named;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Hibernate's cache entries, and its entities, whose copies are detached from their session. */
final class HibernateRules {
  static final String HIBERNATE = "org.hibernate.";

  private static final String PROXY_FORM = HIBERNATE + "proxy.pojo.bytebuddy.SerializableProxy";
  private static final String INTERCEPTORS = HIBERNATE + "bytecode.enhance.spi.interceptor.";
  private static final String LAZY_ATTRIBUTES = INTERCEPTORS + "LazyAttributeLoadingInterceptor";

  private HibernateRules() {}

  static void addTo(RuleTable table) {
    HibernateEntryRules.addTo(table);

    // Their sessions are transient, so an unloaded one throws as it does when detached.
    table.allow(
        named(
            HIBERNATE + "collection.spi.Persistent",
            "Bag IdentifierBag List Map Set SortedMap SortedSet"));
    table.classes(PROXY_FORM).storeAs(new LibraryForm("hibernate.proxy", HibernateRules::proxy));
    table.subtypesOf(HIBERNATE + "engine.spi.Managed").chooseFields(HibernateRules::isCopied);
    table
        .classes(LAZY_ATTRIBUTES, INTERCEPTORS + "EnhancementAsProxyLazinessInterceptor")
        .copyAndStoreAs(new LibraryForm("hibernate.unloaded", HibernateRules::unloadedAttributes));
    HibernateQueryRules.addTo(table);
  }

  /**
   * The fields that enhancement adds lead to the session and its other entities. Only the
   * interceptor is kept, since without it an attribute that was never loaded would read as null.
   */
  private static boolean isCopied(Field field, boolean usually) {
    return field.getName().startsWith("$$_hibernate_")
        ? field.getName().equals("$$_hibernate_attributeInterceptor")
        : usually;
  }

  /** An interceptor without a session, or none if everything is loaded. */
  private static LibraryForm.Bound unloadedAttributes(Library library)
      throws ReflectiveOperationException {
    Class<?> lazy = library.type(LAZY_ATTRIBUTES);
    Class<?> session = library.type(HIBERNATE + "engine.spi.SharedSessionContractImplementor");
    String common = INTERCEPTORS + "BytecodeLazyAttributeInterceptor";
    Method entityName = library.method(common, "getEntityName");
    Method id = library.method(common, "getIdentifier");
    Method isLoaded = library.method(common, "isAttributeLoaded", String.class);
    String state = LAZY_ATTRIBUTES + "$EntityRelatedState";
    boolean hasState =
        Arrays.stream(lazy.getDeclaredClasses()).anyMatch(type -> type.getName().equals(state));
    Constructor<?> newState = hasState ? library.constructor(state, String.class, Set.class) : null;
    Constructor<?> constructor =
        hasState
            ? library.constructor(LAZY_ATTRIBUTES, library.type(state), Object.class, session)
            : library.constructor(LAZY_ATTRIBUTES, String.class, Object.class, Set.class, session);
    return new LibraryForm.Bound(
        interceptor -> {
          Collection<?> candidates =
              lazy.isInstance(interceptor)
                  ? (Set<?>)
                      Library.read(
                          hasState ? Library.read(interceptor, "entityMeta") : interceptor,
                          "lazyFields")
                  : allAttributes(interceptor);
          List<Object> parts = new ArrayList<>();
          parts.add(entityName.invoke(interceptor));
          parts.add(id.invoke(interceptor));
          for (Object name : candidates == null ? List.of() : candidates) {
            if (!(Boolean) isLoaded.invoke(interceptor, name)) {
              parts.add(name);
            }
          }
          return parts.toArray();
        },
        parts -> {
          Set<String> names = new HashSet<>();
          for (int i = 2; i < parts.length; i++) {
            names.add((String) parts[i]);
          }
          if (names.isEmpty()) {
            return null;
          }
          return newState == null
              ? constructor.newInstance(parts[0], parts[1], names, null)
              : constructor.newInstance(newState.newInstance(parts[0], names), parts[1], null);
        });
  }

  /** The attributes of an enhanced entity that stands in for one that is not loaded at all. */
  private static List<Object> allAttributes(Object interceptor)
      throws ReflectiveOperationException {
    Object persister = Library.call(Library.call(interceptor, "getEntityKey"), "getPersister");
    return List.of((Object[]) Library.call(persister, "getPropertyNames"));
  }

  /**
   * What {@code writeReplace} makes of an unloaded proxy. Resolving that generates a subclass of
   * whatever class it names and runs its constructor, so its class is not simply allowed.
   */
  private static LibraryForm.Bound proxy(Library library) throws ReflectiveOperationException {
    Class<?>[] interfaces = {library.type(HIBERNATE + "proxy.HibernateProxy")};
    List<Field> fields = new ArrayList<>();
    for (String name :
        named(
            "",
            "entityName persistentClass id readOnly sessionFactoryUuid sessionFactoryName"
                + " allowLoadOutsideTransaction identifierGetterMethodName")) {
      fields.add(library.field(PROXY_FORM, name));
    }
    Constructor<?> constructor =
        library.constructor(
            PROXY_FORM,
            String.class,
            Class.class,
            Class[].class,
            Object.class,
            Boolean.class,
            String.class,
            String.class,
            boolean.class,
            Method.class,
            Method.class,
            library.type(HIBERNATE + "type.CompositeType"));
    Method resolve = library.type(PROXY_FORM).getDeclaredMethod("readResolve");
    resolve.setAccessible(true);
    return new LibraryForm.Bound(
        proxy -> {
          Object[] parts = new Object[fields.size()];
          for (int i = 0; i < parts.length; i++) {
            parts[i] = fields.get(i).get(proxy);
          }
          return parts;
        },
        p -> {
          Class<?> entity = (Class<?>) p[1];
          if (!Library.isApplications(entity)) {
            throw RuleRefusal.corrupt();
          }
          Method getId = getter(entity, p[7]);
          return resolve.invoke(
              constructor.newInstance(
                  p[0], entity, interfaces, p[2], p[3], p[4], p[5], p[6], getId, null, null));
        });
  }

  private static @Nullable Method getter(Class<?> entity, @Nullable Object name) {
    return Catalogue.supertypes(entity).stream()
        .flatMap(level -> Arrays.stream(level.getDeclaredMethods()))
        .filter(method -> method.getName().equals(name) && method.getParameterCount() == 0)
        .filter(method -> !method.isBridge())
        .findFirst()
        .orElse(null);
  }
}
