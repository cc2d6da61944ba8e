package dev.latchkey.internal.redis.script;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Finds the caches with tags that {@link TaggedCaches} has lost, as it does when the node that has
 * the list restarts or evicts it. Each cache that is known and not listed is asked, once for as
 * long as the list lasts: one that takes tags later is listed first.
 */
final class UnlistedCaches {
  private record Survey(long listSince, Set<String> names, Map<String, Boolean> answers) {}

  private final Supplier<Set<String>> cacheNames;
  private final Predicate<String> takesTags;
  private volatile @Nullable Survey latest;

  UnlistedCaches(Supplier<Set<String>> cacheNames, Predicate<String> takesTags) {
    this.cacheNames = cacheNames;
    this.takesTags = takesTags;
  }

  /**
   * Returns the listed caches, and those that should be or cannot say.
   *
   * @param listSince a time that changes whenever the list is lost
   */
  Set<String> addedTo(Set<String> listed, long listSince, Set<String> open) {
    Survey survey = surveyFor(listSince);
    Set<String> names = new HashSet<>(survey.names());
    names.addAll(open);
    names.removeIf(name -> listed.contains(name) || !mayHaveTags(name, survey.answers()));
    names.addAll(listed);
    return names;
  }

  private Survey surveyFor(long listSince) {
    Survey survey = latest;
    if (survey == null || survey.listSince() != listSince) {
      try {
        survey = new Survey(listSince, cacheNames.get(), new ConcurrentHashMap<>());
        latest = survey;
      } catch (CacheException askedAgainNextTime) {
        return new Survey(listSince, Set.of(), new ConcurrentHashMap<>());
      }
    }
    return survey;
  }

  private boolean mayHaveTags(String name, Map<String, Boolean> answers) {
    Boolean answer = answers.get(name);
    if (answer == null) {
      try {
        answer = takesTags.test(name);
      } catch (CacheException askedAgainNextTime) {
        return true;
      }
      answers.put(name, answer);
    }
    return answer;
  }
}
