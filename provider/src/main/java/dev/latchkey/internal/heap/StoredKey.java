package dev.latchkey.internal.heap;

/**
 * The store's own object for a key, or an equal number, with its {@link KeyBits}. It finds the
 * key's row again wherever that has moved, and runs none of the user's code to do so.
 */
record StoredKey<K>(K key, long bits) {}
