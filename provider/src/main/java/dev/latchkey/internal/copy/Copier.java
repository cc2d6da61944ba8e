package dev.latchkey.internal.copy;

import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.classmodel.HeapLayout;
import dev.latchkey.internal.classmodel.PendingObject;
import dev.latchkey.internal.classmodel.UnsupportedValueException;
import dev.latchkey.internal.size.Sizer;
import java.lang.invoke.VarHandle;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Copies the keys and values of one cache by their structure. Thread-safe.
 *
 * <p>A deeply immutable object is its own copy. What cannot be copied is a {@link CacheException}
 * that names the cache and the path to the field at fault.
 */
public final class Copier {
  /** A copy, and its estimated heap bytes, with the immutable parts that it shares. */
  public record Copy(Object value, int weight) {}

  private final String cacheName;
  private final CopyPlans plans;
  private final Sizer sizer = new Sizer();

  private final CopyTemplates templates;

  public Copier(String cacheName) {
    this(cacheName, CopyPlans.STANDARD);
  }

  public Copier(String cacheName, CopyPlans plans) {
    this.plans = plans;
    this.cacheName = cacheName;
    templates = new CopyTemplates(plans);
  }

  /**
   * Copies and weighs a value on its way into the cache, in a form that only {@link #copyOut}
   * reads.
   */
  public Copy copyIn(Object value) {
    if (value instanceof String || value instanceof Long || !templates.admitPut()) {
      return stored(value, copyAndWeigh(value), /* template= */ null);
    }
    try {
      Copy copy = copyInByTemplate(value);
      templates.putFitted();
      return copy;
    } catch (Exception | StackOverflowError | LinkageError didNotFit) {
      // The value is new in structure, is changing, or cannot be copied. The general copy decides.
      templates.putDidNotFit();
    } catch (Throwable e) {
      throw failure(value.getClass().getTypeName(), e);
    }
    Copy copy = copyAndWeigh(value);
    return stored(value, copy, copy.value() == value ? null : tryLearn(copy.value()));
  }

  private @Nullable CopyTemplate tryLearn(Object stored) {
    try {
      return templates.learn(stored);
    } catch (StackOverflowError e) {
      return null; // The first get that has the stack for it will learn it.
    }
  }

  /** Copies a value in through the latest template, with nothing to fall back on. */
  Copy copyInByTemplate(Object value) throws Throwable {
    CopyTemplate template = templates.latest();
    PutPass pass = templates.beginPut(template);
    Copy copy = new Copy(template.copyIn(value, pass), HeapLayout.saturate(pass.weight()));
    return stored(value, copy, pass.coversCopy() ? template : null);
  }

  private static Copy stored(Object value, Copy copy, @Nullable CopyTemplate template) {
    return copy.value() == value
        ? copy
        : new Copy(
            new StoredValue(copy.value(), template),
            HeapLayout.saturate((long) copy.weight() + StoredValue.BYTES));
  }

  private Copy copyAndWeigh(Object value) {
    if (value instanceof String text) {
      return new Copy(value, HeapLayout.saturate(HeapLayout.string(text)));
    } else if (value instanceof Long) {
      return new Copy(value, HeapLayout.BOXED_LONG);
    }
    GraphCopier graph = new GraphCopier(plans, /* weighing= */ true);
    Object copy = copy(graph, value);
    int weight = HeapLayout.saturate(graph.weight());
    return new Copy(copy, graph.ranHooks() ? Math.max(weight, sizer.weigh(copy)) : weight);
  }

  /** Copies and weighs a key, which must be equal to its copy or could never be found again. */
  public Copy copyKey(Object key) {
    Copy copy = copyAndWeigh(key);
    Object stored = copy.value();
    if (stored != key && (!key.equals(stored) || key.hashCode() != stored.hashCode())) {
      throw new CacheException(
          ("Cache '%s' cannot use a key of %s: its copy is not equal to it or has another hash"
                  + " code, so it could never be found again. Give the key equals and hashCode"
                  + " that compare contents, or set store-by-value = false for this cache.")
              .formatted(cacheName, key.getClass().getTypeName()));
    }
    return copy;
  }

  /** Returns the caller's own copy of what {@link #copyIn} made. */
  @SuppressWarnings("unchecked")
  public <T> T copyOut(T stored) {
    if (!(stored instanceof StoredValue mutable)) {
      return stored;
    }
    Object copy = copyOut(mutable);
    VarHandle.storeStoreFence(); // What a constructor does for final fields.
    return (T) copy;
  }

  /** Copies any object, such as a stored key, with no template. */
  @SuppressWarnings("unchecked")
  public <T> T copy(T object) {
    if (object instanceof String || object instanceof Long || object instanceof Integer) {
      return object;
    }
    return (T) copy(new GraphCopier(plans, /* weighing= */ false), object);
  }

  /** Makes the object and all that it refers to. A pending object can be assembled only once. */
  public static @Nullable Object assemble(PendingObject root) throws Exception {
    return GraphCopier.assembling().copy(root);
  }

  private Object copyOut(StoredValue stored) {
    try {
      CopyTemplate template = stored.template;
      if (template == null) {
        template = templates.learn(stored.value);
        stored.template = template;
      }
      if (template != CopyTemplate.NONE) {
        return template.copyOut(stored.value);
      }
    } catch (NotCoveredException e) {
      stored.template = CopyTemplate.NONE;
    } catch (StackOverflowError e) {
      // The caller has used up most of the stack, and the general copy needs little.
    } catch (Throwable e) {
      throw failure(stored.value.getClass().getTypeName(), e);
    }
    return copy(stored.value);
  }

  private Object copy(GraphCopier graph, Object root) {
    try {
      Object copy = graph.copy(root);
      if (copy == null) {
        throw new UnsupportedValueException("its writeReplace or readResolve method returned null");
      }
      return copy;
    } catch (Exception | StackOverflowError | LinkageError e) {
      throw failure(graph.path(root), e);
    }
  }

  private CacheException failure(String path, Throwable failure) {
    UnsupportedValueException unsupported = UnsupportedValueException.of(failure);
    return new CacheException(
        "Cache '%s' cannot copy %s: %s. To keep it uncopied, set store-by-value = false for this cache."
            .formatted(cacheName, path, unsupported.getMessage()),
        unsupported.getCause());
  }
}
