package dev.latchkey.store;

/** A kind of store, found through {@link java.util.ServiceLoader} by {@code latchkey.store}. */
public interface StoreProvider {

  /** Returns whether this provider serves that value of {@code latchkey.store}. */
  boolean serves(String location);

  /** Returns whether its stores can keep the caller's own objects. */
  boolean storesByReference();

  /** Opens the backend of one cache manager. */
  Backend open(BackendContext context);
}
