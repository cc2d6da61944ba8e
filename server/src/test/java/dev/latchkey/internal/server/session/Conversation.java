package dev.latchkey.internal.server.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.ServerContext;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/** Drives a session without a socket. */
final class Conversation {
  final ClientSession session;
  private final StringBuilder heard = new StringBuilder();

  Conversation(ServerContext service) {
    session = new ClientSession(service, "under test", () -> {});
  }

  /** Gives the session more input, and reads its replies for as long as it has more. */
  PauseReason say(String bytes) {
    ByteBuf input = Unpooled.wrappedBuffer(bytes.getBytes(ISO_8859_1));
    while (true) {
      PauseReason progress = session.advance(input);
      while (session.hasReplies()) {
        ByteBuf slice = session.takeReplies(Unpooled::buffer);
        heard.append(slice.toString(ISO_8859_1));
        slice.release();
      }
      if (progress != PauseReason.HAS_MORE) {
        return progress;
      }
    }
  }

  String heard() {
    return heard.toString();
  }
}
