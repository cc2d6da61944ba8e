package dev.latchkey.spring;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Checks the names in a {@link MethodExpression} without running it. SpEL takes an unknown variable
 * for null, so all calls would share one lock or tag, and nothing would fail.
 */
final class ExpressionNames {
  private static final String RESULT = "#result";
  private static final Set<String> OF_ROOT =
      Set.of("method", "methodName", "target", "targetClass", "args");

  /** The declared type of each variable, by its name with the {@code #}. */
  private final Map<String, Class<?>> variables = new HashMap<>();

  private final SpelNode expression;
  private final boolean hasNames;
  private final boolean hasResult;

  ExpressionNames(SpelNode expression, Method method, @Nullable Class<?> resultType) {
    this.expression = expression;
    String[] names = MethodExpression.NAMES.getParameterNames(method);
    hasNames = names != null;
    for (int i = 0; i < method.getParameterCount(); i++) {
      Class<?> type = method.getParameterTypes()[i];
      for (String name :
          List.of("p" + i, "a" + i, names == null || i >= names.length ? "p" + i : names[i])) {
        // Spring spreads a varargs array over the arguments.
        variables.put("#" + name, type.isArray() ? Object.class : type);
      }
    }
    variables.putAll(Map.of("#root", Object.class, "#this", Object.class));
    hasResult = resultType != null && variables.putIfAbsent(RESULT, resultType) == null;
  }

  boolean usesResult() {
    return hasResult
        && all(expression)
            .anyMatch(
                node -> node instanceof VariableReference && node.toStringAST().equals(RESULT));
  }

  /** Returns each mistake, as the rest of a sentence about the expression. */
  Stream<String> faults() {
    return Stream.concat(
        ofRoot(expression)
            .filter(name -> !OF_ROOT.contains(name))
            .map("%s is neither a parameter, #%1$s, nor a constant, '%1$s'."::formatted),
        all(expression).flatMap(node -> faultOf(node).stream()));
  }

  private Optional<String> faultOf(SpelNode node) {
    if (node instanceof CompoundExpression && node.getChild(0) instanceof VariableReference first) {
      return missingProperty(node, variables.get(first.toStringAST()));
    } else if (!(node instanceof VariableReference) || variables.containsKey(node.toStringAST())) {
      return Optional.empty();
    } else if (node.toStringAST().equals(RESULT)) {
      return Optional.of("has #result, but there is no result when it is evaluated.");
    }
    String remedy = hasNames ? "" : " Compile with -parameters, or use #p0, #p1 and so on.";
    return Optional.of("has " + node.toStringAST() + ", which is no parameter." + remedy);
  }

  /** Follows a chain of properties for as long as no subclass can have more of them. */
  private static Optional<String> missingProperty(SpelNode chain, @Nullable Class<?> start) {
    Class<?> type = start;
    for (int i = 1; i < chain.getChildCount() && type != null && isClosed(type); i++) {
      if (!(chain.getChild(i) instanceof PropertyOrFieldReference property)) {
        break;
      }
      Class<?> owner = ClassUtils.resolvePrimitiveIfNecessary(type);
      type = typeOf(property.getName(), owner);
      if (type == null) {
        return Optional.of(
            "has %s, but %s has no property '%s'."
                .formatted(chain.toStringAST(), owner.getSimpleName(), property.getName()));
      }
    }
    return Optional.empty();
  }

  /** SpEL looks into an array, an {@code Optional} and a {@code Class} in ways of its own. */
  private static boolean isClosed(Class<?> type) {
    return Modifier.isFinal(type.getModifiers())
        && !type.isArray()
        && type != Optional.class
        && type != Class.class;
  }

  private static @Nullable Class<?> typeOf(String property, Class<?> owner) {
    Set<String> getters = Set.of("get" + property, "is" + property, property);
    for (Method method : owner.getMethods()) {
      if (method.getParameterCount() == 0
          && getters.stream().anyMatch(method.getName()::equalsIgnoreCase)) {
        return method.getReturnType();
      }
    }
    Field field = ReflectionUtils.findField(owner, property);
    return field == null ? null : field.getType();
  }

  /** Returns the names that are looked up on {@code #root}, outside any chain's later links. */
  private static Stream<String> ofRoot(SpelNode node) {
    if (node instanceof PropertyOrFieldReference property) {
      return Stream.of(property.getName());
    } else if (node instanceof CompoundExpression) {
      return ofRoot(node.getChild(0));
    }
    return node instanceof InlineMap
        ? Stream.of()
        : children(node).flatMap(ExpressionNames::ofRoot);
  }

  private static Stream<SpelNode> all(SpelNode node) {
    return Stream.concat(Stream.of(node), children(node).flatMap(ExpressionNames::all));
  }

  private static Stream<SpelNode> children(SpelNode node) {
    return IntStream.range(0, node.getChildCount()).mapToObj(node::getChild);
  }
}
