package dev.coppice;

import org.jspecify.annotations.Nullable;

/**
 * A consumer that may throw a checked exception.
 *
 * @param <A> the argument
 * @param <X> the checked exception
 */
@FunctionalInterface
public interface CheckedConsumer<A extends @Nullable Object, X extends Throwable> {

    /** Does the work for {@code argument}. */
    void accept(A argument) throws X;
}
