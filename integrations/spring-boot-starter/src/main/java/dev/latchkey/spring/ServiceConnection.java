package dev.latchkey.spring;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * The bean with Redis's connection details, which Testcontainers, Docker Compose or the application
 * has defined. It is read by property names, since Spring Boot 4 renamed its interface.
 */
record ServiceConnection(Object details) {
  static final String NO_PRIMARY =
      "masterreplica does not say which node is the primary. Put its address in latchkey.store";

  private static final List<String> INTERFACES =
      List.of(
          "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
          "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");

  /** Passes over Spring Boot's own view of the properties, which loses the TLS in a URL. */
  static Optional<ServiceConnection> in(ApplicationContext context) {
    ClassLoader loader = context.getClassLoader();
    return INTERFACES.stream()
        .filter(name -> ClassUtils.isPresent(name, loader))
        .<Object>map(
            name ->
                context.getBeanProvider(ClassUtils.resolveClassName(name, loader)).getIfAvailable())
        .filter(Objects::nonNull)
        .filter(
            bean ->
                !bean.getClass()
                    .getName()
                    .matches("org\\.springframework\\.boot\\..*\\.Properties\\w+"))
        .findFirst()
        .map(ServiceConnection::new);
  }

  RedisAddress address() {
    Object sentinel = read(details, "sentinel");
    Object cluster = read(details, "cluster");
    if (sentinel != null) {
      return RedisAddress.sentinel(
          nodes(sentinel),
          (String) need(sentinel, "master"),
          (int) need(sentinel, "database"),
          login(sentinel));
    } else if (cluster != null) {
      return RedisAddress.cluster(nodes(cluster));
    } else if (read(details, "masterReplica") != null) {
      throw RedisAddress.refused(NO_PRIMARY);
    }
    Object standalone = need(details, "standalone");
    return RedisAddress.standalone(node(standalone), (int) need(standalone, "database"));
  }

  String login() {
    return login(details);
  }

  /** Spring Boot 3 has the bundle with the servers, and 4 beside them. */
  @Nullable SslBundle sslBundle() {
    Object servers =
        Stream.of("sentinel", "cluster", "standalone")
            .map(mode -> read(details, mode))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(details);
    Object bundle = read(details, "sslBundle");
    return (SslBundle) (bundle != null ? bundle : read(servers, "sslBundle"));
  }

  private static String login(Object owner) {
    return RedisAddress.login((String) read(owner, "username"), (String) read(owner, "password"));
  }

  private static List<String> nodes(Object servers) {
    return ((List<?>) need(servers, "nodes")).stream().map(ServiceConnection::node).toList();
  }

  private static String node(Object node) {
    return need(node, "host") + ":" + need(node, "port");
  }

  private static Object need(Object owner, String property) {
    Object value = read(owner, property);
    if (value == null) {
      throw RedisAddress.refused("the connection details have no " + property);
    }
    return value;
  }

  private static @Nullable Object read(Object owner, String property) {
    BeanWrapper bean = PropertyAccessorFactory.forBeanPropertyAccess(owner);
    return bean.isReadableProperty(property) ? bean.getPropertyValue(property) : null;
  }
}
