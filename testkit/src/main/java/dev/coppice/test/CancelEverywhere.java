package dev.coppice.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

/**
 * Runs a test once for each point at which its code waits, and cancels the code there. Use it in place of
 * {@code @Test}.
 *
 * {@snippet :
 * @CancelEverywhere
 * void transferKeepsTheTotal(CancelRun run) {
 *     run.attempt(() -> bank.transfer(1, 2, 50));
 *     assertThat(bank.total()).isEqualTo(200);
 * }
 * }
 *
 * <p>Two runs without a cancellation record the points, and must agree on them. Each run fails if it leaves a task, a
 * permit, a connection, a transaction or an interrupt flag behind, or if the code swallows its cancellation. No other
 * test runs in parallel with it.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(CancelEverywhereExtension.class)
@Execution(ExecutionMode.SAME_THREAD)
@ResourceLock(Resources.GLOBAL)
public @interface CancelEverywhere {

    /** How many points to test. If there are more, they are sampled, with at least one from each line that waits. */
    int maxPoints() default 200;

    /** Decides which points are sampled. */
    long seed() default 0;
}
