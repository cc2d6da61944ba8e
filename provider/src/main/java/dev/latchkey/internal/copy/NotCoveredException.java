package dev.latchkey.internal.copy;

/** Ends a copy by a template that cannot make it, so that {@link GraphCopier} does. */
final class NotCoveredException extends RuntimeException {
  private static final long serialVersionUID = 1;

  NotCoveredException(String reason) {
    super(reason, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }
}
