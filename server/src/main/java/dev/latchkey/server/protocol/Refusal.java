package dev.latchkey.server.protocol;

/** A request that cannot be carried out as it was sent. Its message is the line to reply with. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reply;
  private final boolean closes;

  private Refusal(String reply, boolean closes) {
    super(reply, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.reply = reply;
    this.closes = closes;
  }

  /** For an unknown command, or the wrong number of words. */
  static Refusal unknown() {
    return new Refusal("ERROR", false);
  }

  static Refusal badFormat() {
    return client("bad command line format");
  }

  static Refusal client(String reason) {
    return new Refusal("CLIENT_ERROR " + reason, false);
  }

  static Refusal tooLarge() {
    return new Refusal("SERVER_ERROR object too large for cache", false);
  }

  static Refusal locked() {
    return new Refusal("SERVER_ERROR object is locked", false);
  }

  static Refusal notNumeric() {
    return client("cannot increment or decrement non-numeric value");
  }

  /** Returns this refusal, for when there is no telling where the next request begins. */
  Refusal andClose() {
    return new Refusal(reply, true);
  }

  String reply() {
    return reply;
  }

  boolean closes() {
    return closes;
  }
}
