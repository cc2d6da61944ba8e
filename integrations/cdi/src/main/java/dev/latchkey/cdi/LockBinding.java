package dev.latchkey.cdi;

import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Binds {@link LockInterceptor}. The extensions make {@code CacheLock} a binding that implies it.
 */
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@interface LockBinding {
  final class Literal extends AnnotationLiteral<LockBinding> implements LockBinding {
    private static final long serialVersionUID = 1;
  }
}
