package dev.latchkey.internal.redis.script;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.Receipt;
import dev.latchkey.store.Expiry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets plain puts share one call of {@code put-all.lua}, since starting a script costs the server
 * more than a put does. No put waits for company: the first one's request joins the connection's
 * queue at once, and others can join it only until it is written to the socket.
 */
final class PutBatches {
  /** A value beyond this takes long enough on its own. */
  static final int LARGEST_VALUE = 16 << 10;

  private static final int MOST_PUTS = 64;

  /**
   * A put that was made.
   *
   * @param deadline in nanoseconds
   * @param replaced the version that was there, or 0
   */
  record Stored(long version, long deadline, long replaced, Receipt receipt) {}

  private final ScriptRunner<?, ?> runner;

  /** For each partition, the batch that was begun last. */
  private final AtomicReferenceArray<@Nullable Batch> latest;

  PutBatches(ScriptRunner<?, ?> runner, int partitions) {
    this.runner = runner;
    this.latest = new AtomicReferenceArray<>(partitions);
  }

  /**
   * Sends a put. The reply is empty if nothing was done, and it has to be sent alone.
   *
   * @param numbers makes the script's numbers, which are the same for the same expiry
   */
  PendingReply<Optional<Stored>> put(
      EncodedKey key, byte[] value, Expiry expiry, Supplier<byte[]> numbers) {
    Batch open = latest.get(key.partition.number);
    int position = open != null && open.expiry.equals(expiry) ? open.add(key, value) : -1;
    if (open != null && position >= 0) {
      return () -> open.await(position);
    }
    var batch = new Batch(key.partition, expiry, numbers.get());
    int first = batch.add(key, value);
    latest.set(key.partition.number, batch);
    batch.send();
    return () -> batch.await(first);
  }

  private static <T> T join(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  private final class Batch {
    private final CompletableFuture<PendingReply<ReplyReader>> sent = new CompletableFuture<>();
    private final CompletableFuture<List<Optional<Stored>>> replies = new CompletableFuture<>();
    private final AtomicBoolean awaited = new AtomicBoolean();
    private final PartitionKeys partition;
    private final Expiry expiry;
    private final byte[] numbers;

    @GuardedBy("this")
    private final List<byte[]> keysAndValues = new ArrayList<>();

    @GuardedBy("this")
    private boolean sealed;

    Batch(PartitionKeys partition, Expiry expiry, byte[] numbers) {
      this.partition = partition;
      this.expiry = expiry;
      this.numbers = numbers;
    }

    /** Returns the put's position, or -1 if it is too late. */
    synchronized int add(EncodedKey key, byte[] value) {
      int position = keysAndValues.size() / 2;
      if (sealed || position == MOST_PUTS) {
        return -1;
      }
      keysAndValues.add(key.bytes);
      keysAndValues.add(value);
      return position;
    }

    void send() {
      try {
        sent.complete(runner.sendLate(LuaScript.PUT_ALL, partition, this::command));
      } catch (RuntimeException | Error e) {
        sent.completeExceptionally(e);
      }
    }

    /** Whoever comes first waits for the server, with its retries, and the others for that one. */
    Optional<Stored> await(int position) {
      if (!awaited.getAndSet(true)) {
        try {
          replies.complete(read(join(sent).await()));
        } catch (RuntimeException | Error e) {
          seal();
          replies.completeExceptionally(e);
        }
      }
      return join(replies).get(position);
    }

    /** Returns how many puts there are, and will be. */
    private synchronized int seal() {
      sealed = true;
      latest.compareAndSet(partition.number, this, null);
      return keysAndValues.size() / 2;
    }

    private synchronized byte[][] command() {
      int puts = seal();
      byte[][] start =
          LuaScript.PUT_ALL.command(
              partition, Keyspace.NOT_LISTENING, numbers, Keyspace.NO_KEY, /* value= */ null);
      int keyAt = start.length - 1;
      byte[][] command = Arrays.copyOf(start, keyAt + 2 * puts);
      System.arraycopy(keysAndValues.toArray(), 0, command, keyAt, 2 * puts);
      return command;
    }

    private List<Optional<Stored>> read(ReplyReader reply) {
      List<Optional<Stored>> all = new ArrayList<>();
      Receipt receipt = reply.receipt();
      for (int left = seal(); left > 0; left--) {
        var stored = new Stored(reply.number(), reply.nanos(), reply.number(), receipt);
        all.add(stored.version() == 0 ? Optional.empty() : Optional.of(stored));
      }
      return all;
    }
  }
}
