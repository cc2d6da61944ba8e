package dev.latchkey.internal.heap;

/**
 * Which of the optional columns some {@link Rows} have. A shard gains deadlines or tags with the
 * first entry that needs them, so that other caches do not pay for them.
 *
 * @param capped whether a deadline comes with a ceiling, since both writes and reads set it
 * @param refreshing whether a deadline comes with the time of the next reload
 */
record Columns(boolean timed, boolean tagged, boolean capped, boolean refreshing) {
  boolean lack(boolean deadlines, boolean tags) {
    return (deadlines && !timed) || (tags && !tagged);
  }

  Columns with(boolean deadlines, boolean tags) {
    return new Columns(timed || deadlines, tagged || tags, capped, refreshing);
  }
}
