/** Entry versions, leased locks and a change feed for JCache. */
module dev.latchkey.locking {
  requires transitive cache.api;
  requires static org.jspecify;

  exports dev.latchkey.locking;
}
