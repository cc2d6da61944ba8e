package dev.latchkey.contract;

import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.cache.MethodCache;
import dev.latchkey.internal.cache.MethodReload;
import dev.latchkey.internal.cache.NamespaceTags;
import dev.latchkey.locking.LoadTicket;
import dev.latchkey.locking.LockingCache;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.integration.CompletionListenerFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No load is stored that began before one of its result's tags was removed. */
abstract class TaggedLoadsContract extends Topic {
  /** Each way in which a value gets from a database into a cache. */
  enum Load {
    READ_THROUGH((cache, key, row) -> cache.get(key)),
    BULK_READ_THROUGH((cache, key, row) -> cache.getAll(Set.of(key))),
    PROCESSORS_READ_THROUGH((cache, key, row) -> cache.invoke(key, (e, none) -> e.getValue())),
    LOAD_ALL(
        (cache, key, row) -> {
          var done = new CompletionListenerFuture();
          cache.loadAll(Set.of(key), /* replaceExistingValues= */ false, done);
          done.get();
        }),
    LOADER((cache, key, row) -> cache.get(key, same -> row.get())),
    BULK_LOADER((cache, key, row) -> cache.getAll(Set.of(key), same -> Map.of(key, row.get()))),
    ASYNC_LOADER((cache, key, row) -> cache.getAsync(key, same -> supplyAsync(row)).get()),
    TICKET((cache, key, row) -> cache.beginLoad(key).complete(row.get())),
    PROCESSOR((cache, key, row) -> cache.invoke(key, editing(e -> e.setValue(row.get())))),
    METHOD((cache, key, row) -> MethodCache.of(cache).beginLoad(key, null).complete(row.get())),
    SYNC_METHOD((cache, key, row) -> MethodCache.of(cache).load(key, null, row::get, e -> {})),
    PUTTING_METHOD(
        (cache, key, row) -> {
          MethodCache methods = MethodCache.of(cache);
          long began = System.nanoTime();
          methods.put(key, row.get(), began, null);
        }),
    TRANSACTION(
        (cache, key, row) -> {
          MethodCache methods = MethodCache.of(cache);
          CacheTransaction transaction = begin();
          methods.beginLoad(key, transaction).complete(row.get());
          transaction.end(/* committed= */ true);
        });

    private interface Code {
      void run(LockingCache<String, String> cache, String key, Supplier<String> row)
          throws Exception;
    }

    @SuppressWarnings("ImmutableEnumChecker") // It has no state.
    private final Code code;

    Load(Code code) {
      this.code = code;
    }
  }

  private volatile Supplier<String> row;

  private final Database<String> database =
      new Database<>() {
        @Override
        public String load(String key) {
          return row.get();
        }
      };

  @ParameterizedTest
  @EnumSource
  void onlyALoadThatBeganBeforeTheRemovalOfItsOwnTagIsRefused(Load load) {
    LockingCache<String, String> cache =
        cache(loadingFrom(database).setTagger((key, value) -> Set.of(value)));
    LockingCache<String, String> view = cache.withTags("given");

    for (String removed : List.of("another", "given", "derived")) {
      Gate gate = gate();
      row = () -> gate.pass("derived");
      var loading = Call.run(() -> load.code.run(view, removed, row));
      gate.awaitArrival();
      cache.removeByTag(removed);
      gate.open();
      loading.result();
      assertThat(cache.containsKey(removed)).as(removed).isEqualTo(removed.equals("another"));
    }

    Call.run(() -> load.code.run(view, "later", row)).result();
    assertThat(cache.getTags("later")).containsExactlyInAnyOrder("given", "derived");
  }

  @Test
  void aRemovalByTagOutdatesTheTicketsOfTheKeysThatItRemoves() {
    LockingCache<String, String> cache = cache();
    MethodCache methods = MethodCache.of(cache);
    cache.withTags("a").get("k", key -> "loaded");
    long began = System.nanoTime();

    cache.removeByTag("a");

    assertThat(methods.beginLoad("k", began, null).complete("old")).isFalse();
  }

  @Test
  void aLatePutCannotKeepATagThatWasRemovedSinceItBegan() {
    LockingCache<String, String> cache = cache();
    MethodCache methods = MethodCache.of(cache);
    long began = System.nanoTime();
    cache.removeByTag("a");
    cache.withTags("a").get("k", key -> "loaded since");

    methods.put("k", "old", began, null);

    assertThat(cache.get("k")).isNull();
  }

  @Test
  void aMissThatWaitedForARefusedLoadLoadsAgain() {
    LockingCache<String, String> view = cache().withTags("a");
    Gate gate = gate();
    var first = Call.start(() -> view.get("k", key -> gate.pass("old")));
    gate.awaitArrival();
    view.removeByTag("a");
    var second = Call.start(() -> view.get("k", key -> "new")).waiting();

    gate.open();

    assertThat(List.of(first.result(), second.result(), view.get("k")))
        .containsExactly("old", "new", "new");
  }

  @Test
  void noOutdatedValueIsReadOnceARemovalHasReturned() {
    LockingCache<String, String> cache = cache();
    var table = new AtomicInteger();
    var done = new AtomicBoolean();
    LockingCache<String, String> view = cache.withTags("table");
    Function<String, String> loader = key -> Integer.toString(table.get());
    Call.race(
        4,
        thread -> {
          try {
            for (int i = 0; !done.get(); i++) {
              String key = "k" + i % 3;
              if (thread == 1) {
                view.get(key, loader);
              } else if (thread > 1) {
                view.beginLoad(key).complete(loader.apply(key));
                giveWay();
              } else if (table.incrementAndGet() <= 200) {
                cache.removeByTag("table");
                assertThat(cache.getAll(Set.of("k0", "k1", "k2")).values())
                    .isSubsetOf(loader.apply(key));
              } else {
                return;
              }
            }
          } finally {
            done.set(true);
          }
        });
  }

