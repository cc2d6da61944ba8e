package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.ErrorReplyException;
import dev.latchkey.internal.redis.client.Outage;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.Receipt;
import dev.latchkey.internal.redis.client.RedisRequest;
import dev.latchkey.internal.redis.client.RedisTransport;
import dev.latchkey.internal.redis.client.Resp;
import dev.latchkey.internal.redis.client.SentRequest;
import dev.latchkey.internal.redis.client.ServerClock;
import dev.latchkey.internal.redis.client.Wakeups;
import dev.latchkey.store.CacheErrors;
import dev.latchkey.store.StoreUnavailableException;
import dev.latchkey.store.Watch;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * One cache's keys on the server, and the scripts that report nothing to listeners. Those need
 * neither the types of keys and values nor an open cache.
 */
public final class Keyspace {
  static final byte[] NO_KEY = {};
  static final byte[] NOT_LISTENING = Resp.bytes("0");

  private static final byte[][] TIME = Resp.command("TIME");

  /** On a busy machine many replies are read late, and it takes a prompt one to settle a doubt. */
  private static final int MOST_CLOCK_READINGS = 32;

  /**
   * The reply of {@code count.lua}.
   *
   * @param entries how many the index has
   * @param locks how many keys are locked
   */
  public record Counts(long entries, long locks) {}

  /**
   * The reply of {@code changes.lua}.
   *
   * @param changes those that follow the version asked for, up to anything that is not a change
   * @param damaged whether the stream has such a thing after them
   * @param lastVersion the version of the partition's last change, or 0 if it records none
   */
  public record StreamPage(List<RecordedChange> changes, boolean damaged, long lastVersion) {}

  /** For whom {@code attach.lua} opens a partition. */
  enum Opener {
    EVICTS,
    KEEPS,
    /** A call has met the first format, and knows nothing of the cache's settings. */
    CONVERTS
  }

  private record AttachStep(long created, boolean more) {}

  private record ClearProgress(long floor, long place, String cursor) {}

  /** The cache's partitions, by their numbers. */
  public final List<PartitionKeys> partitions;

  /** The cache's exceptions. */
  public final CacheErrors errors;

  /** What this JVM knows to have changed. */
  public final RecentChangeFilter recentChanges = new RecentChangeFilter();

  final String subject;
  final WatchTimes watchTimes;
  final LatestServerTime serverTime = new LatestServerTime();
  final InvalidationBacklog backlog;

  /**
   * For each partition, the highest version of this JVM's writes that did not wait for replicas.
   */
  final AtomicLongArray highestIssued;

  private final List<NearGate> nearGates;
  private final RedisTransport client;
  private final MaxmemoryPolicies policies;
  private volatile boolean closed;
  volatile Consumer<PartitionKeys> writeListener = partition -> {};
  volatile LongConsumer nearWaits = nanos -> {};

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
    this.nearGates = partitions.stream().map(each -> new NearGate(this, each)).toList();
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

  /** Sets what hears for how many nanoseconds a script has waited for near caches. */
  public void afterEachNearWait(LongConsumer listener) {
    nearWaits = listener;
  }

  /** Returns what the replies of a partition's scripts pass through. */
  public NearGate nearGate(PartitionKeys partition) {
    return nearGates.get(partition.number);
  }

  /** Returns the way to wait for a topic. */
  public Wakeups wakeups() {
    return client.wakeups();
  }

  /** Sends a request to all partitions at once, and returns the replies in their order. */
  public <T> List<T> everywhere(Function<PartitionKeys, PendingReply<T>> request) {
    return PendingReply.awaitAll(partitions.stream().map(request).toList());
  }

  /**
   * Creates the partitions that are new, and converts those in the first format. For a cache that
   * is not evictable, it also protects the entries that were written otherwise.
   *
   * @param afterOutage if so, a partition of which there is no trace may be one that was lost
   */
  public void attach(boolean afterOutage, boolean evictable) {
    List<Long> created = attach(partitions, evictable ? Opener.EVICTS : Opener.KEEPS);
    if (!afterOutage) {
      partitions.forEach(partition -> watchTimes.created(partition, created.get(partition.number)));
    }
  }

  /** Asks a server for its time, to learn whether a watch began after a change close to it. */
  public void narrowWatch(Watch watch, PartitionKeys partition, long changedAt) {
    for (int i = 0;
        i < MOST_CLOCK_READINGS && watchTimes.mayProveLater(watch, partition, changedAt);
        i++) {
      client.send(endingInTime(partition, List.<byte[][]>of(TIME), () -> {})).await();
    }
  }

  /** Counts a partition's entries and locks. */
  public PendingReply<Counts> count(PartitionKeys partition) {
    return send(LuaScript.COUNT, partition, NO_KEY)
        .map(reply -> new Counts(reply.number(), reply.number()));
  }

  /** Sweeps a cache that is not open here, and returns whether there may be more to do. */
  public boolean sweepUnattended() {
    return everywhere(
            partition ->
                send(LuaScript.SWEEP, partition, NO_KEY, StoredFormat.NEVER)
                    .map(reply -> reply.number() == 0))
        .contains(true);
  }

