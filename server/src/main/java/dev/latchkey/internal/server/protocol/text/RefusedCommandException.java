package dev.latchkey.internal.server.protocol.text;

import dev.latchkey.internal.server.command.ItemResult.Status;

/** A request that cannot be carried out as it was sent. Its message is the line to reply with. */
final class RefusedCommandException extends RuntimeException {
  private static final long serialVersionUID = 1;

  final String reply;
  final boolean closes;

  private RefusedCommandException(String reply, boolean closes) {
    super(reply, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.reply = reply;
    this.closes = closes;
  }

  /** For an unknown command, or the wrong number of words. */
  static RefusedCommandException unknown() {
    return new RefusedCommandException("ERROR", /* closes= */ false);
  }

  static RefusedCommandException badFormat() {
    return client("bad command line format");
  }

  static RefusedCommandException client(String reason) {
    return new RefusedCommandException("CLIENT_ERROR " + reason, /* closes= */ false);
  }

  static RefusedCommandException badClass() {
    return new RefusedCommandException("BADCLASS invalid class id", /* closes= */ false);
  }

  static RefusedCommandException tooLarge() {
    return new RefusedCommandException(
        "SERVER_ERROR object too large for cache", /* closes= */ false);
  }

  static RefusedCommandException locked() {
    return new RefusedCommandException("SERVER_ERROR object is locked", /* closes= */ false);
  }

  /** Refuses the request if that is the status, and otherwise returns it. */
  static Status ifLocked(Status status) {
    if (status == Status.LOCKED) {
      throw locked();
    }
    return status;
  }

  static RefusedCommandException notNumeric() {
    return client("cannot increment or decrement non-numeric value");
  }

  /** Also closes the connection, for when the start of the next request cannot be found. */
  RefusedCommandException andClose() {
    return new RefusedCommandException(reply, /* closes= */ true);
  }
}
