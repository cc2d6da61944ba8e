package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.Receipt;
import dev.latchkey.internal.redis.client.Resp;
import java.util.Arrays;
import java.util.function.BiConsumer;

/** The scripts about all of a cache's entries, of which no listener is told directly. */
public final class BulkScripts {
  /**
   * The reply of {@code count.lua}.
   *
   * @param entries how many the index has
   * @param locks how many keys are locked
   */
  public record Counts(long entries, long locks) {}

  private record ClearProgress(long floor, long place, String cursor) {}

  private final Keyspace keyspace;

  BulkScripts(Keyspace keyspace) {
    this.keyspace = keyspace;
  }

  /** Counts a partition's entries and locks. */
  public PendingReply<Counts> count(PartitionKeys partition) {
    return keyspace
        .send(LuaScript.COUNT, partition, Keyspace.NO_KEY)
        .map(reply -> new Counts(reply.number(), reply.number()));
  }

  /** Sweeps a cache that is not open here, and returns whether there may be more to do. */
  public boolean sweepUnattended() {
    return keyspace
        .everywhere(
            partition ->
                keyspace
                    .send(LuaScript.SWEEP, partition, Keyspace.NO_KEY, StoredFormat.NEVER)
                    .map(reply -> reply.number() == 0))
        .contains(true);
  }

  /** Removes every entry, ends every lock and cancels every hold. */
  public void clear(BiConsumer<PartitionKeys, Receipt> afterEachStep) {
    for (PartitionKeys partition : keyspace.partitions) {
      repairIndex(partition);
      ClearProgress progress = new ClearProgress(/* floor= */ 0, /* place= */ 0, /* cursor= */ "0");
      do {
        ReplyReader reply =
            keyspace
                .send(
                    LuaScript.CLEAR,
                    partition,
                    Resp.bytes(progress.cursor()),
                    progress.floor(),
                    progress.place())
                .await();
        keyspace.recentChanges.changedAll();
        afterEachStep.accept(partition, reply.receipt());
        progress = new ClearProgress(reply.number(), reply.number(), reply.text());
      } while (progress.floor() != 0);
    }
  }

  /** Deletes the cache's entries, runs the action, and then deletes the rest. */
  public void destroy(Runnable whenCleared) {
    clear((partition, receipt) -> receipt.awaitReplicas());
    whenCleared.run();
    keyspace.everywhere(partition -> keyspace.send(LuaScript.DESTROY, partition, Keyspace.NO_KEY));
  }

  /**
   * Makes sure that the index has every entry. That takes a walk over the server's keys, but only
   * on a server that may have evicted the index.
   */
  public void repairIndex(PartitionKeys partition) {
    if (!keyspace.mayLoseAnyKey(partition)) {
      return;
    }
    String pattern = Resp.text(partition.prefix) + "[bde]:*";
    String cursor = "0";
    do {
      byte[][] scan =
          Resp.command("SCAN", cursor, "MATCH", pattern, "COUNT", 8 * StoredFormat.BATCH);
      ReplyReader page = keyspace.read(partition, scan).map(ReplyReader::new).await();
      cursor = page.text();
      PendingReply.awaitAll(
          page.list().stream()
              .map(byte[].class::cast)
              .map(name -> Arrays.copyOfRange(name, partition.prefix.length, name.length))
              .map(key -> keyspace.send(LuaScript.INDEX, partition, key))
              .toList());
    } while (!cursor.equals("0"));
  }
}
