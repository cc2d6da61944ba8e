package dev.latchkey.spring;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;

/**
 * The asynchronous loads that are under way in one cache, at most one for a key.
 *
 * <p>A hold belongs to a thread, so it cannot span a future. A <b>flight</b> stands in for it:
 * later callers join it, and an invalidation voids it, so that its value is returned but not
 * stored. A flight is in the map from before its loader runs until after its value is stored, and
 * storing and voiding exclude each other. An invalidation that comes here first and to the cache
 * second therefore either stops the value or removes it.
 */
final class Flights {
  private final Map<Object, Flight> flights = new ConcurrentHashMap<>();
  private final long patience;

  /** Creates the registry. A flight older than {@code patience} takes no more passengers. */
  Flights(Duration patience) {
    this.patience = NANOSECONDS.convert(patience);
  }

  /** Returns the cached value, or that of a load that is under way, or else loads and stores it. */
  CompletableFuture<Object> find(
      Object key,
      Supplier<@Nullable Object> read,
      Supplier<CompletableFuture<Object>> load,
      Consumer<Object> store) {
    Object hit = read.get();
    if (hit != null) {
      return completedFuture(hit);
    }
    Flight own = new Flight();
    for (Flight other; (other = flights.putIfAbsent(key, own)) != null; ) {
      if (System.nanoTime() - other.start < patience) {
        // Reading again gives each caller a copy of its own.
        return other.result.thenApply(value -> requireNonNullElse(read.get(), value));
      }
      abandon(key, other);
    }
    try {
      Object justLanded = read.get();
      CompletableFuture<Object> value =
          justLanded != null
              ? completedFuture(justLanded)
              : load.get().thenApply(loaded -> own.unlessVoid(store, loaded));
      // The caller's future comes last, and cancelling it must not skip the landing.
      return value.whenComplete((loaded, failure) -> land(key, own, loaded, failure)).copy();
    } catch (RuntimeException | Error e) {
      land(key, own, null, e instanceof ThrowableWrapper wrapper ? wrapper.getOriginal() : e);
      throw e;
    }
  }

  void invalidate(Object key) {
    Flight flight = flights.get(key);
    if (flight != null) {
      abandon(key, flight);
    }
  }

  void invalidateAll() {
    flights.forEach(this::abandon);
  }

  private void abandon(Object key, Flight flight) {
    flight.makeVoid();
    flights.remove(key, flight);
  }

  private void land(
      Object key, Flight flight, @Nullable Object value, @Nullable Throwable failure) {
    flights.remove(key, flight);
    if (failure == null) {
      flight.result.complete(value);
    } else {
      flight.result.completeExceptionally(failure);
    }
  }

  private static final class Flight {
    final CompletableFuture<Object> result = new CompletableFuture<>();
    final long start = System.nanoTime();
    private boolean isVoid;

    synchronized void makeVoid() {
      isVoid = true;
    }

    synchronized Object unlessVoid(Consumer<Object> store, Object value) {
      if (!isVoid) {
        store.accept(value);
      }
      return value;
    }
  }
}
