package dev.latchkey.internal.server.protocol.binary;

import static dev.latchkey.internal.server.protocol.binary.PacketHead.RESPONSE_MAGIC;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.internal.server.protocol.ReplyBuffer;
import dev.latchkey.server.item.Item;

/** Writes the responses to the current request, which echo its opcode and opaque. */
final class Responses {
  private static final int SUCCESS = 0;

  private final PacketHead request;
  private final ReplyBuffer replies;

  Responses(PacketHead request, ReplyBuffer replies) {
    this.request = request;
    this.replies = replies;
  }

  /** Writes the header of any packet, up to its opaque and cas. */
  static ReplyBuffer beginHeader(
      ReplyBuffer replies, int magic, int code, int status, int extras, int key, int value) {
    return replies
        .addInt(magic << 24 | code << 16 | key)
        .addInt(extras << 24 | status)
        .addInt(extras + key + value);
  }

  /** Reports a success that has no body, unless the request was quiet. */
  void done(long cas) {
    if (!request.isQuiet()) {
      header(SUCCESS, 0, 0, 0, cas);
    }
  }

  /** Reports a counter's new value, unless the request was quiet. */
  void number(long value, long cas) {
    if (!request.isQuiet()) {
      header(SUCCESS, 0, 0, Long.BYTES, cas).addLong(value);
    }
  }

  void item(Item item, long cas, boolean withKey) {
    int keyLength = withKey ? request.keyLength() : 0;
    header(SUCCESS, Integer.BYTES, keyLength, item.size(), cas).addInt(item.flags());
    if (withKey) {
      request.echoKey(replies);
    }
    replies.value(item);
  }

  void flagsOf(Item item, long cas) {
    header(SUCCESS, Integer.BYTES, 0, 0, cas).addInt(item.flags());
  }

  /** Reports that a read found nothing, unless the request was quiet. */
  void miss(boolean withKey) {
    if (request.isQuiet()) {
      return;
    } else if (withKey) {
      request.echoKey(header(ErrorStatus.NOT_FOUND.code, 0, request.keyLength(), 0, 0));
    } else {
      error(ErrorStatus.NOT_FOUND);
    }
  }

  /** Reports a success whose key and value are ASCII. */
  void text(String key, String value) {
    header(SUCCESS, 0, key.length(), value.length(), 0).add(key).add(value);
  }

  void error(ErrorStatus status) {
    error(status, status.text);
  }

  void error(ErrorStatus status, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    header(status.code, 0, 0, bytes.length, 0).add(bytes, 0, bytes.length);
  }

  private ReplyBuffer header(int status, int extras, int key, int value, long cas) {
    return beginHeader(replies, RESPONSE_MAGIC, request.code(), status, extras, key, value)
        .addInt(request.opaque())
        .addLong(cas);
  }
}
