package dev.coppice;

import java.util.concurrent.RejectedExecutionException;

/** Work was refused at a bound, and has not started. The message names the bound and the setting that moves it. */
public final class OverloadedException extends RejectedExecutionException {
    private final Reason reason;
    private final String bound;
    private final String property;

    /** Makes the exception for a bound that is full, as a test double would. */
    public OverloadedException(String message, String bound, String property) {
        this(message, Reason.FULL, bound, property);
    }

    /** Makes the exception. */
    public OverloadedException(String message, Reason reason, String bound, String property) {
        super(message);
        this.reason = reason;
        this.bound = bound;
        this.property = property;
    }

    /** Returns why the work was refused. */
    public Reason reason() {
        return reason;
    }

    /** The name of the limit or channel, or {@code tasks}, {@code blocking}, {@code compute} or {@code shutdown}. */
    public String bound() {
        return bound;
    }

    /** The property that sets the bound, such as {@code coppice.limits.inventory.permits}; empty if code sets it. */
    public String property() {
        return property;
    }

    /** Why work is refused. Later releases may add more. */
    public enum Reason {
        /** The bound was reached, and its queue had no room. */
        FULL,
        /** The caller had waited for as long as it may. */
        TIMEOUT,
        /** The gate was overloaded, or the caller's deadline was too near for the work to finish. */
        SHED,
        /** The caller already holds what it would have had to wait for. */
        WOULD_DEADLOCK,
        /** The runtime is shutting down. */
        SHUTDOWN
    }
}
