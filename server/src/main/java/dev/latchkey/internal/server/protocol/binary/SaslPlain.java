package dev.latchkey.internal.server.protocol.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.latchkey.internal.server.protocol.AuthFile;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.server.item.Item;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Signs a client in by SASL's mechanism PLAIN (RFC 4616), against the auth file. */
final class SaslPlain {
  private static final String MECHANISM = "PLAIN";

  /** The name to act as comes first. All users have the same rights, so it is passed over. */
  private static final Pattern MESSAGE = Pattern.compile("[^\0]*\0([^\0 ]+)\0([^\0]+)");

  /** Clients send the user's name twice. */
  private static final int MAX_MESSAGE_BYTES = 2 * AuthFile.MAX_SIZE;

  private SaslPlain() {}

  /** Without an auth file the commands are unknown, which clients take to mean "no need". */
  static PendingRequest begin(SessionState state, PacketHead request, Responses responses) {
    AuthFile credentials = state.context.credentials;
    int length = request.valueLength();
    if (credentials == null) {
      responses.error(ErrorStatus.UNKNOWN_COMMAND);
    } else if (request.opcode() == Opcode.SASL_LIST) {
      responses.text("", MECHANISM);
    } else if (length > MAX_MESSAGE_BYTES) {
      conclude(state, responses, /* accepted= */ false);
    } else if (request.opcode() == Opcode.SASL_AUTH && request.name().equals(MECHANISM)) {
      return ValueRequest.reading(
          state, length, message -> conclude(state, responses, accepts(credentials, message)));
    } else {
      responses.error(ErrorStatus.UNAUTHENTICATED, "The only mechanism is PLAIN, in one step.");
    }
    return ValueRequest.skipping(state, length);
  }

  private static boolean accepts(AuthFile credentials, Item message) {
    Matcher parts = MESSAGE.matcher(new String(message.bytes(), ISO_8859_1));
    return parts.matches()
        && credentials.accepts((parts.group(1) + " " + parts.group(2)).getBytes(ISO_8859_1));
  }

  private static void conclude(SessionState state, Responses responses, boolean accepted) {
    state.recordSignIn(accepted);
    if (accepted) {
      responses.text("", "Authenticated");
    } else {
      responses.error(ErrorStatus.UNAUTHENTICATED);
      state.finished = true;
    }
  }
}
