package dev.latchkey.internal.redis.client;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The addresses of host names, in the order in which a new connection tries them. */
final class Addresses {
  /** Looks a name up. */
  interface Resolver {
    List<InetSocketAddress> resolve(Endpoint endpoint) throws UnknownHostException;
  }

  private final Map<Endpoint, InetSocketAddress> lastFailed = new ConcurrentHashMap<>();
  private final Resolver resolver;

  Addresses() {
    this(
        endpoint ->
            Stream.of(InetAddress.getAllByName(endpoint.host()))
                .map(address -> new InetSocketAddress(address, endpoint.port()))
                .toList());
  }

  Addresses(Resolver resolver) {
    this.resolver = resolver;
  }

  /** Looks the name up anew, and begins after the address that failed last. */
  List<InetSocketAddress> of(Endpoint endpoint) throws IOException {
    try {
      var addresses = new ArrayList<>(resolver.resolve(endpoint));
      Collections.rotate(addresses, -1 - addresses.indexOf(lastFailed.get(endpoint)));
      return addresses;
    } catch (UnknownHostException e) {
      var explained = new UnknownHostException("its name has no address. Check the host name");
      explained.initCause(e);
      throw explained;
    }
  }

  void failed(Endpoint endpoint, InetSocketAddress address) {
    lastFailed.put(endpoint, address);
  }
}
