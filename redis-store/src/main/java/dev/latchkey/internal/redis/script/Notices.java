package dev.latchkey.internal.redis.script;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.RedisTransport;
import dev.latchkey.internal.redis.client.Resp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs a manager's background tasks when the server says that there is something to do, so that an
 * idle cache costs no request. A task's own script asks for the next notice, which whatever changes
 * the partition then publishes, once, as {@code MICROSECONDS KIND PREFIX}.
 *
 * <p>A notice can be lost, and so can the request for one. Three things make up for that:
 *
 * <ul>
 *   <li>Every task runs after each new connection or subscription, which covers restarts, failovers
 *       and a broken network.
 *   <li>The tasks take turns to run anyway, at a pace that does not depend on their number.
 *   <li>While there is no subscription, that pace is fast enough to stand in for it.
 * </ul>
 */
public final class Notices {
  private static final long TURN_NANOS = MILLISECONDS.toNanos(400);
  private static final long UNSUBSCRIBED_TURN_NANOS = MILLISECONDS.toNanos(200);
  private static final int UNSUBSCRIBED_TASKS_PER_TURN = 200;

  /** What a notice says. */
  public enum Kind {
    /** The partition has recorded a change, or has lost its record. */
    CHANGED("c", /* pauseMillis= */ 2),
    /** Something in the partition falls due earlier than its last sweep said. */
    DUE("d", /* pauseMillis= */ 200);

    /** The least time from a notice to the task. Under steady writes it keeps the turns few. */
    public final long pauseNanos;

    final String code;

    Kind(String code, long pauseMillis) {
      this.code = code;
      this.pauseNanos = MILLISECONDS.toNanos(pauseMillis);
    }
  }

  @GuardedBy("this")
  private final Map<String, List<Subscriber>> bySubject = new HashMap<>();

  /** The next to run anyway is the first. */
  @GuardedBy("this")
  private final Set<Subscriber> inTurn = new LinkedHashSet<>();

  private final RedisTransport client;
  private final NodeTasks tasks;
  private final NodeTasks.Job turns;

  @GuardedBy("this")
  private Set<Object> links = Set.of();

  /** Subscribes to nothing until there is a task. */
  public Notices(RedisTransport client, NodeTasks tasks) {
    this.client = client;
    this.tasks = tasks;
    this.turns = tasks.addApart("turns", () -> this::takeTurn);
    client.wakeups().onNotice(this::receive);
  }

  /** Has a task run now, on each notice of that kind, when it asks to, and now and then besides. */
  public synchronized Subscriber subscribe(
      PartitionKeys partition, Kind kind, NodeTasks.Task task) {
    String subject = kind.code + " " + Resp.text(partition.prefix);
    var subscriber = new Subscriber(subject, kind, tasks.add(partition.slot, task));
    bySubject.computeIfAbsent(subject, same -> new ArrayList<>(1)).add(subscriber);
    if (inTurn.isEmpty()) {
      turns.runWithin(0);
    }
    inTurn.add(subscriber);
    subscriber.runWithin(kind.pauseNanos);
    return subscriber;
  }

  private synchronized void receive(String notice) {
    String[] parts = notice.split(" ", 2);
    for (Subscriber subscriber : bySubject.getOrDefault(parts[1], List.of())) {
      long delay = MICROSECONDS.toNanos(Long.parseLong(parts[0]));
      subscriber.runWithin(Math.max(delay, subscriber.kind.pauseNanos));
    }
  }

  private synchronized long takeTurn() {
    if (inTurn.isEmpty()) {
      return NodeTasks.IDLE;
    }
    boolean subscribed = client.wakeups().keepSubscribed();
    Set<Object> before = links;
    links = client.links();
    int count =
        !before.containsAll(links) ? inTurn.size() : subscribed ? 1 : UNSUBSCRIBED_TASKS_PER_TURN;
    for (Subscriber next : inTurn.stream().limit(count).toList()) {
      next.runWithin(0);
      inTurn.remove(next);
      inTurn.add(next);
    }
    return subscribed ? TURN_NANOS : UNSUBSCRIBED_TURN_NANOS;
  }

  /** One task for one partition. */
  public final class Subscriber {
    private final String subject;
    private final Kind kind;
    private final NodeTasks.Job job;

    private Subscriber(String subject, Kind kind, NodeTasks.Job job) {
      this.subject = subject;
      this.kind = kind;
      this.job = job;
    }

    /** Has the task run in that many nanoseconds, unless it is to run before. */
    public void runWithin(long nanos) {
      job.runWithin(nanos);
    }

    /** Runs the task no more. */
    public void cancel() {
      job.cancel();
      synchronized (Notices.this) {
        inTurn.remove(this);
        bySubject.computeIfPresent(
            subject, (same, all) -> all.remove(this) && all.isEmpty() ? null : all);
      }
    }
  }
}
