package dev.coppice.internal.util;

import java.util.concurrent.locks.LockSupport;

/** How the runtime's own threads outlive an error, even while the heap is full. Nothing here allocates. */
public final class ErrorSurvival {

    private static final long PAUSE_NANOS = 10_000_000;

    private ErrorSurvival() {}

    /** Hands {@code failure} to the thread's uncaught-exception handler, and never throws. */
    public static void report(Throwable failure) {
        Thread self = Thread.currentThread();
        try {
            self.getUncaughtExceptionHandler().uncaughtException(self, failure);
        } catch (Throwable _) {
            // Printing takes memory too. The JVM also ignores what a handler throws.
        }
    }

    /** Waits a moment, before another try at something that needs memory. */
    public static void awaitMemory() {
        LockSupport.parkNanos(PAUSE_NANOS);
    }
}
