package dev.latchkey.internal.redis.client;

/**
 * A server that cannot be used at present.
 *
 * @param server its address, or those of the sentinels or nodes if they name no primary
 * @param problem what is wrong, to follow "Redis at ADDRESS". It has no password.
 * @param sinceNanoTime when the first request began that it failed
 * @param misconfigured whether the server is there, and refuses this client's settings
 */
public record Outage(String server, String problem, long sinceNanoTime, boolean misconfigured) {
  @Override
  public String toString() {
    return "Redis at " + server + " " + problem;
  }
}