  /** Starts recording changes unless that has begun, and returns the version of the last. */
  public PendingReply<Long> record(PartitionKeys partition, int retention) {
    return send(LuaScript.RECORD, partition, NO_KEY, retention).map(ReplyReader::number);
  }

  /** Reads a batch of changes. If that is all of them, the next one brings a notice. */
  public PendingReply<StreamPage> changes(PartitionKeys partition, long afterVersion) {
    return send(LuaScript.CHANGES, partition, NO_KEY, afterVersion)
        .map(
            reply -> {
              long lastVersion = reply.number();
              List<?> items = reply.list();
              List<RecordedChange> changes =
                  items.stream().map(RecordedChange::parse).takeWhile(Objects::nonNull).toList();
              return new StreamPage(changes, changes.size() < items.size(), lastVersion);
            });
  }

  /** Removes every entry, ends every lock and cancels every hold. */
  public void clear(BiConsumer<PartitionKeys, Receipt> afterEachStep) {
    for (PartitionKeys partition : partitions) {
      repairIndex(partition);
      ClearProgress progress = new ClearProgress(/* floor= */ 0, /* place= */ 0, /* cursor= */ "0");
      do {
        ReplyReader reply =
            send(
                    LuaScript.CLEAR,
                    partition,
                    Resp.bytes(progress.cursor()),
                    progress.floor(),
                    progress.place())
                .await();
        recentChanges.changedAll();
        afterEachStep.accept(partition, reply.receipt());
        progress = new ClearProgress(reply.number(), reply.number(), reply.text());
      } while (progress.floor() != 0);
    }
  }

  /** Deletes the cache's entries, runs the action, and then deletes the rest. */
  public void destroy(Runnable whenCleared) {
    clear((partition, receipt) -> receipt.awaitReplicas());
    whenCleared.run();
    everywhere(partition -> send(LuaScript.DESTROY, partition, NO_KEY));
  }

  /**
   * Makes sure that the index has every entry. That takes a walk over the server's keys, but only
   * on a server that may have evicted the index.
   */
  public void repairIndex(PartitionKeys partition) {
    if (!mayLoseAnyKey(partition)) {
      return;
    }
    String pattern = Resp.text(partition.prefix) + "[bde]:*";
    String cursor = "0";
    do {
      byte[][] scan =
          Resp.command("SCAN", cursor, "MATCH", pattern, "COUNT", 8 * StoredFormat.BATCH);
      ReplyReader page =
          new ReplyReader(
              client.send(RedisRequest.reading(subject, partition.slot, scan)).await().get(0));
      cursor = page.text();
      PendingReply.awaitAll(
          page.list().stream()
              .map(byte[].class::cast)
              .map(name -> Arrays.copyOfRange(name, partition.prefix.length, name.length))
              .map(key -> send(LuaScript.INDEX, partition, key))
              .toList());
    } while (!cursor.equals("0"));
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

  /** Asks whether any partition takes tags. It is no script, so it converts no older format. */
  boolean takesTags() {
    return everywhere(
            partition -> {
              byte[][] ask = {Resp.bytes("HEXISTS"), partition.state, Resp.bytes("tagged")};
              return client
                  .send(RedisRequest.reading(subject, partition.slot, ask))
                  .map(replies -> Resp.number(replies.get(0)) == 1);
            })
        .contains(true);
  }

  boolean mayLoseAnyKey(PartitionKeys partition) {
    return policies.mayEvictAnyKey(subject, partition);
  }

  /** Sends a command that reads an entry, and {@code TIME} right behind it. */
  PendingReply<List<?>> readWithTime(EncodedKey key, byte[][] command) {
    Runnable makeUp = () -> backlog.applyBefore(key.partition, key.bytes);
    return nearGate(key.partition)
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
    SentRequest sent =
        NearDuty.showsEntries(script)
            ? nearGate(partition).read(client, request)
            : client.send(request);
    return () -> {
      try {
        return nearGate(partition).pass(script, ReplyReader.awaitScript(sent));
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
        attach(List.of(partition), Opener.CONVERTS);
        return nearGate(partition).pass(script, ReplyReader.awaitScript(client.send(request)));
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

  /** Opens some partitions side by side. Returns when each was created, or 0 if it was there. */
  private List<Long> attach(List<PartitionKeys> some, Opener opener) {
    List<AttachStep> first = attachStep(some, opener);
    List<PartitionKeys> unfinished = some;
    for (List<AttachStep> steps = first; !steps.isEmpty(); steps = attachStep(unfinished, opener)) {
      Iterator<AttachStep> each = steps.iterator();
      unfinished = unfinished.stream().filter(partition -> each.next().more()).toList();
    }
    return first.stream().map(AttachStep::created).toList();
  }

  @SuppressWarnings("EnumOrdinal") // LuaScript gives Lua the same numbers.
  private List<AttachStep> attachStep(List<PartitionKeys> some, Opener opener) {
    return PendingReply.awaitAll(
        some.stream()
            .map(partition -> send(LuaScript.ATTACH, partition, NO_KEY, opener.ordinal()))
            .map(step -> step.map(reply -> new AttachStep(reply.number(), reply.number() != 0)))
            .toList());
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
