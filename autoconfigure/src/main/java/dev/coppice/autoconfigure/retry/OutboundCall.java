package dev.coppice.autoconfigure.retry;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A call, whatever its client. */
public interface OutboundCall {

    /** Stands for a body that was not written before its call failed, and that must be left for a retry to write. */
    Object ANY_BODY = new Object();

    String host();

    /** Returns its method and path, without what varies from call to call. */
    String endpoint();

    /** Returns a value that equals that of a call with the same method and address. */
    Object address();

    /**
     * Returns a value that equals that of a call with the same body, or null if there is none. It is asked for only
     * once this call, or another to its address, has failed.
     */
    @Nullable Object body();

    /** Returns the {@linkplain Failure#replay replay} of such a {@linkplain Failure#refusal refusal}, with no body. */
    Object refusedWith(String status, Duration retryAfter);

    /** Returns true if sending it is reported as an effect. */
    boolean isEffect();
}
