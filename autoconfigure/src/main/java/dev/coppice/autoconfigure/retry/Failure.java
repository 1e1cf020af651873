package dev.coppice.autoconfigure.retry;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a call has failed.
 *
 * @param replay what its client needs to fail in the same way again: an exception, or a copy of the response
 * @param refusal if the host said that it cannot take the call, the status as an exception's message would spell it
 * @param retryAfter how long the host has asked to be left alone
 * @param hopeless whether a retry is known not to help
 */
public record Failure(Object replay, @Nullable String refusal, Duration retryAfter, boolean hopeless) {

    /** The call got no answer. */
    public static Failure of(Object replay) {
        return new Failure(replay, null, Duration.ZERO, false);
    }
}
