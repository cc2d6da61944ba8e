package dev.latchkey.internal.server.protocol;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.Prefetcher;
import dev.latchkey.internal.server.command.Flusher;
import dev.latchkey.internal.server.command.ItemCommands;
import dev.latchkey.internal.server.command.ItemLifetimes;
import dev.latchkey.internal.server.command.MemoryGate;
import dev.latchkey.internal.server.command.ReadHistory;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.time.InstantSource;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What all the sessions of one server share. */
public final class ServerContext {
  private static final int SMALL_ITEM_BYTES = 128;
  private static final long ASSUMED_STORE_BYTES = 128 << 20;

  public final LockingCache<Key, Item> cache;
  public final Prefetcher prefetcher;
  public final boolean cacheMayBlock;
  public final ServerLimits limits;
  public final @Nullable AuthFile credentials;
  public final @Nullable Runnable shutdown;
  public final ItemCommands items;
  public final ItemLifetimes lifetimes;
  public final Flusher flusher;
  public final ReadHistory history;
  public final ServerStats stats;
  public final StatGroups statGroups;
  public final ClientWarnings log = new ClientWarnings();

  /** Separate, so that a reply never waits for the memory that its own request holds. */
  final TransferBudget inbound;

  final TransferBudget outbound;

  /**
   * Serves a cache.
   *
   * @param cacheMayBlock false only for a cache in the heap that no other code can reach
   * @param credentials null to let every client in
   * @param shutdown what {@code balse} does, or null to refuse it
   */
  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  public ServerContext(
      LockingCache<Key, Item> cache,
      boolean cacheMayBlock,
      ServerLimits limits,
      @Nullable AuthFile credentials,
      @Nullable Runnable shutdown) {
    LatchkeyConfiguration<Key, Item> settings = cache.getConfiguration(LatchkeyConfiguration.class);
    InstantSource clock = requireNonNullElse(settings.getClock(), InstantSource.system());
    this.cache = cache;
    prefetcher = cache.unwrap(Prefetcher.class);
    this.cacheMayBlock = cacheMayBlock;
    this.limits = limits;
    this.credentials = credentials;
    this.shutdown = shutdown;
    OptionalLong fullAt = limits.fullAtBytes();
    OptionalLong memory = fullAt.isPresent() ? fullAt : settings.getMaximumMemory();
    var metrics = cache.unwrap(LatchkeyCacheMXBean.class);
    Consumer<Item> admission =
        fullAt.isPresent() ? new MemoryGate(metrics, fullAt.getAsLong()) : item -> {};
    history =
        new ReadHistory(
            clock, /* expectedItems= */ memory.orElse(ASSUMED_STORE_BYTES) / SMALL_ITEM_BYTES);
    items = new ItemCommands(cache, limits.maxItemSize(), history, admission);
    lifetimes = new ItemLifetimes(clock);
    flusher = new Flusher(cache, lifetimes);
    inbound = TransferBudget.besides(memory.orElse(0));
    outbound = TransferBudget.besides(memory.orElse(0));
    stats = new ServerStats(metrics, memory.orElse(0), limits);
    statGroups = new StatGroups(stats, clock, /* authenticates= */ credentials != null);
  }
}
