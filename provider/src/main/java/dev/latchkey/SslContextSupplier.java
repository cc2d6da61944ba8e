package dev.latchkey;

import javax.net.ssl.SSLContext;

/**
 * Gives a store the authorities to trust and the client certificate to show, in place of the JVM's.
 * The value of {@code latchkey.ssl-context} is one of these, or the name of its class.
 */
@FunctionalInterface
public interface SslContextSupplier {

  /** Returns the context for a new connection, so a renewed certificate needs no restart. */
  SSLContext get() throws Exception;
}
