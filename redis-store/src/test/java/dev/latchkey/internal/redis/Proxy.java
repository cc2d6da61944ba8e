package dev.latchkey.internal.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** Stands between a client and a test's server, and loses what it is told to. */
final class Proxy implements AutoCloseable {
  private final InetAddress loopback = InetAddress.getLoopbackAddress();
  private final ServerSocket listener = new ServerSocket(0, 50, loopback);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicReference<String> doomed = new AtomicReference<>();
  private volatile int serverPort;
  private volatile boolean stalled;
  private volatile boolean cutOff;

  Proxy(int serverPort) throws IOException {
    this.serverPort = serverPort;
    var unused =
        threads.submit(
            () -> {
              while (true) {
                Socket client = listener.accept();
                try {
                  connect(client, new Socket(loopback, this.serverPort));
                } catch (IOException serverIsDown) {
                  client.close();
                }
              }
            });
  }

  String address() {
    return "redis://127.0.0.1:" + listener.getLocalPort();
  }

  /** Joins new connections to another server, and leaves the open ones as they are. */
  void leadTo(int otherPort) {
    serverPort = otherPort;
  }

  /**
   * Passes on the next request with a key or value that begins with this text, and cuts the
   * connection in place of a reply.
   */
  void dropReplyTo(String text) {
    doomed.set("S" + text); // A string's tag tells it from the same word in a script's source.
  }

  /** Stops or resumes passing bytes on, with the connections left open. */
  void stall(boolean wanted) {
    stalled = wanted;
  }

  /** Starts or stops closing each connection that sends something, which is never passed on. */
  void cutOff(boolean wanted) {
    cutOff = wanted;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  /**
   * The connection is shared, so a reply after the doomed request may answer an earlier one. Only
   * the server's end of the stream shows that it has run them all.
   */
  private void connect(Socket client, Socket server) {
    sockets.addAll(List.of(client, server));
    AtomicBoolean cut = new AtomicBoolean();
    Relay requests =
        bytes -> {
          if (cutOff) {
            client.close();
          } else if (!cut.get()) {
            cut.set(isDoomed(bytes));
            server.getOutputStream().write(bytes);
            if (cut.get()) {
              server.shutdownOutput();
            }
          }
        };
    Relay replies =
        bytes -> {
          if (!cut.get()) {
            client.getOutputStream().write(bytes);
          }
        };
    threads.execute(() -> pump(client, server, requests));
    threads.execute(() -> pump(server, client, replies));
  }

  private boolean isDoomed(byte[] request) {
    String text = doomed.get();
    return text != null
        && new String(request, ISO_8859_1).contains(text)
        && doomed.compareAndSet(text, null);
  }

  private void pump(Socket from, Socket to, Relay relay) {
    byte[] buffer = new byte[64 * 1024];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
        while (stalled) {
          Thread.sleep(5);
        }
        relay.pass(Arrays.copyOf(buffer, count));
      }
    } catch (IOException | InterruptedException closed) {
      // Both ends are closed now, as a broken network would leave them.
    }
  }

  private interface Relay {
    void pass(byte[] bytes) throws IOException;
  }
}
