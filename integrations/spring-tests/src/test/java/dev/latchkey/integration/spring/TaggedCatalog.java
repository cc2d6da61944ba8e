package dev.latchkey.integration.spring;

import dev.latchkey.spring.CacheEvictTags;
import dev.latchkey.spring.CacheTags;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheResult;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CachePut;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A {@link Catalog} whose results are their own tags, beside one for the key. */
@CacheConfig(cacheNames = Catalog.CACHE)
class TaggedCatalog extends Catalog {
  record Item(String brand, List<Integer> parts) {}

  @Override
  @CacheTags({"'key:' + #key", "#result"})
  public <T> T plain(Object key, Supplier<T> body) {
    return body.get();
  }

  @Override
  @CacheTags({"'key:' + #key", "#result"})
  public <T> T sync(Object key, Supplier<T> body) {
    return body.get();
  }

  @Override
  @CacheResult(cacheName = CACHE)
  @CacheTags({"'key:' + #key", "#result"})
  public <T> T standard(@CacheKey Object key, Supplier<T> body) {
    return body.get();
  }

  @Override
  @CacheTags({"'key:' + #key", "#result"})
  public <T> CompletableFuture<T> future(Object key, Supplier<CompletableFuture<T>> body) {
    return body.get();
  }

  @Override
  @CacheTags({"'key:' + #key", "#result"})
  public <T> CompletableFuture<T> syncFuture(Object key, Supplier<CompletableFuture<T>> body) {
    return body.get();
  }

  @Override
  @CacheTags({"'key:' + #key", "#result"})
  public <T> Mono<T> mono(Object key, Supplier<Mono<T>> body) {
    return body.get();
  }

  @Override
  @CacheTags({"'key:' + #key", "#result"})
  public <T> Mono<T> syncMono(Object key, Supplier<Mono<T>> body) {
    return body.get();
  }

  @Override
  @CacheTags({"'key:' + #key", "#result"})
  public <T> Flux<T> flux(Object key, Supplier<Flux<T>> body) {
    return body.get();
  }

  @Override
  @CacheTags({"'key:' + #key", "#result"})
  public <T> Flux<T> syncFlux(Object key, Supplier<Flux<T>> body) {
    return body.get();
  }

  @CachePut(cacheNames = "items", key = "#id")
  @CacheTags({"'item:' + #id", "#result.brand", "#result.parts.!['part:' + #this]", "null"})
  public Optional<Item> save(long id, Item item) {
    return Optional.ofNullable(item);
  }

  @CacheEvictTags("#tags")
  public void change(Object tags, Runnable body) {
    body.run();
  }

  @Transactional
  @CacheEvictTags("#tag")
  public void changeInTransaction(String tag, Runnable body) {
    body.run();
  }

  @Transactional
  @CacheEvictTags(value = "#tag", beforeInvocation = true)
  public void changeEvictingFirst(String tag, Runnable body) {
    body.run();
  }

  @CacheEvictTags({"#result.brand.substring(1)", "'always'"})
  public Optional<Item> changeItem(Item item) {
    return Optional.ofNullable(item);
  }

  @CacheEvictTags("#result")
  public CompletableFuture<String> changeFuture(CompletableFuture<String> tag) {
    return tag;
  }

  @CacheEvictTags("#result")
  public Mono<String> changeMono(Mono<String> tag) {
    return tag;
  }

  @CacheEvictTags("#tag")
  public Flux<String> changeFlux(String tag, Flux<String> values) {
    return values;
  }
}
