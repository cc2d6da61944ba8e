package dev.latchkey.internal.server.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;

/** The users that may connect, from a file of {@code user:password} lines. */
public final class AuthFile {
  /** The most bytes that a client may send to sign in. */
  public static final int MAX_SIZE = 1024;

  /** Each as a client sends it: the user, a space, and the password. */
  private final List<byte[]> accepted;

  private AuthFile(List<byte[]> accepted) {
    this.accepted = accepted;
  }

  /** Reads a UTF-8 file. Blank lines, lines that start with {@code #} and padding are ignored. */
  public static AuthFile read(Path file) throws IOException {
    List<String> lines;
    try {
      lines = Files.readString(file).replace("\uFEFF", "").lines().map(String::strip).toList();
    } catch (IOException e) {
      throw new IOException("Cannot read the auth file " + file + " as UTF-8 text: " + e, e);
    }
    List<byte[]> accepted = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      byte[] token = line.replaceFirst("\\s*:\\s*", " ").getBytes(UTF_8);
      if (!line.matches("[^\\s:]+\\s*:.+") || token.length > MAX_SIZE) {
        throw new IOException(
            "Line %d of the auth file %s must be user:password, in at most %d bytes and with no space in the user."
                .formatted(i + 1, file, MAX_SIZE));
      }
      accepted.add(token);
    }
    if (accepted.isEmpty()) {
      throw new IOException("The auth file " + file + " has no user:password line.");
    }
    return new AuthFile(accepted);
  }

  /** Takes a time that depends on the attempt's length, and not on how much of it is right. */
  public boolean accepts(byte[] attempt) {
    boolean found = false;
    for (byte[] token : accepted) {
      found |= MessageDigest.isEqual(attempt, token);
    }
    return found;
  }
}
