package dev.latchkey.store;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Names the holders of one manager's locks, as {@link dev.latchkey.locking.LockInfo} shows them.
 */
public final class LockOwners {
  /** What tells this JVM from the others that share a store. */
  public static final ManagerSetting<Optional<String>> INSTANCE_NAME =
      ManagerSetting.of("instance-name", Optional.empty(), LockOwners::parse);

  private static final int LONGEST_NAME = 200;

  private final Optional<String> instanceName;

  /**
   * Takes the value of {@link #INSTANCE_NAME}. Without one, the name is the host and process id.
   */
  public LockOwners(Optional<String> instanceName) {
    this.instanceName = instanceName;
  }

  /** Returns the calling thread's name. A virtual thread may have none, and gets its number. */
  public static String currentThread() {
    Thread thread = Thread.currentThread();
    String name = thread.getName();
    return name.isEmpty() ? "#" + thread.getId() : name;
  }

  /** Returns the owner of a lock that was taken by the thread of that name. */
  public String describe(String thread) {
    return instanceName.orElseGet(() -> ThisProcess.NAME)
        + "/"
        + thread.substring(0, Math.min(thread.length(), LONGEST_NAME));
  }

  private static Optional<String> parse(String text) {
    if (text.isBlank() || text.length() > LONGEST_NAME) {
      throw new IllegalArgumentException("a name of 1 to " + LONGEST_NAME + " characters");
    }
    return Optional.of(text.strip());
  }

  /** Is a class so that the name is looked up on first use. */
  private static final class ThisProcess {
    static final String NAME = host() + ":" + ProcessHandle.current().pid();

    /** The JDK's way comes last, since it asks the resolver, which can take seconds. */
    private static String host() {
      try {
        Path linux = Path.of("/proc/sys/kernel/hostname");
        return Files.isReadable(linux)
            ? Files.readString(linux).strip()
            : InetAddress.getLocalHost().getHostName();
      } catch (IOException | SecurityException e) {
        return "unknown-host";
      }
    }
  }
}
