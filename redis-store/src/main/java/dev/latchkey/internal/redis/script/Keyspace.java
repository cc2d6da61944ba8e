package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.ErrorReplyException;
import dev.latchkey.internal.redis.client.Outage;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.RedisRequest;
import dev.latchkey.internal.redis.client.RedisTransport;
import dev.latchkey.internal.redis.client.Resp;
import dev.latchkey.internal.redis.client.SentRequest;
import dev.latchkey.internal.redis.client.ServerClock;
import dev.latchkey.internal.redis.client.Wakeups;
import dev.latchkey.store.CacheErrors;
import dev.latchkey.store.StoreUnavailableException;
import dev.latchkey.store.Watch;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One cache's keys on the server, and the way by which every request about them is sent. It and its
 * groups of scripts need neither the types of keys and values nor an open cache.
 */
public final class Keyspace {
  static final byte[] NO_KEY = {};
  static final byte[] NOT_LISTENING = Resp.bytes("0");

  private static final byte[][] TIME = Resp.command("TIME");

  /** On a busy machine many replies are read late, and it takes a prompt one to settle a doubt. */
  private static final int MOST_CLOCK_READINGS = 32;

  /** The cache's partitions, by their numbers. */
  public final List<PartitionKeys> partitions;

  /** The cache's exceptions. */
  public final CacheErrors errors;

  /** What this JVM knows to have changed. */
  public final RecentChangeFilter recentChanges = new RecentChangeFilter();

  /** What the replies of the scripts pass through. */
  public final NearGates nearGates;

  /** The scripts that open the cache. */
  public final AttachScripts attaching = new AttachScripts(this);

  /** The scripts about all its entries. */
  public final BulkScripts bulk = new BulkScripts(this);

  /** The scripts about its streams of changes. */
  public final ChangeScripts streams = new ChangeScripts(this);

  final String subject;
  final WatchTimes watchTimes;
  final LatestServerTime serverTime = new LatestServerTime();
  final InvalidationBacklog backlog;

  /**
   * For each partition, the highest version of this JVM's writes that did not wait for replicas.
   */
  final AtomicLongArray highestIssued;

  private final RedisTransport client;
  private final MaxmemoryPolicies policies;
  private volatile boolean closed;
  volatile Consumer<PartitionKeys> writeListener = partition -> {};

  /** Sends nothing yet. */
  public Keyspace(
      String cacheName,
      List<PartitionKeys> partitions,
      RedisTransport client,
      MaxmemoryPolicies policies,
      InvalidationBacklog backlog) {
    this.backlog = backlog;
    this.errors = new CacheErrors(cacheName);
    this.subject = "Cache '" + cacheName + "'";
    this.partitions = partitions;
    this.watchTimes = new WatchTimes(partitions.size());
    this.highestIssued = new AtomicLongArray(partitions.size());
    this.nearGates = new NearGates(this, partitions);
    this.client = client;
    this.policies = policies;
  }

  /** Returns an outage that may pass by itself, if any server has one. */
  public Optional<Outage> outage() {
    return client.outages().stream().filter(outage -> !outage.misconfigured()).findAny();
  }

  /** Returns a name that is the same for the partitions on one server. */
  public String nodeOf(PartitionKeys partition) {
    return client.nodeOf(partition.slot);
  }

  /** Sets what hears that a script may have changed a partition. It must not block. */
  public void afterEachWrite(Consumer<PartitionKeys> listener) {
    writeListener = listener;
  }

  /** Returns the way to wait for a topic. */
  public Wakeups wakeups() {
    return client.wakeups();
  }

  /** Sends a request to all partitions at once, and returns the replies in their order. */
  public <T> List<T> everywhere(Function<PartitionKeys, PendingReply<T>> request) {
    return PendingReply.awaitAll(partitions.stream().map(request).toList());
  }

  /** Asks a server for its time, to learn whether a watch began after a change close to it. */
  public void narrowWatch(Watch watch, PartitionKeys partition, long changedAt) {
    for (int i = 0;
        i < MOST_CLOCK_READINGS && watchTimes.mayProveLater(watch, partition, changedAt);
        i++) {
      client.send(endingInTime(partition, List.<byte[][]>of(TIME), () -> {})).await();
    }
  }

  /** Throws if the partition's server may evict a lock, unless the settings accept that. */
  public void ensureLocksAreSafe(PartitionKeys partition) {
    policies.ensureLocksAreSafe(subject, partition);
  }

