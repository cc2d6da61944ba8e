package dev.latchkey.internal.classmodel;

import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * How the instances of a class are taken apart and put together. An object's <i>parts</i> are the
 * objects that it refers to. A shape handles one object and never descends into its parts, so a
 * caller can walk a graph of any depth without recursion.
 */
public abstract class ClassShape {
  public static final Object[] NO_PARTS = {};

  enum Trait {
    /** Deeply immutable, whatever the instance. */
    SHARED,
    /** Never changes its parts, so it is its own copy if all of them are. */
    IMMUTABLE,
    /** Asks its parts for their hash codes or their order. */
    HASHED,
    /** Has a {@code readResolve} method, so its copy may be exchanged for another object. */
    RESOLVES,
    /** Its monitor guards its parts. */
    GUARDS_PARTS,
    /** Its parts come from {@code writeReplace}, so they may be serialization proxies. */
    PROXIED_PARTS
  }

  public final boolean shared;
  public final boolean immutable;
  public final boolean hashed;
  public final boolean resolves;
  public final boolean guardsParts;
  public final boolean proxiedParts;

  private final long fixedBytes;
  private final @Nullable ToLongFunction<Object> weigher;

  /** Every instance weighs {@code fixedBytes}, unless there is a weigher to ask. */
  ClassShape(long fixedBytes, @Nullable ToLongFunction<Object> weigher, List<Trait> traits) {
    this.fixedBytes = fixedBytes;
    this.weigher = weigher;
    shared = traits.contains(Trait.SHARED);
    immutable = traits.contains(Trait.IMMUTABLE);
    hashed = traits.contains(Trait.HASHED);
    resolves = traits.contains(Trait.RESOLVES);
    guardsParts = traits.contains(Trait.GUARDS_PARTS);
    proxiedParts = traits.contains(Trait.PROXIED_PARTS);
  }

  /** What the object refers to, in an array that the caller may overwrite. */
  public abstract Object[] parts(Object source) throws Exception;

  /** Makes an object like {@code source} from the copies of its parts. */
  public abstract @Nullable Object build(Object source, Object[] parts) throws Exception;

  /** The monitor that guards what a synchronized wrapper wraps, or null for any other object. */
  public final @Nullable Object monitorOf(Object source) throws IOException {
    return guardsParts ? WrapperProbe.mutexOf(source) : null;
  }

  /**
   * An object that {@link #build} can consult in place of one that other threads may change. Call
   * it while they cannot.
   */
  public final Object snapshot(Object source) {
    // Only the shell of a LinkedHashMap is made by going through the original's entries.
    return source.getClass() == LinkedHashMap.class
        ? ((LinkedHashMap<?, ?>) source).clone()
        : source;
  }

  /** The object's estimated bytes, without its parts. */
  public final long weigh(Object source) {
    return weigher == null ? fixedBytes : weigher.applyAsLong(source);
  }

  /** Returns {@link #weigh} as a function, which the JIT can inline where that is a constant. */
  public final ToLongFunction<Object> weigher() {
    long bytes = fixedBytes;
    return weigher == null ? source -> bytes : weigher;
  }

  /** Whether building runs serialization hooks, which may allocate more than the parts weigh. */
  public boolean runsHooks() {
    return resolves;
  }

  /** The way from an object to one of its parts, for a field path. Never shows a key or value. */
  public String pathStep(Object source, int index) {
    if (source instanceof Map) {
      return (index % 2 == 0 ? ".keys[" : ".values[") + index / 2 + "]";
    } else if (source instanceof Map.Entry) {
      return index == 0 ? ".key" : ".value";
    }
    return source instanceof Collection || source instanceof Object[]
        ? "[" + index + "]"
        : ".get()";
  }
}
