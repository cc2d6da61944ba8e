package dev.latchkey.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A blocking connection. Text has one byte in each character, and {@code |} stands for CRLF. */
final class Client implements AutoCloseable {
  final Socket socket;
  private final InputStream input;

  Client(int port) throws IOException {
    this(new Socket(InetAddress.getLoopbackAddress(), port));
  }

  Client(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(30_000);
    socket.setTcpNoDelay(true);
    input = new BufferedInputStream(socket.getInputStream());
  }

  /** Sends lines. */
  Client send(String lines) {
    return write(lines.replace("|", "\r\n") + "\r\n");
  }

  /** Sends exactly these bytes. */
  Client write(String bytes) {
    try {
      socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String line() {
    try {
      StringBuilder line = new StringBuilder();
      for (int next = input.read(); next != '\n'; next = input.read()) {
        if (next < 0) {
          throw new EOFException("The server closed the connection after '" + line + "'");
        }
        line.append((char) next);
      }
      return line.substring(0, line.length() - 1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns every reply to the requests, by following them with a no-op. */
  String ask(String requests) {
    return String.join("|", send(requests + "|mn").linesBefore("MN"));
  }

  List<String> linesBefore(String last) {
    List<String> lines = new ArrayList<>();
    for (String line = line(); !line.equals(last); line = line()) {
      lines.add(line);
    }
    return lines;
  }

  void expect(String requests, String replies) {
    assertThat(ask(requests)).as("reply to %.200s", requests).isEqualTo(replies);
  }

  /** Returns the cas value or token from the reply to a {@code gets} or {@code getl}. */
  long cas(String request) {
    String reply = ask(request);
    assertThat(reply).startsWith("VALUE ");
    return Long.parseLong(reply.split("[ |]", -1)[4]);
  }

  Map<String, String> stats() {
    Map<String, String> stats = new LinkedHashMap<>();
    for (String line : send("stats").linesBefore("END")) {
      String[] words = line.split(" ", 3);
      stats.put(words[1], words[2]);
    }
    return stats;
  }

  long stat(String name) {
    return Long.parseLong(stats().get(name));
  }

  /** Returns a figure once it has risen above 0 and then stopped. */
  long settledStat(String name) throws InterruptedException {
    for (long before = 0, now; ; before = now) {
      Thread.sleep(50);
      now = stat(name);
      if (before > 0 && now == before) {
        return now;
      }
    }
  }

  /** Returns the next byte, or -1 after an orderly close. */
  int read() throws IOException {
    return input.read();
  }

  Packet packet() {
    try {
      return Packet.read(input);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Packet call(Packet request) {
    return write(request.wire()).packet();
  }

  /** Returns every response to the requests, by following them with a no-op. */
  List<Packet> callAll(List<Packet> requests) {
    write(
        requests.stream().map(Packet::wire).collect(joining())
            + Packet.request(Packet.NOOP, "").wire());
    return Stream.generate(this::packet)
        .takeWhile(response -> response.opcode() != Packet.NOOP)
        .toList();
  }

  /** Returns all that the server sends until it closes or resets the connection. */
  String rest() throws IOException {
    StringBuilder text = new StringBuilder();
    try {
      for (int next = input.read(); next >= 0; next = input.read()) {
        text.append((char) next);
      }
    } catch (SocketException reset) {
      // That is an end too.
    }
    return text.toString().replace("\r\n", "|");
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
