package dev.coppice.internal.util;

import dev.coppice.Action;
import dev.coppice.Body;
import org.jspecify.annotations.Nullable;

/** Adapters between the shapes of user code. */
public final class Bodies {

    private Bodies() {}

    public static <X extends Throwable> Body<@Nullable Void, X> of(Action<X> action) {
        return () -> {
            action.run();
            return null;
        };
    }

    /** Throws {@code thrown} unchanged. The caller vouches that it is unchecked, or declared further up. */
    @SuppressWarnings("unchecked")
    public static <X extends Throwable> RuntimeException rethrow(Throwable thrown) throws X {
        throw (X) thrown;
    }
}
