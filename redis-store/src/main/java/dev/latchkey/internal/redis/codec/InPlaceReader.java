package dev.latchkey.internal.redis.codec;

/**
 * Makes an object while its parts are read, and puts each where it belongs as it arrives. That
 * suits an object that only holds its parts, and so does not mind if a cycle leaves one unfinished.
 */
interface InPlaceReader {
  /** Reads all the node's parts and sets what it has made, before them if they can refer to it. */
  void read(ValueNode node, DirectReader reader) throws Exception;
}
