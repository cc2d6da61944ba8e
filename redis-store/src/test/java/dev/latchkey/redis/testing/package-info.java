/** Real Redis servers for tests, on 127.0.0.1. Other modules get these from the test-jar. */
package dev.latchkey.redis.testing;
