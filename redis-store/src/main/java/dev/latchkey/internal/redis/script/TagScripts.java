package dev.latchkey.internal.redis.script;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.Resp;
import dev.latchkey.internal.redis.script.CacheScripts.Indexed;
import dev.latchkey.store.ChangeSink;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The scripts about an open cache's tags. A cursor is as in {@link TagWalks}.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class TagScripts<K, V> {
  /** The reply of {@code remove-tag.lua}. */
  public static final class TagPage {
    /** How many entries it deleted. */
    public final int removed;

    /** The keys that it left to the caller. */
    public final List<EncodedKey> left;

    /** Where the next batch begins. */
    public final byte[] cursor;

    private TagPage(ReplyReader reply, EntryEncoding<?, ?> encoding) {
      removed = (int) reply.number();
      left = reply.list().stream().map(encoding::storedKey).toList();
      cursor = requireNonNull(reply.bytes());
    }
  }

  private final CacheScripts<K, V> cache;
  private final Keyspace keyspace;

  /** Sends nothing yet. */
  public TagScripts(CacheScripts<K, V> cache) {
    this.cache = cache;
    this.keyspace = cache.keyspace;
  }

  /** Asks whether any partition takes tags. It is no script, so it converts no older format. */
  static boolean takesTags(Keyspace cache) {
    return cache
        .everywhere(each -> cache.read(each, Resp.command("HEXISTS", each.state, "tagged")))
        .contains(1L);
  }

  /** Returns the tags of the entry with that version, or any if that is 0, or else null. */
  public @Nullable Set<String> tagsOf(EncodedKey key, long version) {
    ReplyReader reply =
        cache.runner.send(LuaScript.READ_TAGS, key.partition, key.bytes, Keyspace.NO_KEY).await();
    long found = reply.number();
    return found == 0 || (version != 0 && version != found)
        ? null
        : TagLists.parse(requireNonNull(reply.bytes()));
  }

  /** Hands over a batch of the entries that have all the tags, and returns the next cursor. */
  public PendingReply<byte[]> find(
      PartitionKeys partition, Set<String> tags, byte[] cursor, Consumer<Indexed<V>> found) {
    byte[] list = TagLists.of(tags);
    return TagWalks.guarded(
            keyspace,
            partition,
            guarded ->
                cache.runner.send(
                    LuaScript.FIND_TAGGED,
                    partition,
                    cursor,
                    LuaScript.packWithTail(list, guarded)))
        .map(
            reply -> {
              byte[] next = requireNonNull(reply.bytes());
              cache.indexed(reply.list()).forEach(found);
              return next;
            });
  }

  /** Removes a batch of the entries that have the tag. */
  @SuppressWarnings("EnumOrdinal") // LuaScript gives Lua the same numbers.
  public PendingReply<TagPage> remove(
      PartitionKeys partition,
      String tag,
      byte[] cursor,
      TagWalks.Remover remover,
      long owner,
      ChangeSink<K, V> sink) {
    return TagWalks.guarded(
            keyspace,
            partition,
            guarded -> {
              long[] numbers = {guarded, remover.ordinal(), cache.breaksLocks, owner};
              byte[] packed = LuaScript.packWithTail(Resp.bytes(tag), numbers);
              return cache.runner.send(
                  LuaScript.REMOVE_TAG,
                  partition,
                  cursor,
                  /* value= */ null,
                  sink,
                  clock -> packed);
            })
        .map(
            reply -> {
              keyspace.recentChanges.changedAll();
              FailoverGuard.afterTagRemoval(
                  keyspace, partition, tag, cache.evictable, reply.receipt());
              return new TagPage(reply, cache.encoding);
            });
  }
}
