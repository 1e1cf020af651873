package dev.coppice.test;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestWatcher;
import org.opentest4j.TestAbortedException;

/** A run that is cancelled at one point. It adds what happened there to any failure of the test. */
final class PointInvocation extends AbstractInvocation
        implements ExecutionCondition, InvocationInterceptor, TestExecutionExceptionHandler,
                LifecycleMethodExecutionExceptionHandler, TestWatcher {

    private final HangGuard hangs;
    private final Cut cut;
    private final int number;

    PointInvocation(Fixtures fixtures, Recording plan, Point point, int number) {
        this(fixtures, new Cut(plan, point), number);
    }

    private PointInvocation(Fixtures fixtures, Cut cut, int number) {
        super(fixtures, cut);
        this.hangs = fixtures.hangs;
        this.cut = cut;
        this.number = number;
    }

    @Override
    public String getDisplayName(int index) {
        return "[" + number + "] " + cut.point + (cut.plan.sampling() instanceof String how ? " (" + how + ")" : "");
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        return hangs.reasonToSkip().map(ConditionEvaluationResult::disabled)
                .orElseGet(() -> ConditionEvaluationResult.enabled(null));
    }

    @Override
    public void interceptTestTemplateMethod(Invocation<@Nullable Void> test,
            ReflectiveInvocationContext<Method> method, ExtensionContext context) throws Throwable {
        hangs.run(cut, attempts(context).log, test::proceed);
    }

    @Override
    public void testFailed(ExtensionContext context, @Nullable Throwable failure) {
        hangs.noteFailure(requireNonNull(failure));
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
        if (thrown instanceof TestAbortedException || cut.reached() == null) {
            throw thrown;
        }
        WaitLog log = attempts(context).log;
        throw new AssertionError(Report.cancelled(cut, log, log.takeLeftovers(), thrown, command(context)), thrown);
    }

    @Override
    public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
        handleTestExecutionException(context, thrown);
    }

    @Override
    void judge(ExtensionContext context, Attempts ended) {
        List<Leftover> left = ended.log.takeLeftovers();
        if (hangs.reasonToSkip().isPresent()) {
            return;
        }
        if (cut.reached() != null) {
            if (!left.isEmpty()) {
                throw new AssertionError(Report.cancelled(cut, ended.log, left, null, command(context)));
            }
        } else if (context.getExecutionException().isEmpty()) {
            Assumptions.assumeFalse(cut.point.shared(), "This point is in shared work, which did not run this time.");
            Assumptions.assumeFalse(ended.log.tasks.cancelledByTheCode().contains(cut.point.place().task()),
                    "The code cancelled this point's task before it got there, as a timeout of its own does.");
            throw new AssertionError(Report.unstable(List.of("This run never came to its point, " + cut.point)));
        }
    }

    private String command(ExtensionContext context) {
        Class<?> type = context.getRequiredTestClass();
        return "-Dtest='" + type.getName().substring(type.getName().lastIndexOf('.') + 1) + "#"
                + context.getRequiredTestMethod().getName() + "' -D" + CancelEverywhereExtension.POINT + "=" + number;
    }
}
