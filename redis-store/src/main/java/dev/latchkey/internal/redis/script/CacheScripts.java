package dev.latchkey.internal.redis.script;

import static dev.latchkey.internal.redis.script.StoredFormat.flag;
import static dev.latchkey.internal.redis.script.StoredFormat.micros;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LockedWrites;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.Resp;
import dev.latchkey.internal.redis.script.KeyReply.Status;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Intent;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Write;
import java.util.List;
import java.util.Optional;

/**
 * The scripts of an open cache, a method for each. Spans of time are nanoseconds, and an {@code
 * owner} is the number by which the server knows the caller's holds from those of others. What is
 * {@code checked} is a version that the caller has decoded, or minus one that it could not, or 0.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
@SuppressWarnings("EnumOrdinal") // LuaScript gives Lua the same numbers.
public final class CacheScripts<K, V> {
  /**
   * The reply of {@code scan.lua}. A place is where a key is in the partition's index.
   *
   * @param reached the place at which the next batch begins
   * @param end the last version at which an entry of this pass can have been created
   * @param serverTime the server's clock, in nanoseconds since the epoch
   * @param entries the entries, by their places
   * @param <V> the type of values
   */
  public record IndexPage<V>(long reached, long end, long serverTime, List<Indexed<V>> entries) {
    /** Returns whether the partition has no more entries. */
    public boolean isLast() {
      return reached >= StoredFormat.PLACES;
    }
  }

  /**
   * An entry and its place in the index.
   *
   * @param <V> the type of the value
   */
  public record Indexed<V>(long place, EncodedKey key, StoredEntry<V> entry, boolean locked) {}

  /**
   * The reply of {@code remove-all.lua}.
   *
   * @param removed how many entries it deleted
   * @param left the keys that it left to the caller
   * @param cursor where the next batch begins, or empty if the partition is done
   */
  public record RemovalPage(int removed, List<EncodedKey> left, String cursor) {}

  /** What the caller of a write wants to know of the entry that was there. */
  enum Report {
    NOTHING,
    /** Whether there was one, for which an evictable entry's value has to be decoded. */
    PRESENCE,
    PREVIOUS
  }

  /** Where the scripts run. */
  public final Keyspace keyspace;

  /** The cache's keys and values as the scripts take them. */
  public final EntryEncoding<K, V> encoding;

  /** The classes in the cache's keys. */
  public final KeyClassRegistry keyClasses;

  /** The writes that the server may lack. */
  public final PendingInvalidations invalidations;

  /** What makes a change outlast a failover. */
  public final FailoverGuard failover;

  /** The scripts for locks, but for {@link #unlock}, which can change the entry. */
  public final LockScripts<K, V> locks;

  /** Whether an entry that is not locked may be evicted. */
  public final boolean evictable;

  /** Whether a writer has had each change before it is committed. */
  public final boolean writesThrough;

  final ScriptRunner<K, V> runner;
  private final WriteSender<K, V> sender;
  final long breaksLocks;

  /** Sends nothing yet. */
  public CacheScripts(
      Keyspace keyspace,
      EntryEncoding<K, V> encoding,
      OwnChanges.Source<K, V> listeners,
      StoreObserver<K, V> observer,
      Room room,
      TagListing listing,
      LatchkeyConfiguration<K, V> settings) {
    this.keyspace = keyspace;
    this.encoding = encoding;
    this.runner = new ScriptRunner<>(keyspace, listeners, observer, settings.getFeedRetention());
    this.locks = new LockScripts<>(runner, encoding);
    this.evictable = settings.isEvictable();
    this.writesThrough = settings.isWriteThrough();
    this.keyClasses = new KeyClassRegistry(keyspace, runner, evictable);
    this.invalidations = new PendingInvalidations(keyspace, keyClasses, evictable);
    this.failover = new FailoverGuard(keyspace, invalidations, evictable);
    this.sender =
        new WriteSender<>(keyspace, encoding, keyClasses, runner, room, listing, settings);
    this.breaksLocks = flag(settings.getLockedWrites() == LockedWrites.BREAK_LOCK);
  }

  /**
   * Reads an entry, without its value if it has {@code knownVersion}, and applies access expiry.
   */
  public PendingReply<Optional<StoredEntry<V>>> readEntry(
      EncodedKey key, long onAccess, long knownVersion) {
    return read(key, onAccess, /* onlyVersion= */ 0, knownVersion, /* withValue= */ true);
  }

  /** Reads an entry without its value, and applies access expiry if it has {@code onlyVersion}. */
  public Optional<StoredEntry<V>> readHeader(EncodedKey key, long onAccess, long onlyVersion) {
    return read(key, onAccess, onlyVersion, /* knownVersion= */ 0, /* withValue= */ false).await();
  }

  /** Evicts a version that cannot be decoded. Returns false if it has to stay, being locked. */
  public boolean evictUnreadable(EncodedKey key, long version) {
    return send(LuaScript.EVICT_UNREADABLE, key, version).await().status() != Status.LOCKED;
  }

  /** Puts or deletes, as one of many. A delete then fetches no value that was not asked for. */
  public PendingReply<KeyReply<V>> write(
      EncodedKey key, Write<V> write, long owner, ChangeSink<K, V> sink) {
    return write(key, write, Report.NOTHING, /* checked= */ 0, /* narrowed= */ false, owner, sink);
  }

  /**
   * Puts or deletes, with the answers to what an earlier attempt has asked.
   *
   * @param narrowed whether the reply was {@code UNSURE} before, and must not be again
   */
  public PendingReply<KeyReply<V>> write(
      EncodedKey key,
      Write<V> write,
      long checked,
      boolean narrowed,
      long owner,
      ChangeSink<K, V> sink) {
    Report least = write.intent() == Intent.REMOVE ? Report.PRESENCE : Report.NOTHING;
    return write(key, write, least, checked, narrowed, owner, sink);
  }

  private PendingReply<KeyReply<V>> write(
      EncodedKey key,
      Write<V> write,
      Report least,
      long checked,
      boolean narrowed,
      long owner,
      ChangeSink<K, V> sink) {
    return sender.change(
        write.value() == null ? LuaScript.DELETE : LuaScript.PUT,
        key,
        write,
        write.expiry().onUpdate(),
        narrowed,
        sink,
        write.condition().ordinal(),
        write.version(),
        write.token(),
        (write.returnsPrevious() ? Report.PREVIOUS : least).ordinal(),
        breaksLocks,
        write.intent().ordinal(),
        owner,
        key.topic(),
        checked);
  }

  /** Fixes the lifetime of the entry with that version, or with 0 of any. */
  public KeyReply<V> touch(EncodedKey key, long version, long lifetime, long owner) {
    long[] numbers = {version, micros(lifetime), breaksLocks, owner, key.topic(), flag(evictable)};
    return sender.changed(key, send(LuaScript.TOUCH, key, numbers).await());
  }

  /** Takes a hold, under an id that the caller has chosen. */
  public KeyReply<V> hold(
      EncodedKey key,
      long holdId,
      long lease,
      Intent intent,
      long token,
      boolean withValue,
      long checked,
      long owner) {
    return sendWithClasses(
            LuaScript.HOLD,
            key,
            holdId,
            micros(lease),
            intent.ordinal(),
            intent.holdKind(token != 0, /* keyIsAbsent= */ false).ordinal(),
            intent.holdKind(token != 0, /* keyIsAbsent= */ true).ordinal(),
            token,
            flag(withValue),
            owner,
            key.topic(),
            checked)
        .await();
  }

  /** Makes a hold last one lease from now, or ends it if that is 0. */
  public PendingReply<Status> keepHold(EncodedKey key, long holdId, long lease) {
    return sendWithClasses(LuaScript.KEEP_HOLD, key, holdId, micros(lease)).map(KeyReply::status);
  }

  /**
   * Applies a hold's write, and ends the hold.
   *
   * @param creates whether the write gets the lifetime of a creation even if there is an entry
   * @param narrowed as for {@link #write}
   */
  public KeyReply<V> commit(
      EncodedKey key,
      long holdId,
      Write<V> write,
      boolean creates,
      boolean narrowed,
      ChangeSink<K, V> sink) {
    Expiry expiry = write.expiry();
    return sender
        .change(
            write.value() == null ? LuaScript.COMMIT_DELETE : LuaScript.COMMIT_PUT,
            key,
            write,
            creates ? expiry.onCreate() : expiry.onUpdate(),
            narrowed,
            sink,
            holdId)
        .await();
  }

  /** Ends a lock, and fixes the entry's lifetime unless that is {@link Expiry#KEEP}. */
  public KeyReply<V> unlock(EncodedKey key, long token, long lifetime, long owner) {
    return sender.changed(
        key, send(LuaScript.UNLOCK, key, token, micros(lifetime), owner, key.topic()).await());
  }

  /** Reads a batch of the entries from a place on. That and {@code end} are 0 at first. */
  public IndexPage<V> scan(PartitionKeys partition, long from, long end) {
    ReplyReader reply = send(LuaScript.SCAN, partition, Keyspace.NO_KEY, from, end).await();
    return new IndexPage<>(reply.number(), reply.number(), reply.nanos(), indexed(reply.list()));
  }

  /** Removes a batch of entries. The cursor is empty at first. */
  public RemovalPage removeAll(
      PartitionKeys partition,
      String cursor,
      boolean leaveEntries,
      long owner,
      ChangeSink<K, V> sink) {
    long[] numbers = {flag(leaveEntries), breaksLocks, owner};
    ReplyReader reply =
        runner
            .send(
                LuaScript.REMOVE_ALL,
                partition,
                Resp.bytes(cursor),
                /* value= */ null,
                sink,
                clock -> LuaScript.pack(numbers))
            .await();
    keyspace.recentChanges.changedAll();
    failover.afterBulkChange(partition, reply.receipt());
    return new RemovalPage(
        (int) reply.number(),
        reply.list().stream().map(encoding::storedKey).toList(),
        reply.text());
  }

  /** Ends a batch of what is due, and returns the time until more is, or {@link Expiry#NEVER}. */
  public PendingReply<Long> sweep(PartitionKeys partition) {
    return send(LuaScript.SWEEP, partition, Keyspace.NO_KEY, sender.limit(partition))
        .map(ReplyReader::nanos);
  }

  List<Indexed<V>> indexed(List<?> entries) {
    return entries.stream()
        .map(ReplyReader::new)
        .map(
            item ->
                new Indexed<>(
                    item.number(),
                    encoding.storedKey(item.bytes()),
                    encoding.entry(item),
                    item.number() != 0))
        .toList();
  }

  private PendingReply<Optional<StoredEntry<V>>> read(
      EncodedKey key, long onAccess, long onlyVersion, long knownVersion, boolean withValue) {
    return send(LuaScript.READ, key, micros(onAccess), onlyVersion, knownVersion, flag(withValue))
        .map(reply -> Optional.ofNullable(reply.found()));
  }

  private PendingReply<KeyReply<V>> send(LuaScript script, EncodedKey key, long... numbers) {
    return send(script, key.partition, key.bytes, numbers).map(this::keyReply);
  }

  private PendingReply<ReplyReader> send(
      LuaScript script, PartitionKeys partition, byte[] key, long... numbers) {
    return runner.send(script, partition, key, LuaScript.pack(numbers));
  }

  private PendingReply<KeyReply<V>> sendWithClasses(
      LuaScript script, EncodedKey key, long... numbers) {
    byte[] packed = LuaScript.packWithTail(keyClasses.argumentFor(key), numbers);
    return runner.send(script, key.partition, key.bytes, packed).map(this::keyReply);
  }

  private KeyReply<V> keyReply(ReplyReader reply) {
    return KeyReply.read(reply, encoding);
  }
}
