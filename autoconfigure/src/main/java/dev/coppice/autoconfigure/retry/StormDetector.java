package dev.coppice.autoconfigure.retry;

import dev.coppice.snapshot.Finding;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells when retries are a large part of the calls to one host, and whose they are. Its {@link Downstream} guards it.
 */
final class StormDetector {

    private static final long WINDOW = TimeUnit.SECONDS.toNanos(10);
    private static final int LEAST_RETRIES = 20;
    /** Twice the budget. */
    private static final double LEAST_SHARE = 0.2;

    private final String host;
    private long since;
    private int firstAttempts;
    private int retries;
    private int heldBack;
    private int forRetries;
    /** The source of most retries, if one has a majority, by Boyer and Moore's vote. */
    private String source = "";
    private int lead;

    StormDetector(String host, long now) {
        this.host = host;
        this.since = now;
    }

    void noteFirstAttempt(long now) {
        advance(now);
        firstAttempts++;
    }

    /**
     * Returns a finding from time to time, while there is a storm.
     *
     * @param forARetry whether the request that made it was a retry itself
     */
    @Nullable Finding noteRetry(String from, boolean sent, boolean forARetry, long now) {
        advance(now);
        retries++;
        heldBack += sent ? 0 : 1;
        forRetries += forARetry ? 1 : 0;
        source = lead == 0 ? from : source;
        lead += source.equals(from) ? 1 : -1;
        return retries % LEAST_RETRIES == 0 && retries >= LEAST_SHARE * firstAttempts ? describe() : null;
    }

    private void advance(long now) {
        if (now - since > WINDOW) {
            since = now;
            firstAttempts = 0;
            retries = 0;
            heldBack = 0;
            forRetries = 0;
            lead = 0;
        }
    }

    private Finding describe() {
        return new Finding(Finding.Type.RETRY_STORM, host,
                "Calls to " + host + " were repeated " + retries + " times for " + firstAttempts + " first attempts, "
                        + (lead == retries ? "by " : "by several callers, such as ") + source + ". " + heldBack
                        + " of those retries were held back."
                        + (forRetries == 0 ? ""
                                : " " + forRetries + " were for requests that were retries themselves."),
                "Find out why " + host + " fails or refuses calls. Give " + source
                        + " fewer attempts, and retry in only one service of a chain.");
    }
}