  @Test
  void aReloadKeepsTheTagsAndGivesWayToARemovalOfOneThatItAdds() throws Exception {
    LockingCache<String, String> cache =
        cache(strings().setRefreshAfterWrite(units(1)).setTagger((key, value) -> Set.of(value)));
    cache.withTags("given").putAll(Map.of("kept", "old", "removed", "old", "refused", "old"));
    pass(2);

    cache.get("kept", key -> "new");
    assertThat(cache.getTags("kept")).containsExactlyInAnyOrder("given", "new");
    cache.get("refused", key -> cache.removeByTag("late") == 0 ? "late" : "other");
    assertThat(cache.getTags("refused")).containsExactlyInAnyOrder("given", "old");
    cache.get("removed", key -> "after " + cache.removeByTag("given"));

    assertThat(contents(cache)).isEmpty();
  }

  @Test
  void anEntryThatGetsItsFirstTagsIsStillRefreshedInTime() throws Exception {
    LockingCache<String, String> cache = cache(strings().setRefreshAfterWrite(units(1)));
    cache.put("k", "old");
    cache.withTags("a").putIfAbsent("k", "refused");
    pass(2);

    assertThat(cache.withTags("a").get("k", key -> "new")).isEqualTo("new");
    assertThat(cache.getByAnyTag(Set.of("a"))).isEqualTo(Map.of("k", "new"));
  }

  @Test
  void anEvictionReachesEveryCacheButNoWriter() {
    LockingCache<String, String> plain = cache();
    LockingCache<String, String> written = cache(writingTo(database));
    LockingCache<String, String> untagged = cache();
    plain.withTags("a").put("k", "v");
    written.withTags("b").put("k", "v");
    written.withTags("c").put("stays", "v");
    LoadTicket<String> firstWithTags = untagged.withTags("a").beginLoad("k");

    namespace().evict(List.of("a", "b"), /* atOnce= */ false, null);

    assertThat(contents(plain)).isEmpty();
    assertThat(contents(written)).containsOnlyKeys("stays");
    assertThat(database.rows).containsOnlyKeys("k", "stays");
    assertThat(firstWithTags.complete("old")).isFalse();
    assertThat(untagged.withTags("a").get("k", key -> "new")).isEqualTo(untagged.get("k"));
  }

  @Test
  void anEvictionOutdatesATransactionThatOpensItsCacheOnlyAfterwards() {
    CacheTransaction transaction = begin();
    namespace().evict(List.of("a"), /* atOnce= */ false, null);

    LockingCache<String, String> cache = cache();
    MethodCache.of(cache.withTags("a")).beginLoad("k", transaction).complete("old");
    transaction.end(/* committed= */ true);

    assertThat(contents(cache)).isEmpty();
    cache.withTags("a").get("k", key -> "new");
    assertThat(cache.get("k")).isEqualTo("new");
  }

  @Test
  void aTransactionSeesItsOwnEvictionAndOthersOnlyAtItsEnd() {
    for (boolean committed : List.of(true, false)) {
      LockingCache<String, String> cache = cache();
      MethodCache methods = MethodCache.of(cache).tagging(value -> List.of((String) value));
      cache.withTags("a").put("cached", "a");
      cache.withTags("b").put("other", "b");
      CacheTransaction transaction = begin();
      methods.put("put", "a", System.nanoTime(), transaction);
      methods.beginLoad("loaded", transaction).complete("a");
      methods.beginLoad("untouched", transaction).complete("b");
      LoadTicket<Object> pending = methods.beginLoad("pending", transaction);

      namespace().evict(List.of("a"), /* atOnce= */ false, transaction);
      pending.complete("a");
      methods.beginLoad("later", transaction).complete("a");

      assertThat(List.of("cached", "put", "loaded", "pending", "other", "untouched", "later"))
          .filteredOn(key -> methods.get(key, transaction) != null)
          .containsExactly("other", "untouched", "later");
      assertThat(contents(cache)).containsOnlyKeys("cached", "other");
      transaction.end(committed);
      assertThat(contents(cache).keySet())
          .isEqualTo(committed ? Set.of("other", "untouched") : Set.of("other"));
    }
  }

  @Test
  void aTransactionThatEvictsATagNoLongerSeesItsOwnReloadThatKeepsIt() throws Exception {
    LockingCache<String, String> cache = cache(strings().setRefreshAfterWrite(units(1)));
    MethodCache methods = MethodCache.of(cache);
    cache.withTags("a").putAll(Map.of("done", "old", "pending", "old"));
    pass(2);
    CacheTransaction transaction = begin();
    ((MethodReload) methods.lookUp("done", transaction)).complete("reloaded");
    var pending = (MethodReload) methods.lookUp("pending", transaction);

    namespace().evict(List.of("a"), /* atOnce= */ false, transaction);
    pending.complete("reloaded");

    assertThat(methods.get("done", transaction)).isNull();
    assertThat(methods.get("pending", transaction)).isNull();
    transaction.end(/* committed= */ true);
    assertThat(contents(cache)).isEmpty();
  }

  private static CacheTransaction begin() {
    return new CacheTransaction(System.nanoTime(), /* readOnly= */ false);
  }

  private NamespaceTags namespace() {
    return store.manager().unwrap(NamespaceTags.class);
  }
}
