package dev.latchkey.internal.copy;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.classmodel.CopyPlans;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The templates of one cache, and when its puts try one.
 *
 * <p>Nearly always there is just one, for the loader that Latchkey itself keeps alive. That of any
 * other loader is held weakly here, and strongly by the entries that it covers.
 */
final class CopyTemplates {
  private static final @Nullable ClassLoader OWN_LOADER = CopyTemplates.class.getClassLoader();

  /** Code is composed only for a cache with more puts than this, which will repay the cost. */
  private static final int MIN_PAUSE_PUTS = 16;

  private static final int MAX_PAUSE_PUTS = 1024;

  private final CopyPlans plans;
  private final CopyTemplate own = new CopyTemplate(OWN_LOADER);

  @GuardedBy("others")
  private final Map<@Nullable ClassLoader, WeakReference<CopyTemplate>> others =
      new WeakHashMap<>();

  /** The template that covered the last value learned, unless that was {@link #own}. */
  private volatile @Nullable WeakReference<CopyTemplate> latest;

  // Threads race for these two, which can change only when a template is next tried.
  private int pause = MIN_PAUSE_PUTS;
  private int putsToSkip = MIN_PAUSE_PUTS;

  CopyTemplates(CopyPlans plans) {
    this.plans = plans;
  }

  /** Returns the template that now covers a stored value, or {@link CopyTemplate#NONE}. */
  CopyTemplate learn(Object stored) {
    CopyTemplate template = TemplateLearner.learn(stored, plans, own, this::ofLoader);
    if (template != CopyTemplate.NONE && template != latest()) {
      latest = template == own ? null : new WeakReference<>(template);
    }
    return template;
  }

  /** Returns the template that the next value most likely fits. */
  CopyTemplate latest() {
    WeakReference<CopyTemplate> other = latest;
    return other == null ? own : requireNonNullElse(other.get(), own);
  }

  PutPass beginPut(CopyTemplate template) {
    return new PutPass(plans, template == own ? null : template.loader);
  }

  /** Counts a put, and returns whether it should try a template. */
  boolean admitPut() {
    int left = putsToSkip;
    if (left > 0) {
      putsToSkip = left - 1;
    }
    return left <= 0;
  }

  void putFitted() {
    if (pause != MIN_PAUSE_PUTS) {
      pause = MIN_PAUSE_PUTS;
    }
  }

  /** Backs off, so that values which never fit do not pay for trying. */
  void putDidNotFit() {
    putsToSkip = pause;
    pause = Math.min(2 * pause, MAX_PAUSE_PUTS);
  }

  private CopyTemplate ofLoader(@Nullable ClassLoader loader) {
    synchronized (others) {
      WeakReference<CopyTemplate> known = others.get(loader);
      CopyTemplate template = known == null ? null : known.get();
      if (template == null) {
        template = new CopyTemplate(loader);
        others.put(loader, new WeakReference<>(template));
      }
      return template;
    }
  }
}
