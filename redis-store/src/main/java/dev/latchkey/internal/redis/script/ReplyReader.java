package dev.latchkey.internal.redis.script;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.redis.client.Receipt;
import dev.latchkey.internal.redis.client.Resp;
import dev.latchkey.internal.redis.client.SentRequest;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a reply, in the order in which its script returns them. */
final class ReplyReader {
  private final List<?> reply;
  private final Iterator<?> fields;
  private final @Nullable SentRequest request;
  private @Nullable Receipt postponed;

  ReplyReader(@Nullable Object reply) {
    this(reply, /* request= */ null);
  }

  private ReplyReader(@Nullable Object reply, @Nullable SentRequest request) {
    this.reply = Resp.list(reply);
    this.fields = this.reply.iterator();
    this.request = request;
  }

  /** Waits for the reply to a script. */
  static ReplyReader awaitScript(SentRequest request) {
    return new ReplyReader(request.await().get(0), request);
  }

  /** Returns the receipt for a script's reply. */
  Receipt receipt() {
    return postponed != null ? postponed : requireNonNull(request).receipt();
  }

  /** Leaves the time since the reply out of its receipt's timeout, and returns this reader. */
  ReplyReader postponed() {
    postponed = receipt().postponed();
    return this;
  }

  /** Returns the notes with which a script's reply begins, however far it has been read. */
  List<?> notes() {
    return Resp.list(reply.get(0));
  }

  ReplyReader skip() {
    fields.next();
    return this;
  }

  long number() {
    return Resp.number(fields.next());
  }

  /** Reads a time or a span, and returns it in nanoseconds. */
  long nanos() {
    return StoredFormat.nanos(number());
  }

  /** Reads the reply of {@code TIME}, in microseconds. */
  long time() {
    return number() * 1_000_000 + number();
  }

  String text() {
    return Resp.text(fields.next());
  }

  byte @Nullable [] bytes() {
    return (byte[]) fields.next();
  }

  List<?> list() {
    return Resp.list(fields.next());
  }
}
