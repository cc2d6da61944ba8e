package dev.latchkey.internal.redis.client;

import org.jspecify.annotations.Nullable;

/**
 * What a manager's connections need besides the address.
 *
 * @param logins gives the credentials for the servers, or is null if the address has them
 */
record Access(Addresses addresses, Tls tls, @Nullable Logins logins) {}
