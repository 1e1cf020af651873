package dev.coppice.autoconfigure.retry;

import dev.coppice.OverloadedException;
import java.time.Duration;

/**
 * The refusal of a call, by its host or on the way there, that a request may pass on.
 *
 * @param cause what the log and the request's profile are told
 * @param retryAfter what the downstream asked for, or zero
 * @param hopeless whether a retry is known not to help
 */
public record Refusal(OverloadedException cause, Duration retryAfter, boolean hopeless) {}