  /**
   * Notes that the cache is closed in this JVM, which stops the scripts of {@link CacheScripts}.
   */
  public void close() {
    closed = true;
  }

  /** Returns whether {@link #close} was called. */
  public boolean isClosed() {
    return closed;
  }

  /** Throws if the cache is closed. */
  public void ensureOpen() {
    if (closed) {
      throw errors.closed();
    }
  }

  boolean mayLoseAnyKey(PartitionKeys partition) {
    return policies.mayEvictAnyKey(subject, partition);
  }

  /** Sends a command that changes nothing, and returns its reply, which must not be nil. */
  PendingReply<Object> read(PartitionKeys partition, byte[][] command) {
    return client
        .send(RedisRequest.reading(subject, partition.slot, command))
        .map(replies -> replies.get(0));
  }

  /** Sends a command that reads an entry, and {@code TIME} right behind it. */
  PendingReply<List<?>> readWithTime(EncodedKey key, byte[][] command) {
    Runnable makeUp = () -> backlog.applyBefore(key.partition, key.bytes);
    return nearGates
        .of(key.partition)
        .read(client, endingInTime(key.partition, List.of(command, TIME), makeUp));
  }

  /** Sends a script's command, and returns a reader of its reply that begins at the notes. */
  PendingReply<ReplyReader> submit(
      LuaScript script,
      PartitionKeys partition,
      Function<ServerClock, byte[][]> command,
      Consumer<List<?>> onReplies) {
    return submitList(
        script, partition, clock -> List.<byte[][]>of(command.apply(clock)), onReplies);
  }

  /** Does the same for a list of that one command, which is not read until it is written. */
  PendingReply<ReplyReader> submitList(
      LuaScript script,
      PartitionKeys partition,
      Function<ServerClock, List<byte[][]>> command,
      Consumer<List<?>> onReplies) {
    var request =
        new RedisRequest(
            subject,
            partition.slot,
            clock -> {
              watchTimes.sending(partition, clock);
              return command.apply(clock);
            },
            script.source,
            script.repeatable,
            replies -> serverTime.heard(Resp.number(new ReplyReader(replies.get(0)).list().get(0))),
            onReplies);
    NearGate gate = nearGates.of(partition);
    SentRequest sent = send(script, gate, request);
    return () -> {
      try {
        return gate.pass(script, ReplyReader.awaitScript(sent));
      } catch (ErrorReplyException e) {
        if (e.is("NOREPLICAS") || e.is("MISCONF")) {
          LuaScript reader = script.withoutWrites;
          if (reader == null) {
            throw new StoreUnavailableException(String.valueOf(e.getMessage()), e);
          }
          return submit(
                  reader,
                  partition,
                  command.andThen(one -> reader.inPlaceOf(one.get(0))),
                  onReplies)
              .await();
        } else if (!e.is("CONVERT")) {
          throw e;
        }
        attaching.convert(partition);
        return gate.pass(script, ReplyReader.awaitScript(send(script, gate, request)));
      }
    };
  }

  /** Sends a script whose notes are of no interest. */
  PendingReply<ReplyReader> send(
      LuaScript script, PartitionKeys partition, byte[] key, long... numbers) {
    return send(script, partition, key, LuaScript.pack(numbers));
  }

  PendingReply<ReplyReader> send(
      LuaScript script, PartitionKeys partition, byte[] key, byte[] packed) {
    byte[][] command = script.command(partition, NOT_LISTENING, packed, key, /* value= */ null);
    return submit(script, partition, clock -> command, replies -> {}).map(ReplyReader::skip);
  }

  private SentRequest send(LuaScript script, NearGate gate, RedisRequest request) {
    return NearDuty.showsEntries(script) ? gate.read(client, request) : client.send(request);
  }

  private RedisRequest endingInTime(
      PartitionKeys partition, List<byte[][]> commands, Runnable beforeEachAttempt) {
    return new RedisRequest(
        subject,
        partition.slot,
        clock -> {
          watchTimes.sending(partition, clock);
          beforeEachAttempt.run();
          return commands;
        },
        /* script= */ null,
        /* repeatable= */ true,
        replies -> serverTime.heard(new ReplyReader(replies.get(replies.size() - 1)).time()),
        replies -> {});
  }
}
