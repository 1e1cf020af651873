package dev.coppice.internal.gate;

/**
 * The order of a gate's line. A policy has no thread and reads no clock, so that a simulation can drive it. The gate
 * calls it under its lock, and only the gate decides a waiter's fate. Times are nanoseconds.
 */
public interface LineOrder {

    /** Puts a waiter in the line, and returns what takes it out again. */
    Runnable add(Waiter waiter, long now);

    /** Who gets the next permit. The line is not empty. */
    Waiter next(long now);

    /** Who is refused, now that the line is one too long. It may be the newcomer. */
    Waiter surplus(long now);
}
