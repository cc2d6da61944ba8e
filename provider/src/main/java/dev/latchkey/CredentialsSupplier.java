package dev.latchkey;

/**
 * Gives a store credentials that change, such as a cloud's tokens. The value of {@code
 * latchkey.credentials} is one of these, or the name of its class.
 *
 * <p>It is asked for each new connection. For an open one it is asked again when half of the time
 * to the {@linkplain Credentials#expiry expiry} has passed, or without one every minute. It runs on
 * a thread of the manager's, and may block.
 */
@FunctionalInterface
public interface CredentialsSupplier {

  /** Returns the credentials that are valid now. If it throws, it is asked again later. */
  Credentials get() throws Exception;
}
