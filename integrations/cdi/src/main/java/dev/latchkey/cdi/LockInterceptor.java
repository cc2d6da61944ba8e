package dev.latchkey.cdi;

import jakarta.annotation.Priority;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Hands each call to {@link LockedCalls}. It is serializable for the passivating scopes. */
@LockBinding
@Interceptor
// Just before @Transactional, which has 200.
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 190)
class LockInterceptor implements Serializable {
  private static final long serialVersionUID = 1;

  private final CdiRuntime runtime;

  @Inject
  LockInterceptor(CdiRuntime runtime) {
    this.runtime = runtime;
  }

  @AroundInvoke
  @Nullable Object intercept(InvocationContext call) throws Exception {
    return runtime.lockedCalls().run(call);
  }
}
