package dev.latchkey.internal.server.protocol.text;

import dev.latchkey.internal.server.protocol.AuthFile;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.ServerContext;
import dev.latchkey.internal.server.protocol.ServerStats;
import dev.latchkey.internal.server.protocol.ServerStats.Counter;
import dev.latchkey.internal.server.protocol.SessionState;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Authenticates a client, routes its commands, and runs those that are about the server itself. */
final class CommandDispatcher {
  private final SessionState state;
  private final TextCommands text;
  private final MetaCommands meta;
  private final ServerContext context;

  CommandDispatcher(SessionState state) {
    this.state = state;
    text = new TextCommands(state);
    meta = new MetaCommands(state);
    context = state.context;
  }

  /** Carries out a request as far as its line allows, and returns the rest of it, if any. */
  @Nullable PendingRequest begin(CommandTokens tokens) {
    String name = tokens.next();
    boolean mayBeData = state.mayBeInsideData;
    state.mayBeInsideData = false;
    if (!state.authenticated) {
      return authenticate(name, tokens);
    }
    return switch (name) {
      case "get" -> new TextGet(state, tokens, /* withCas= */ false, /* touch= */ false);
      case "gets" -> new TextGet(state, tokens, /* withCas= */ true, /* touch= */ false);
      case "gat" -> new TextGet(state, tokens, /* withCas= */ false, /* touch= */ true);
      case "gats" -> new TextGet(state, tokens, /* withCas= */ true, /* touch= */ true);
      case "set", "add", "replace", "append", "prepend", "cas" -> text.store(name, tokens);
      case "getl" -> text.getAndLock(tokens);
      case "mg" -> MetaGet.begin(state, tokens);
      case "ms" -> meta.set(tokens);
      case "tap" -> Tap.begin(state, tokens);
      case "flush_all" -> flushAll(tokens);
      case "stats" -> stats(tokens);
      case "lru_crawler" -> ItemListing.metadump(state, tokens);
      default -> {
        carryOut(name, tokens, mayBeData);
        yield null;
      }
    };
  }

  /** A line that may be data and is no command is data, and more of that may follow. */
  private void carryOut(String name, CommandTokens tokens, boolean mayBeData) {
    context.flusher.flushIfDue();
    switch (name) {
      case "delete" -> text.delete(tokens);
      case "incr" -> text.arithmetic(tokens, /* up= */ true);
      case "decr" -> text.arithmetic(tokens, /* up= */ false);
      case "touch" -> text.touch(tokens);
      case "unl" -> text.unlock(tokens);
      case "md" -> meta.delete(tokens);
      case "ma" -> meta.arithmetic(tokens);
      case "mn" -> state.reply("MN");
      case "me" -> ItemListing.describeOne(state, tokens);
      case "version" -> state.reply("VERSION " + ServerStats.VERSION);
      case "verbosity" -> verbosity(tokens);
      case "balse" -> balse(tokens);
      case "quit" -> state.closeAfterRequest = true;
      default ->
          throw mayBeData
              ? RefusedCommandException.unknown().andClose()
              : RefusedCommandException.unknown();
    }
  }

  /** The first request must be a {@code set} whose data is a user and a password. */
  private PendingRequest authenticate(String name, CommandTokens tokens) {
    tokens.takeNoreply();
    AuthFile credentials = context.credentials;
    if (credentials == null || !name.equals("set") || tokens.count() != 4) {
      throw RefusedCommandException.client("unauthenticated").andClose();
    }
    tokens.next();
    tokens.next();
    tokens.next();
    int length = CommandTokens.blockLength(tokens.next());
    if (length > AuthFile.MAX_SIZE) {
      throw RefusedCommandException.client("unauthenticated").andClose();
    }
    return StorageRequest.of(
        state,
        length,
        () ->
            attempt -> {
              state.recordSignIn(credentials.accepts(attempt.bytes()));
              if (!state.authenticated) {
                throw RefusedCommandException.client("authentication failure").andClose();
              }

              state.reply("STORED");
            });
  }

  private PendingRequest flushAll(CommandTokens tokens) {
    tokens.expect(0, 2);
    state.noreply = tokens.takeNoreply();
    long exptime = tokens.hasNext() ? CommandTokens.exptime(tokens.next()) : 0;
    return PendingRequest.slow(
        () -> {
          state.count(Counter.CMD_FLUSH);
          context.flusher.flushAt(exptime);
          state.reply("OK");
        });
  }

  private @Nullable PendingRequest stats(CommandTokens tokens) {
    String group = tokens.next();
    context.flusher.flushIfDue();
    if (group.equals("cachedump")) {
      return ItemListing.cachedump(state, tokens);
    } else if (group.equals("reset")) {
      context.stats.reset();
      state.reply("RESET");
      return null;
    }
    Map<String, Object> figures = context.statGroups.named(group);
    if (figures == null) {
      throw RefusedCommandException.unknown();
    }
    figures.forEach((name, value) -> state.reply("STAT " + name + " " + value));
    state.reply("END");
    return null;
  }

  /** What is logged is up to the JVM's logging configuration, not to clients. */
  private void verbosity(CommandTokens tokens) {
    tokens.expect(1, 2);
    state.noreply = tokens.takeNoreply();
    CommandTokens.unsigned(tokens.next());
    state.reply("OK");
  }

  private void balse(CommandTokens tokens) {
    tokens.expect(0, 0);
    if (context.shutdown == null) {
      throw RefusedCommandException.client(
          "balse needs a server that was started with --enable-shutdown");
    }
    context.shutdown.run();
    state.reply("BYE");
    state.closeAfterRequest = true;
  }
}
