package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.PendingReply;
import java.util.List;
import java.util.Objects;

/** The scripts that start and read the streams of a cache's changes. */
public final class ChangeScripts {
  /**
   * The reply of {@code changes.lua}.
   *
   * @param changes those that follow the version asked for, up to anything that is not a change
   * @param damaged whether the stream has such a thing after them
   * @param lastVersion the version of the partition's last change, or 0 if it records none
   */
  public record StreamPage(List<RecordedChange> changes, boolean damaged, long lastVersion) {}

  private final Keyspace keyspace;

  ChangeScripts(Keyspace keyspace) {
    this.keyspace = keyspace;
  }

  /** Starts recording changes unless that has begun, and returns the version of the last. */
  public PendingReply<Long> record(PartitionKeys partition, int retention) {
    return keyspace
        .send(LuaScript.RECORD, partition, Keyspace.NO_KEY, retention)
        .map(ReplyReader::number);
  }

  /** Reads a batch of changes. If that is all of them, the next one brings a notice. */
  public PendingReply<StreamPage> changes(PartitionKeys partition, long afterVersion) {
    return keyspace
        .send(LuaScript.CHANGES, partition, Keyspace.NO_KEY, afterVersion)
        .map(
            reply -> {
              long lastVersion = reply.number();
              List<?> items = reply.list();
              List<RecordedChange> changes =
                  items.stream().map(RecordedChange::parse).takeWhile(Objects::nonNull).toList();
              return new StreamPage(changes, changes.size() < items.size(), lastVersion);
            });
  }
}
