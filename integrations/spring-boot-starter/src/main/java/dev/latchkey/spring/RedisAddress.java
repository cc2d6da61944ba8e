package dev.latchkey.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * A connection as Spring Boot describes it, which can be written as a {@code latchkey.store}.
 *
 * @param mode what follows {@code redis} in the scheme
 * @param nodes each as {@code host:port}
 * @param path the sentinels' name for the primary, if any, and the database, already encoded
 */
record RedisAddress(String mode, List<String> nodes, String path) {
  private static final Pattern NODE =
      Pattern.compile("(?:([\\w.-]+)|\\[?([\\p{XDigit}:.]+)]?):(\\d{1,5})");

  static RedisAddress standalone(String node, int database) {
    return new RedisAddress("", List.of(node), "/" + database);
  }

  static RedisAddress cluster(List<String> nodes) {
    return new RedisAddress("-cluster", nodes, "");
  }

  static RedisAddress sentinel(List<String> nodes, String primary, int database, String login) {
    String query = login.isEmpty() ? "" : "?sentinel-login=" + login;
    return new RedisAddress("-sentinel", nodes, "/" + encode(primary) + "/" + database + query);
  }

  /** Returns a login as it stands in an address. Without a password there is none. */
  static String login(@Nullable String user, @Nullable String password) {
    return password == null || password.isEmpty()
        ? ""
        : encode(requireNonNullElse(user, "")) + ":" + encode(password);
  }

  static CacheException refused(String problem) {
    return new CacheException(
        "latchkey.store = redis cannot use spring.data.redis or its service connection: "
            + problem
            + ".");
  }

  String format(boolean tls, String login) {
    return (tls ? "rediss" : "redis")
        + mode
        + "://"
        + (login.isEmpty() ? "" : login + "@")
        + nodes.stream().map(RedisAddress::checked).collect(joining(","))
        + path;
  }

  /** Leaves out the path, which may hold the sentinels' password. */
  @Override
  public String toString() {
    return nodes.toString();
  }

  private static String checked(String node) {
    Matcher parts = NODE.matcher(node.strip());
    if (!parts.matches()) {
      throw refused("a host or node is malformed. Give a host alone, and a node as host:port");
    }
    return (parts.group(1) != null ? parts.group(1) : "[" + parts.group(2) + "]")
        + ":"
        + parts.group(3);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
