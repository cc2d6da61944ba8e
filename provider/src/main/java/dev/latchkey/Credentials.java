package dev.latchkey;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a store logs in to its server with.
 *
 * @param user the user's name, or empty for the server's default user
 * @param password the password or token
 * @param expiry when the server will stop accepting it, or null if that is not known
 */
public record Credentials(String user, String password, @Nullable Instant expiry) {

  /** Refuses a null user or password. */
  public Credentials {
    requireNonNull(user, "user");
    requireNonNull(password, "password");
  }

  /** Creates credentials whose expiry is not known. */
  public Credentials(String user, String password) {
    this(user, password, null);
  }

  /** Leaves out the user and the password. */
  @Override
  public String toString() {
    return "Credentials";
  }
}
