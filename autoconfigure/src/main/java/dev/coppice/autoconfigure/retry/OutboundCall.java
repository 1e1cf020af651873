package dev.coppice.autoconfigure.retry;

import org.jspecify.annotations.Nullable;

/** A call, whatever its client. */
public interface OutboundCall {

    String host();

    /** Returns its method and path, without what varies from call to call. */
    String endpoint();

    /** Returns true if sending it is reported as an effect. */
    boolean isEffect();

    /**
     * Returns a value that equals that of a call with the same method, address and body, or null if there is none. It
     * is asked for only once a call to the host has failed.
     */
    @Nullable Object identity();
}
