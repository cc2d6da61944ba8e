package dev.latchkey.internal.server.protocol.binary;

import dev.latchkey.internal.server.command.ItemResult.Status;

/** Why a request failed. The texts are memcached's, and for locks Couchbase's. */
enum ErrorStatus {
  NOT_FOUND(0x01, "Not found"),
  EXISTS(0x02, "Data exists for key."),
  TOO_LARGE(0x03, "Too large."),
  INVALID(0x04, "Invalid arguments"),
  NOT_STORED(0x05, "Not stored."),
  NOT_NUMERIC(0x06, "Non-numeric server-side value for incr or decr"),
  UNAUTHENTICATED(0x20, "Auth failure."),
  UNKNOWN_COMMAND(0x81, "Unknown command"),
  OUT_OF_MEMORY(0x82, "Out of memory"),
  UNSUPPORTED(0x83, "Not supported"),
  INTERNAL(0x84, "Internal error"),
  TEMPORARY(0x86, "Temporary failure"),
  /** Later Couchbase has a code of its own for this, on which spymemcached reconnects. */
  LOCKED(0x86, "LOCK_ERROR"),
  NOT_UNLOCKED(0x86, "UNLOCK_ERROR");

  final int code;
  final String text;

  ErrorStatus(int code, String text) {
    this.code = code;
    this.text = text;
  }

  /** Returns the error for a command that did not take effect. */
  static ErrorStatus of(Status status) {
    return switch (status) {
      case NOT_FOUND -> NOT_FOUND;
      case EXISTS -> EXISTS;
      case NOT_STORED -> NOT_STORED;
      case NOT_NUMERIC -> NOT_NUMERIC;
      case LOCKED -> LOCKED;
      case DONE -> throw new IllegalArgumentException("Success is no error.");
    };
  }
}
