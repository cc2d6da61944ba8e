package dev.latchkey.internal.server.protocol.text;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.RequestCodec;
import dev.latchkey.internal.server.protocol.SessionState;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** The text protocol: a request is a line, and for a storage command a block of data. */
public final class TextCodec implements RequestCodec {
  private final SessionState state;
  private final LineReader lines;
  private final CommandDispatcher commands;
  private @Nullable CommandTokens line;

  /** Speaks for that session. */
  public TextCodec(SessionState state) {
    this.state = state;
    lines = new LineReader(state);
    commands = new CommandDispatcher(state);
  }

  @Override
  public boolean tryReadHead(ByteBuf input) {
    line = lines.read(input);
    return line != null;
  }

  @Override
  public boolean isInsideHead() {
    return !lines.isEmpty();
  }

  @Override
  public @Nullable PendingRequest begin() {
    CommandTokens tokens = requireNonNull(line);
    line = null; // It can be megabytes of keys.
    return commands.begin(tokens);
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
