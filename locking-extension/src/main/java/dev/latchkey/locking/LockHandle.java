package dev.latchkey.locking;

import java.io.Serializable;

/**
 * The proof of holding a lock. Any thread may use it, and on a shared store any process.
 *
 * @param fencingToken greater than every earlier token and version of the key, so a system that
 *     remembers the highest token it has seen can refuse a holder whose lease has lapsed
 */
public record LockHandle(long fencingToken) implements Serializable {}
