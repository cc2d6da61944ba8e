package dev.latchkey.internal.redis.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.Credentials;
import dev.latchkey.internal.redis.client.Resp.Refusal;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/** One socket. One thread may write while another reads, and any may close it to stop both. */
final class RedisConnection implements AutoCloseable {
  private static final int BUFFER = 32 * 1024;
  private static final long LEAST_FOR_AN_ADDRESS_NANOS = MILLISECONDS.toNanos(250);

  /** The server is there, but trying again will not help until somebody changes a setting. */
  static final class Misconfigured extends IOException {
    private static final long serialVersionUID = 1;

    Misconfigured(String problem) {
      super(problem);
    }

    Misconfigured(String problem, Throwable cause) {
      super(problem, cause);
    }
  }

  private final Logins.Session session;

  @GuardedBy("this")
  private @Nullable Socket socket;

  @GuardedBy("this")
  private Runnable endRenewals = () -> {};

  @GuardedBy("this")
  private boolean closed;

  private volatile @Nullable String delay;
  private @Nullable RedisInputStream in;
  private @Nullable RedisOutputStream out;

  /**
   * Creates a connection that closes before its credentials end, for its owner to open another. A
   * subscription has no other way, since it cannot send {@code AUTH}.
   */
  RedisConnection() {
    this.session = next -> close();
  }

  /** Creates a connection whose owner logs it in again before its credentials end. */
  RedisConnection(Logins.Session session) {
    this.session = session;
  }

  /** Connects and logs in, at the first of the endpoint's addresses that will have us. */
  void open(Endpoint endpoint, Location location, boolean toSentinel, Duration timeout)
      throws IOException {
    Logins logins = toSentinel ? null : location.access().logins();
    delay = logins == null ? null : Logins.UNANSWERED;
    Credentials login =
        logins != null
            ? logins.current()
            : toSentinel ? location.sentinelLogin() : location.login();
    delay = "its name is still being looked up";
    Addresses addresses = location.access().addresses();
    List<InetSocketAddress> candidates = addresses.of(endpoint);
    long deadline = System.nanoTime() + timeout.toNanos();
    IOException failure = null;
    for (int i = 0; i < candidates.size(); i++) {
      long share = (deadline - System.nanoTime()) / (candidates.size() - i);
      int millis = (int) NANOSECONDS.toMillis(Math.max(share, LEAST_FOR_AN_ADDRESS_NANOS));
      try {
        Socket stream = connect(endpoint, candidates.get(i), location, millis);
        greet(stream, location, toSentinel, login);
        if (logins != null) {
          keepFresh(logins, requireNonNull(login));
        }
        return;
      } catch (IOException e) {
        addresses.failed(endpoint, candidates.get(i));
        if (e instanceof Misconfigured || isClosed()) {
          throw e;
        }
        // An address at which nobody listens says less than one at which somebody does.
        failure = failure == null || failure instanceof ConnectException ? e : failure;
      }
    }
    throw requireNonNull(failure);
  }

  /** Returns what {@link #open} is waiting for, if that says more than "no answer". */
  @Nullable String delay() {
    return delay;
  }

  void write(byte[][] command) throws IOException {
    RedisOutputStream stream = requireNonNull(out);
    stream.write(Protocol.ASTERISK_BYTE);
    stream.writeIntCrLf(command.length);
    for (byte[] word : command) {
      stream.write(Protocol.DOLLAR_BYTE);
      stream.writeIntCrLf(word.length);
      stream.write(word);
      stream.writeCrLf();
    }
  }

  void flush() throws IOException {
    requireNonNull(out).flush();
  }

  /** Returns the next reply, which may be a {@link Refusal}. */
  @Nullable Object read() {
    try {
      return Protocol.read(requireNonNull(in));
    } catch (JedisDataException e) {
      return new Refusal(String.valueOf(e.getMessage()));
    }
  }

  /** Sends a command that sets the connection up, and returns its reply. */
  @Nullable Object ask(Object... words) throws IOException {
    write(Resp.command(words));
    flush();
    Object reply = read();
    if (reply instanceof Refusal refusal) {
      throw Greeting.explain(words[0].toString(), refusal);
    }
    return reply;
  }

  @Override
  public synchronized void close() {
    closed = true;
    endRenewals.run();
    closeSocket();
  }

  /** A certificate is checked against one name, so each further name takes a new handshake. */
  private Socket connect(
      Endpoint endpoint, InetSocketAddress address, Location location, int millis)
      throws IOException {
    if (!location.tls()) {
      return dial(address, millis);
    }
    List<String> names = Tls.namesOf(endpoint, location.seeds());
    for (int i = 0; ; i++) {
      Socket plain = dial(address, millis);
      delay = Tls.UNANSWERED;
      try {
        return location.access().tls().secure(plain, names.get(i));
      } catch (Tls.WrongName e) {
        if (i == names.size() - 1) {
          throw new Misconfigured(
              "its certificate is not valid for %s (%s). Use a host name that the certificate has"
                  .formatted(String.join(" or ", names), e.getMessage()),
              e);
        }
      }
    }
  }

  private Socket dial(InetSocketAddress address, int millis) throws IOException {
    delay = null;
    Socket next = replaceSocket();
    next.setTcpNoDelay(true);
    next.setKeepAlive(true);
    // After an orderly close, the system goes on sending what the network has lost. A write that
    // was given up on could then arrive after its invalidation, and replace a newer value.
    next.setSoLinger(/* on= */ true, /* linger= */ 0);
    next.setSoTimeout(millis);
    next.connect(address, millis);
    return next;
  }

  private void greet(
      Socket stream, Location location, boolean toSentinel, @Nullable Credentials login)
      throws IOException {
    delay = null;
    in = new RedisInputStream(stream.getInputStream(), BUFFER);
    out = new RedisOutputStream(stream.getOutputStream(), BUFFER);
    Greeting.exchange(this, location, toSentinel, login);
    stream.setSoTimeout(0);
  }

  private synchronized void keepFresh(Logins logins, Credentials login) {
    if (!closed) {
      endRenewals = logins.keepFresh(login, session);
    }
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  private synchronized Socket replaceSocket() throws IOException {
    if (closed) {
      throw new IOException("the connection was closed");
    }
    closeSocket();
    socket = new Socket();
    return socket;
  }

  /** Closes the socket under any TLS, since closing TLS itself can block. */
  @GuardedBy("this")
  private void closeSocket() {
    try {
      if (socket != null) {
        socket.close();
      }
    } catch (IOException ignored) {
      // Nothing more can be done with it.
    }
  }
}
