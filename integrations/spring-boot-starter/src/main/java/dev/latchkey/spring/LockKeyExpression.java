package dev.latchkey.spring;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** The SpEL of a lock's key, with the variables that Spring's caching annotations have. */
record LockKeyExpression(SpelExpression expression, Method method) {
  private static final ParameterNameDiscoverer NAMES = new DefaultParameterNameDiscoverer();
  private static final Set<String> OF_ROOT =
      Set.of("method", "methodName", "target", "targetClass", "args");

  /** What {@code #root} stands for. */
  record Root(
      Method method,
      String methodName,
      @Nullable Object target,
      Class<?> targetClass,
      List<@Nullable Object> args) {}

  /** Returns null for what is no expression, and adds whatever is wrong to the faults. */
  static @Nullable LockKeyExpression parse(String text, Method method, List<String> faults) {
    SpelExpression expression;
    try {
      expression = new SpelExpressionParser().parseRaw(text);
    } catch (ParseException | IllegalStateException e) {
      faults.add("its key is no expression. " + e.getMessage());
      return null;
    }
    if (expression.getAST() instanceof PropertyOrFieldReference bare
        && !OF_ROOT.contains(bare.getName())) {
      faults.add(
          "its key %s is neither a parameter, #%1$s, nor a constant, '%1$s'.".formatted(text));
    }
    // SpEL takes an unknown variable for null, and all calls would then share one lock.
    String[] names = NAMES.getParameterNames(method);
    Set<String> known = new HashSet<>(List.of(names == null ? new String[0] : names));
    known.addAll(List.of("root", "this"));
    IntStream.range(0, method.getParameterCount())
        .forEach(i -> known.addAll(List.of("p" + i, "a" + i)));
    String remedy = names == null ? " Compile with -parameters, or use #p0, #p1 and so on." : "";
    variables(expression.getAST())
        .filter(variable -> !known.contains(variable.substring(1)))
        .forEach(
            variable ->
                faults.add("its key has " + variable + ", which is no parameter." + remedy));
    return new LockKeyExpression(expression, method);
  }

  @Nullable Object evaluate(
      @Nullable Object target,
      Class<?> targetClass,
      @Nullable Object[] arguments,
      BeanFactory beans) {
    var root = new Root(method, method.getName(), target, targetClass, Arrays.asList(arguments));
    StandardEvaluationContext context =
        new MethodBasedEvaluationContext(root, method, arguments, NAMES);
    context.setBeanResolver(new BeanFactoryResolver(beans));
    return expression.getValue(context);
  }

  private static Stream<String> variables(SpelNode node) {
    return node instanceof VariableReference
        ? Stream.of(node.toStringAST())
        : IntStream.range(0, node.getChildCount())
            .mapToObj(node::getChild)
            .flatMap(LockKeyExpression::variables);
  }
}
