package dev.latchkey.internal.server.protocol.text;

import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.RequestCodec;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.server.item.Key;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** The text protocol: a request is a line, and for a storage command a block of data. */
public final class TextCodec implements RequestCodec {
  private final SessionState state;
  private final LineReader lines;
  private final CommandDispatcher commands;

  /** Speaks for that session. */
  public TextCodec(SessionState state) {
    this.state = state;
    lines = new LineReader(state);
    commands = new CommandDispatcher(state);
  }

  @Override
  public boolean tryReadHead(ByteBuf input) {
    return lines.tryRead(input);
  }

  @Override
  public @Nullable Key guessKey(ByteBuf input) {
    return lines.peek(input).secondWordAsKey();
  }

  @Override
  public boolean isInsideHead() {
    return !lines.isEmpty();
  }

  @Override
  public @Nullable PendingRequest begin() {
    return commands.begin(lines.take());
  }

  @Override
  public void fail(RuntimeException failure) {
    if (failure instanceof RefusedCommandException refused) {
      state.noreply &= !refused.closes;
      state.reply(refused.reply);
      state.finished |= refused.closes;
    } else {
      String message = state.report(failure);
      if (!state.noreply) {
        state.replies.line("SERVER_ERROR", message);
      }
    }
  }
}
