package dev.latchkey.internal.concurrent;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.support.ChildJvm;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class ManagerThreadsOverflowTest {
  /** An overflow there can leave the executor's lock held for good. */
  @Test
  void aCallerAtTheEndOfItsStackNeverOverflowsInsideTheExecutor() throws Exception {
    assertThat(ChildJvm.run(List.of("-Xint", "-Xss300k"), Overflows.class))
        .contains("overflows inside: 0", "still runs tasks: true");
  }

  static final class Overflows {
    private static final ManagerThreads THREADS =
        new ManagerThreads(Overflows.class.getClassLoader());

    @SuppressWarnings("UnnecessaryLambda") // Linked before the stack runs out.
    private static final Runnable NOTHING = () -> {};

    private static final StackOverflowError[] FAILURES = new StackOverflowError[5000];
    private static int failures;
    private static boolean succeeded;

    public static void main(String[] arguments) throws InterruptedException {
      submit();
      submitWhileUnwinding();
      long inside =
          Arrays.stream(FAILURES, 0, failures)
              .filter(failure -> Arrays.toString(failure.getStackTrace()).contains("PoolExecutor"))
              .count();
      System.out.println("overflows inside: " + inside);
      CountDownLatch ran = new CountDownLatch(1);
      var unused = THREADS.schedule(ran::countDown, 0);
      System.out.println("still runs tasks: " + ran.await(30, SECONDS));
    }

    @SuppressWarnings("InfiniteRecursion")
    private static void submitWhileUnwinding() {
      try {
        submitWhileUnwinding();
      } catch (StackOverflowError end) {
        // This is the deepest frame, and each one above it has a little more room.
      }
      try {
        if (!succeeded) {
          submit();
          succeeded = true;
        }
      } catch (StackOverflowError e) {
        FAILURES[failures++] = e;
      }
    }

    private static void submit() {
      THREADS.execute(NOTHING);
      var unused = THREADS.schedule(NOTHING, 0);
    }
  }
}
