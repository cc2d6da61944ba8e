package dev.latchkey.cdi;

import java.util.List;

/** The beans that the extensions add to a container. */
final class OwnBeans {
  /** Those for any container. */
  static final List<Class<?>> COMMON =
      isPresent("jakarta.transaction.TransactionScoped")
          ? List.of(
              CdiRuntime.class,
              CachingInterceptor.class,
              LockInterceptor.class,
              JtaTransactions.class)
          : List.of(CdiRuntime.class, CachingInterceptor.class, LockInterceptor.class);

  private OwnBeans() {}

  static boolean includes(Class<?> type) {
    return COMMON.contains(type) || type == QuarkusLifecycle.class;
  }

  /** Returns whether this module can use a class of an optional dependency. */
  static boolean isPresent(String className) {
    try {
      Class.forName(className, /* initialize= */ false, OwnBeans.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException | LinkageError absent) {
      return false;
    }
  }
}
