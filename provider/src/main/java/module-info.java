/** The Latchkey JCache provider. */
module dev.latchkey {
  requires transitive dev.latchkey.locking;
  requires java.management;
  requires jdk.unsupported;
  requires static org.jspecify;

  exports dev.latchkey;
  exports dev.latchkey.store;

  uses dev.latchkey.store.StoreProvider;

  provides javax.cache.spi.CachingProvider with
      dev.latchkey.LatchkeyCachingProvider;
}
