package dev.coppice;

import org.jspecify.annotations.Nullable;

/**
 * Code that runs on the calling thread and returns a value. Its checked exception passes through unchanged.
 *
 * @param <T> the result
 * @param <X> the checked exception, which the compiler infers
 */
@FunctionalInterface
public interface Body<T extends @Nullable Object, X extends Throwable> {

    /** Does the work. */
    T call() throws X;
}
