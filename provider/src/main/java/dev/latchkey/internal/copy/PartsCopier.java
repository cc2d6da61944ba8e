package dev.latchkey.internal.copy;

import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** Passes an array of parts through their sites. */
interface PartsCopier {
  /** Puts each part's copy in its place, and returns whether any is another object. */
  boolean copy(Object[] parts, CopyPass pass) throws Throwable;

  /** One site takes all the parts, two take them in turn, and more take one each. */
  static PartsCopier of(CopySite[] sites, Composer composer) throws ReflectiveOperationException {
    @Nullable MethodHandle[] handles = new MethodHandle[sites.length];
    for (int i = 0; i < sites.length; i++) {
      handles[i] = composer.site(sites[i]);
    }
    if (sites.length == 0 || sites.length > 2) {
      return (parts, pass) -> {
        boolean changed = false;
        for (int i = 0; i < parts.length; i++) {
          changed |= copyAt(i, parts, handles[i], pass);
        }
        return changed;
      };
    }
    MethodHandle first = handles[0];
    MethodHandle second = sites.length == 2 ? handles[1] : null;
    int stride = sites.length;
    return (parts, pass) -> {
      boolean changed = false;
      for (int i = 0; i < parts.length && (first != null || second != null); i += stride) {
        changed |= copyAt(i, parts, first, pass);
        changed |= i + 1 < parts.length && copyAt(i + 1, parts, second, pass);
      }
      return changed;
    };
  }

  private static boolean copyAt(
      int index, Object[] parts, @Nullable MethodHandle site, CopyPass pass) throws Throwable {
    if (site == null) {
      return false;
    }
    Object part = parts[index];
    Object copy = (Object) site.invokeExact(part, pass);
    parts[index] = copy;
    return copy != part;
  }
}
