package dev.latchkey.spring;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** The SpEL of a lock's key or of a tag, with the variables of Spring's caching annotations. */
record MethodExpression(SpelExpression expression, Method method, boolean usesResult) {
  static final ParameterNameDiscoverer NAMES = new DefaultParameterNameDiscoverer();

  /** What {@code #root} stands for. */
  @SuppressWarnings("ArrayRecordComponent") // As in Spring, and it is never compared.
  record Root(
      Method method,
      String methodName,
      @Nullable Object target,
      Class<?> targetClass,
      @Nullable Object[] args) {}

  /**
   * Returns null for what is no expression, and adds whatever is wrong to the faults.
   *
   * @param role what the expression gives, for those
   * @param resultType that of {@code #result}, or null if there is none
   */
  static @Nullable MethodExpression parse(
      String text, String role, Method method, @Nullable Class<?> resultType, List<String> faults) {
    SpelExpression expression;
    try {
      expression = new SpelExpressionParser().parseRaw(text);
    } catch (ParseException | IllegalStateException | IllegalArgumentException e) {
      faults.add("its " + role + " is no expression. " + e.getMessage());
      return null;
    }
    var names = new ExpressionNames(expression.getAST(), method, resultType);
    names.faults().forEach(fault -> faults.add("its " + role + " " + fault));
    return new MethodExpression(expression, method, names.usesResult());
  }

  @Nullable Object evaluate(
      @Nullable Object target,
      Class<?> targetClass,
      @Nullable Object[] arguments,
      @Nullable Object result,
      BeanFactory beans) {
    var root = new Root(method, method.getName(), target, targetClass, arguments);
    StandardEvaluationContext context =
        new MethodBasedEvaluationContext(root, method, arguments, NAMES);
    context.setBeanResolver(new BeanFactoryResolver(beans));
    if (usesResult) {
      context.setVariable("result", result);
    }
    return expression.getValue(context);
  }
}
