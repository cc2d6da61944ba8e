package dev.latchkey.internal.redis.script;

import static java.lang.System.Logger.Level.WARNING;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.Resp;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.cache.CacheException;

/**
 * The list of a namespace's caches that have had tags, and the removal of a tag from those that are
 * not open here. A cache without tags is not on it, and so costs such a removal nothing.
 *
 * <p>A removal leaves its time with the list as it reads it. A partition takes no tags until its
 * cache is listed, and then stamps every tag with the last such time before the listing. So a
 * removal finds the cache, or the cache refuses the loads that began before it. That holds after a
 * flush too, which takes the list and the partition's consent together. Only near caches keep
 * entries through a flush, so while the list may be that new, an open cache that is kept near
 * counts as listed.
 */
public final class TaggedCaches implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(TaggedCaches.class.getName());

  /** What {@code tagged-caches.lua} does. */
  enum Step {
    ADD,
    DROP,
    READ
  }

  /**
   * The reply to reading the list.
   *
   * @param age for how many nanoseconds it is known not to have been lost
   */
  private record Listed(Set<String> names, long age) {}

  /** With each tag, the caches that were open here, and so have remembered it themselves. */
  private final OwedTags<Set<String>> owed = new OwedTags<>(Set.of());

  private final Map<String, Keyspace> others = new ConcurrentHashMap<>();
  private final Set<Keyspace> opened = ConcurrentHashMap.newKeySet();
  private final Keyspace list;
  private final PartitionKeys keys;
  private final Function<String, Keyspace> keyspaces;
  private final UnlistedCaches unlisted;
  private final NodeTasks tasks;
  private final NodeTasks.Job makingUp;

  /**
   * Sends nothing until tags are used.
   *
   * @param list has the list as its one partition
   * @param cacheNames gives the names of all the namespace's caches
   * @param keyspaces gives the keys of a cache by its name
   */
  public TaggedCaches(
      Keyspace list,
      Supplier<Set<String>> cacheNames,
      Function<String, Keyspace> keyspaces,
      NodeTasks tasks) {
    this.list = list;
    this.keys = list.partitions.get(0);
    this.keyspaces = keyspaces;
    this.unlisted =
        new UnlistedCaches(cacheNames, name -> TagScripts.takesTags(keyspaces.apply(name)));
    this.tasks = tasks;
    this.makingUp = tasks.add(keys.slot, this::makeUp);
  }

  /** Takes in a cache that is being opened, which must not serve what is still to be removed. */
  public TagListing opening(Keyspace cache) {
    opened.removeIf(Keyspace::isClosed);
    opened.add(cache);
    owed.all().forEach(debt -> owe(cache, debt.tag));
    return new TagListing(this, cache, tasks);
  }

  /**
   * Destroys a cache. It leaves the list before its partitions forget their consent, since another
   * manager may then list it at once. It stays if that one has written tags since the clear.
   */
  public void destroy(Keyspace cache) {
    byte[] name = Resp.bytes(cache.errors.cacheName());
    cache.bulk.destroy(() -> send(Step.DROP, name).await());
    if (TagScripts.takesTags(cache)) {
      send(Step.ADD, name).await();
    }
  }

  /** Does as {@link dev.latchkey.store.Backend#removeByTag} says. */
  public Set<String> remove(String tag, Set<String> open) {
    Listed listed =
        PendingInvalidations.orElse(
            () -> read().await(),
            () -> {
              owed.add(tag, open);
              makingUp.runWithin(0);
            });
    FailureCollector failures = new FailureCollector();
    for (Keyspace cache : notAmong(open, listed.names())) {
      for (var walks = new TagWalks(cache); !walks.areOver(); ) {
        failures.attempt(
            () -> walks.step((partition, cursor) -> remove(cache, partition, tag, cursor)));
      }
    }
    failures.throwFirst();
    return list.mayLoseAnyKey(keys) ? open : withNearCaches(listed);
  }

  /** Makes a last try at what is owed. */
  @Override
  public void close() {
    try {
      if (!owed.isEmpty()) {
        makeUp().await();
      }
    } catch (CacheException e) {
      LOG.log(
          WARNING,
          "The cache manager closed before it could make up for evictions by tag that Redis"
              + " missed. Clear the caches that have tags, which may have outdated entries.");
    }
  }

  static void owe(Keyspace cache, String tag) {
    cache.partitions.forEach(partition -> cache.backlog.addTag(cache, partition, tag));
  }

  int slot() {
    return keys.slot;
  }

  boolean isOnServerOf(PartitionKeys partition) {
    return list.nodeOf(keys).equals(list.nodeOf(partition));
  }

  @SuppressWarnings("EnumOrdinal") // LuaScript gives Lua the same numbers.
  PendingReply<ReplyReader> send(Step step, byte[] cacheName) {
    return list.send(LuaScript.TAGGED_CACHES, keys, cacheName, step.ordinal());
  }

  private PendingReply<Listed> read() {
    return send(Step.READ, Keyspace.NO_KEY)
        .map(
            reply -> {
              Set<String> names = reply.list().stream().map(Resp::text).collect(Collectors.toSet());
              long age = reply.nanos();
              Set<String> open =
                  opened.stream()
                      .map(cache -> cache.errors.cacheName())
                      .collect(Collectors.toSet());
              return new Listed(unlisted.addedTo(names, reply.number(), open), age);
            });
  }

  private Set<String> withNearCaches(Listed listed) {
    Set<String> names = new HashSet<>(listed.names());
    for (Keyspace cache : opened) {
      if (cache.nearGates.mayHaveCopiesAfter(listed.age())) {
        names.add(cache.errors.cacheName());
      }
    }
    return names;
  }

  private List<Keyspace> notAmong(Set<String> open, Set<String> listed) {
    others.keySet().retainAll(listed);
    return listed.stream()
        .filter(name -> !open.contains(name))
        .map(name -> others.computeIfAbsent(name, keyspaces))
        .toList();
  }

  private static PendingReply<byte[]> remove(
      Keyspace cache, PartitionKeys partition, String tag, byte[] cursor) {
    Runnable remember = () -> cache.backlog.addTag(cache, partition, tag);
    return PendingInvalidations.sendOrElse(
        () -> TagWalks.removeUnattended(cache, partition, tag, cursor, TagWalks.Remover.STRANGER),
        remember);
  }

  /** Passes what is owed on to the caches, now that it can be known which they are. */
  private PendingReply<Long> makeUp() {
    List<OwedTags.Debt<Set<String>>> debts = owed.all();
    return read()
        .map(
            listed -> {
              for (OwedTags.Debt<Set<String>> debt : debts) {
                notAmong(debt.state, listed.names()).forEach(cache -> owe(cache, debt.tag));
                owed.advance(debt, /* state= */ null);
              }
              return owed.isEmpty() ? NodeTasks.IDLE : 0;
            });
  }
}
