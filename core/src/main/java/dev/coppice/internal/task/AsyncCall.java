package dev.coppice.internal.task;

import dev.coppice.Body;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The call of an {@code @Async} method, on its way to an executor. {@link Executor#execute} has no parameter for it.
 *
 * @param submission its arguments, and whether the method returns anything
 */
public record AsyncCall(String name, Submission submission) {

    private static final ScopedValue<AsyncCall> CURRENT = ScopedValue.newInstance();

    public <T extends @Nullable Object, X extends Throwable> T submit(Body<T, X> toItsExecutor) throws X {
        return ScopedValue.where(CURRENT, this).call(toItsExecutor::call);
    }

    public static String nameOr(String fallback) {
        return CURRENT.isBound() ? CURRENT.get().name : fallback;
    }

    public static Submission submissionOr(Submission fallback) {
        return CURRENT.isBound() ? CURRENT.get().submission : fallback;
    }
}
