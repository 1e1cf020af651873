package dev.coppice;

import org.jspecify.annotations.Nullable;

/**
 * A function that may throw a checked exception.
 *
 * @param <A> the argument
 * @param <T> the result
 * @param <X> the checked exception
 */
@FunctionalInterface
public interface CheckedFunction<A extends @Nullable Object, T extends @Nullable Object, X extends Throwable> {

    /** Computes the result for {@code argument}. */
    T apply(A argument) throws X;
}
