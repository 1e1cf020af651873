package dev.coppice.autoconfigure.retry;

import dev.coppice.Priority;
import dev.coppice.snapshot.Finding;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What is known of one host. Its lock guards its parts, and the clock is read under it, so time never goes back. */
final class Downstream {

    private static final int RETRIES_REMEMBERED = 8;
    private static final long SHEDDING_REMEMBERED = TimeUnit.SECONDS.toNanos(5);

    private final LongSupplier clock;
    private final RetryBudget budget;
    private final ClientThrottle throttle;
    private final StormDetector storms;
    /** The part of the last few retries that succeeded. */
    private double retrySuccess;
    private volatile long shedsUntil;

    Downstream(String host, LongSupplier clock) {
        long now = clock.getAsLong();
        this.clock = clock;
        this.shedsUntil = now;
        this.budget = new RetryBudget(now);
        this.throttle = new ClientThrottle(now);
        this.storms = new StormDetector(host, now);
    }

    void noteThatItSheds() {
        shedsUntil = clock.getAsLong() + SHEDDING_REMEMBERED;
    }

    /** Returns true if it has lately said that it sheds its own overload. One that hangs says nothing. */
    boolean sheds() {
        return clock.getAsLong() - shedsUntil < 0;
    }

    synchronized boolean hasBudget() {
        return budget.hasRoom(clock.getAsLong());
    }

    synchronized boolean trySpend() {
        return budget.trySpend(clock.getAsLong());
    }

    synchronized ClientThrottle.@Nullable Refused throttle(Priority priority, Supplier<ClientThrottle.Flow> flow) {
        return throttle.refuse(priority, flow, ThreadLocalRandom.current().nextDouble(), clock.getAsLong());
    }

    synchronized boolean isOverloaded() {
        return throttle.isHostOverloaded(clock.getAsLong());
    }

    synchronized void noteFirstAttempt() {
        storms.noteFirstAttempt(clock.getAsLong());
    }

    synchronized @Nullable Finding noteRetry(String source, boolean sent, boolean forARetry) {
        return storms.noteRetry(source, sent, forARetry, clock.getAsLong());
    }

    /** A call has ended: with {@code failure}, or else well. */
    synchronized void noteAnswer(
            Priority priority, Supplier<ClientThrottle.Flow> flow, @Nullable Failure failure, boolean retry) {
        long now = clock.getAsLong();
        throttle.noteAnswer(priority, flow, failure, now);
        if (retry) {
            retrySuccess += ((failure == null ? 1 : 0) - retrySuccess) / RETRIES_REMEMBERED;
        } else if (failure == null) {
            budget.earn(now);
        }
    }

    /** Returns true if its faults have lately been the passing kind, so that a few in a row are bad luck. */
    synchronized boolean retriesHelp() {
        return retrySuccess > 0.5;
    }
}
