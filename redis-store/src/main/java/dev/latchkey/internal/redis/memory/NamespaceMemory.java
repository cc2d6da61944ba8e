package dev.latchkey.internal.redis.memory;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.redis.client.ErrorReplyException;
import dev.latchkey.internal.redis.client.RedisTransport;
import dev.latchkey.internal.redis.script.CacheNames;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.internal.redis.script.PartitionKeys;
import dev.latchkey.internal.redis.script.Room;
import dev.latchkey.internal.redis.script.ServerMemory;
import dev.latchkey.store.StoreUnavailableException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One manager's part in looking after all the caches of its namespace, also those that only other
 * JVMs have open, or nobody. Every manager does the same, and none depends on another.
 */
public final class NamespaceMemory implements Room {
  private static final long LOOK_NANOS = SECONDS.toNanos(2);
  private static final long LOOK_WITHOUT_LIMIT_NANOS = SECONDS.toNanos(30);
  private static final long FIRST_ROUND_NANOS = SECONDS.toNanos(3);
  private static final long ROUND_NANOS = HOURS.toNanos(1);

  /**
   * A cache that is open in this manager.
   *
   * @param onEviction counts an eviction
   * @param keepRecording tells the server if the cache's changes still have a reader here
   */
  public record OpenCache(Keyspace keyspace, Runnable onEviction, Runnable keepRecording) {}

  private final Map<String, OpenCache> open = new ConcurrentHashMap<>();
  private final Map<String, ServerRoom> servers = new ConcurrentHashMap<>();
  private final PeriodicTasks.Task givingWay = this::giveWay;
  private final PeriodicTasks.Task tidying = new Round();
  private final RedisTransport client;
  private final CacheNames names;
  private final Function<String, Keyspace> keyspaces;
  private final PeriodicTasks background;

  /**
   * Sends nothing until a cache is open.
   *
   * @param keyspaces gives the keys of a cache by its name
   */
  public NamespaceMemory(
      RedisTransport client,
      CacheNames names,
      Function<String, Keyspace> keyspaces,
      PeriodicTasks background) {
    this.client = client;
    this.names = names;
    this.keyspaces = keyspaces;
    this.background = background;
  }

  /** Takes in a cache. It must be attached, or entries that it has to keep may not say so yet. */
  public void opened(OpenCache cache) {
    String name = cache.keyspace().errors.cacheName();
    names.add(name);
    open.put(name, cache);
    if (cache.keyspace().isClosed()) {
      closed(cache.keyspace());
    }
    background.add(givingWay);
    background.add(tidying);
  }

  /** Notes that a cache is closed in this manager. Its entries still count. */
  public void closed(Keyspace cache) {
    open.computeIfPresent(
        cache.errors.cacheName(), (name, known) -> known.keyspace().equals(cache) ? null : known);
  }

  /** Forgets a cache that has been destroyed. */
  public void destroyed(String cacheName) {
    names.remove(cacheName);
  }

  @Override
  public void took(Keyspace cache, PartitionKeys partition, long bytes) {
    ServerRoom server = serverOf(partition);
    if (server.overdraws(bytes)) {
      server.settle(shareOf(cache, partition));
    }
  }

  @Override
  public boolean make(Keyspace cache, PartitionKeys partition, long bytes, long sentAt) {
    return serverOf(partition).make(shareOf(cache, partition), bytes, sentAt);
  }

  private @Nullable Share shareOf(Keyspace cache, PartitionKeys partition) {
    OpenCache known = open.get(cache.errors.cacheName());
    return known == null || !known.keyspace().equals(cache)
        ? null
        : new Share(cache, partition, known.onEviction());
  }

  private ServerRoom serverOf(PartitionKeys partition) {
    String server = client.nodeOf(partition.slot);
    ServerRoom room = servers.get(server);
    return room != null ? room : servers.computeIfAbsent(server, this::newRoom);
  }

  private ServerRoom newRoom(String server) {
    return new ServerRoom(
        () -> ServerMemory.of(client, "Making room", slotOn(server)), () -> sharesOn(server));
  }

  /** Slots move, so this is found anew for each request. */
  private int slotOn(String server) {
    return open.values().stream()
        .flatMap(cache -> cache.keyspace().partitions.stream())
        .filter(partition -> isOn(server, partition))
        .mapToInt(partition -> partition.slot)
        .findAny()
        .orElse(0);
  }

  private List<Share> sharesOn(String server) {
    List<OpenCache> caches = new ArrayList<>(open.values());
    closedCaches().forEach(cache -> caches.add(new OpenCache(cache, () -> {}, () -> {})));
    List<Share> shares = new ArrayList<>();
    for (OpenCache cache : caches) {
      cache.keyspace().partitions.stream()
          .filter(partition -> isOn(server, partition))
          .forEach(
              partition -> shares.add(new Share(cache.keyspace(), partition, cache.onEviction())));
    }
    return shares;
  }

  private boolean isOn(String server, PartitionKeys partition) {
    return server.equals(client.nodeOf(partition.slot));
  }

  /** Returns the caches that are not open here, and lists again any that the server has lost. */
  private List<Keyspace> closedCaches() {
    Set<String> listed;
    try {
      listed = names.all();
      open.keySet().stream().filter(name -> !listed.contains(name)).forEach(names::add);
    } catch (StoreUnavailableException anotherNodeMayHaveTheList) {
      return List.of();
    }
    return listed.stream().filter(name -> !open.containsKey(name)).map(keyspaces).toList();
  }

  private long giveWay() {
    Set<ServerRoom> inUse = new HashSet<>();
    open.values().stream()
        .flatMap(cache -> cache.keyspace().partitions.stream())
        .map(this::serverOf)
        .forEach(inUse::add);
    long pause = inUse.isEmpty() ? LOOK_NANOS : LOOK_WITHOUT_LIMIT_NANOS;
    for (ServerRoom server : inUse) {
      try {
        pause = server.giveWay() ? 0 : server.isLimited() ? Math.min(pause, LOOK_NANOS) : pause;
      } catch (StoreUnavailableException reportedByCallers) {
        pause = Math.min(pause, LOOK_NANOS);
      }
    }
    return pause;
  }

  /**
   * Once an hour, vouches for this manager's readers and sweeps the caches that it has not open.
   */
  private final class Round implements PeriodicTasks.Task {
    private final Queue<Keyspace> unswept = new ArrayDeque<>();
    private boolean begun;

    @Override
    public long run() {
      if (!begun) {
        begun = true;
        return FIRST_ROUND_NANOS; // An application that is starting opens most of them itself.
      }
      Keyspace next = unswept.peek();
      if (next == null) {
        open.values().forEach(cache -> attempt(cache.keepRecording()));
        unswept.addAll(closedCaches());
      } else if (!sweep(next)) {
        unswept.remove();
      }
      return unswept.isEmpty() ? ROUND_NANOS : 0;
    }

    private boolean sweep(Keyspace cache) {
      try {
        return cache.bulk.sweepUnattended();
      } catch (StoreUnavailableException | ErrorReplyException leftToTheNextRound) {
        return false;
      }
    }

    private void attempt(Runnable request) {
      try {
        request.run();
      } catch (StoreUnavailableException | ErrorReplyException leftToTheNextRound) {
        // Recording goes on for days without it.
      }
    }
  }
}
