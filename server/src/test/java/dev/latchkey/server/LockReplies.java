package dev.latchkey.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import net.spy.memcached.MemcachedClient;
import net.spy.memcached.ops.GetlOperation;
import net.spy.memcached.ops.Operation;
import net.spy.memcached.ops.OperationStatus;

/** spymemcached has the lock operations, but only Couchbase's subclass had methods for them. */
final class LockReplies implements GetlOperation.Callback {
  private final BlockingQueue<String> statuses = new LinkedBlockingQueue<>();
  private volatile String status;
  volatile long token;
  volatile String value;

  String after(MemcachedClient client, Operation operation) throws InterruptedException {
    client.getConnection().enqueueOperation("k", operation);
    return statuses.take();
  }

  @Override
  public void gotData(String key, int flags, long cas, byte[] data) {
    token = cas;
    value = new String(data, UTF_8);
  }

  @Override
  public void receivedStatus(OperationStatus received) {
    status = received.getMessage();
  }

  @Override
  public void complete() {
    statuses.add(status);
  }
}
