package dev.latchkey.internal.copy;

import dev.latchkey.internal.classmodel.CopyPlan;
import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.classmodel.PerClassCache;
import dev.latchkey.internal.classmodel.StreamedShape;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Walks one stored value, in the order in which it will be copied, and widens a {@link
 * CopyTemplate} until it covers that value. It gives up on what needs {@link GraphCopier}: depth,
 * streams, {@code writeReplace}, and cycles through objects that exist only once their parts do.
 */
final class TemplateLearner {

  /** Containers that are nested deeper than this share their steps, so the template stays small. */
  private static final int MAX_OWN_NESTING = 2;

  /** Says that an object leads back to no unfinished one. */
  private static final int CLOSED = Integer.MAX_VALUE;

  /** Ends the walk: for good, or to start again in the template of a class's loader. */
  private static final class Stop extends Exception {
    private static final long serialVersionUID = 1;

    final transient @Nullable ClassLoader needed;

    Stop(@Nullable ClassLoader needed) {
      super(null, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
      this.needed = needed;
    }
  }

  private static final class Visit {
    final CopyStep step;
    final int depth;
    boolean finished;

    /** The outermost object that this one leads back to, if that encloses it. */
    @Nullable Visit leadsBackTo;

    Visit(CopyStep step, int depth) {
      this.step = step;
      this.depth = depth;
    }
  }

  private final IdentityHashMap<Object, Visit> visits = new IdentityHashMap<>();
  private final IdentityHashMap<Object, Boolean> shared = new IdentityHashMap<>(0);
  private final List<Visit> enclosing = new ArrayList<>();
  private final CopyPlans plans;
  private final CopyTemplate template;

  private TemplateLearner(CopyPlans plans, CopyTemplate template) {
    this.plans = plans;
    this.template = template;
  }

  /**
   * Returns the template that now covers the value, or {@link CopyTemplate#NONE}. That is the first
   * one, unless the value has classes that its loader does not keep alive.
   */
  static CopyTemplate learn(
      Object stored,
      CopyPlans plans,
      CopyTemplate first,
      Function<@Nullable ClassLoader, CopyTemplate> others) {
    CopyTemplate template = first;
    while (true) {
      try {
        new TemplateLearner(plans, template).learn(stored, template.root, /* nesting= */ 0);
        return template;
      } catch (Stop stop) {
        if (stop.needed == null
            || (template != first && !PerClassCache.descends(stop.needed, template.loader))) {
          return CopyTemplate.NONE;
        }
        template = others.apply(stop.needed);
      } catch (Exception | LinkageError cannotBeTakenApart) {
        return CopyTemplate.NONE; // The general copy fails in the same place, and explains.
      }
    }
  }

  /** Returns the depth of the outermost unfinished object that the part leads to. */
  private int learn(@Nullable Object part, CopySite site, int nesting) throws Exception {
    if (part == null || part instanceof String) {
      return CLOSED;
    } else if (isShared(part, enclosing.size())) {
      learnShared(part.getClass(), site);
      return CLOSED;
    }
    Visit known = visits.get(part);
    if (known != null) {
      return learnRepeat(known, site);
    }
    CopyPlan plan = plans.of(part.getClass());
    if (plan.hasWriteReplace()
        || plan.shape instanceof StreamedShape
        || enclosing.size() == CopyTemplate.MAX_DEPTH) {
      throw new Stop(null);
    }
    Object[] parts = plan.shape.parts(part);
    CopyStep step = stepAt(site, part.getClass(), plan, parts.length, nesting);
    Visit visit = new Visit(step, enclosing.size());
    visits.put(part, visit);
    enclosing.add(visit);
    int outermost = CLOSED;
    for (int i = 0; i < parts.length; i++) {
      int reached =
          learn(parts[i], step.siteOf(i), CopyStep.hasFields(plan.shape) ? 0 : nesting + 1);
      if (reached <= visit.depth && !step.hasShell()) {
        throw new Stop(null);
      } else if (reached <= visit.depth && plan.shape.hashed && step.siteOf(i) == step.sites[0]) {
        step.addTrait(CopyStep.KEYS_IN_CYCLE);
      }
      outermost = Math.min(outermost, reached);
    }
    step.learned(parts);
    enclosing.remove(visit.depth);
    visit.finished = true;
    visit.leadsBackTo = outermost < visit.depth ? enclosing.get(outermost) : null;
    return outermost < visit.depth ? outermost : CLOSED;
  }

  private void learnShared(Class<?> type, CopySite site) {
    if (site.lacksShared(type) && PerClassCache.descends(template.loader, type.getClassLoader())) {
      CopyPlan plan = plans.of(type);
      if (PutComposer.canShare(type, plan)) {
        site.addShared(type, plan.shape);
      }
    }
  }

  private int learnRepeat(Visit known, CopySite site) {
    site.expectRepeat(/* ancestor= */ !known.finished);
    if (known.finished || known.step.hasShell()) {
      known.step.addTrait(known.finished ? CopyStep.ALIASED : CopyStep.REFERRED_BACK);
    }
    Visit open = known;
    while (open != null && open.finished) {
      open = open.leadsBackTo;
    }
    return open == null ? CLOSED : open.depth;
  }

  private CopyStep stepAt(CopySite site, Class<?> type, CopyPlan plan, int partCount, int nesting)
      throws Stop {
    CopyStep step = site.stepFor(type);
    if (step != null) {
      return step;
    }
    ClassLoader loader = type.getClassLoader();
    if (!PerClassCache.descends(template.loader, loader)) {
      throw new Stop(loader);
    }
    return site.add(
        CopyStep.hasFields(plan.shape) || nesting > MAX_OWN_NESTING
            ? template.stepsByClass.computeIfAbsent(
                type, same -> CopyStep.of(template, type, plan, partCount))
            : CopyStep.of(template, type, plan, partCount));
  }

  /** The rule by which {@link GraphCopier} finds an object to be its own copy. */
  private boolean isShared(Object object, int depth) throws Exception {
    if (object instanceof String) {
      return true;
    }
    CopyPlan plan = plans.of(object.getClass());
    if (plan.shape.shared || plan.isConstant(object)) {
      return true;
    } else if (!plan.isSharedIfItsPartsAre()) {
      return false;
    } else if (depth > CopyTemplate.MAX_DEPTH) {
      throw new Stop(null);
    }
    Boolean known = shared.get(object);
    if (known == null) {
      known = true;
      for (Object part : plan.shape.parts(object)) {
        known = known && (part == null || isShared(part, depth + 1));
      }
      shared.put(object, known);
    }
    return known;
  }
}
