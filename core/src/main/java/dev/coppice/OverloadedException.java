package dev.coppice;

import java.util.concurrent.RejectedExecutionException;

/** Work was refused at a bound, and has not started. The message names the bound and the setting that moves it. */
public final class OverloadedException extends RejectedExecutionException {

    private final String bound;
    private final String property;

    /** Makes the exception; Coppice and test doubles call this. */
    public OverloadedException(String message, String bound, String property) {
        super(message);
        this.bound = bound;
        this.property = property;
    }

    /** The name of the limit or channel, or {@code tasks}, {@code blocking}, {@code compute} or {@code shutdown}. */
    public String bound() {
        return bound;
    }

    /** The property that sets the bound, such as {@code coppice.limits.inventory.permits}; empty if code sets it. */
    public String property() {
        return property;
    }
}
