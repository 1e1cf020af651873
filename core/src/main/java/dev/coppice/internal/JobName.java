package dev.coppice.internal;

import dev.coppice.Body;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Names the job that the calling thread is about to submit, which {@link Executor#execute} has no parameter for. */
public final class JobName {

    private static final ScopedValue<String> NAME = ScopedValue.newInstance();

    private JobName() {}

    public static <T extends @Nullable Object, X extends Throwable> T with(String name, Body<T, X> submission)
            throws X {
        return ScopedValue.where(NAME, name).call(submission::call);
    }

    public static String currentOr(String fallback) {
        return NAME.orElse(fallback);
    }
}
