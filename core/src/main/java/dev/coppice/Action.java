package dev.coppice;

/**
 * Code that returns nothing, and may throw a checked exception.
 *
 * @param <X> the checked exception, which the compiler infers
 */
@FunctionalInterface
public interface Action<X extends Throwable> {

    /** Does the work. */
    void run() throws X;
}
