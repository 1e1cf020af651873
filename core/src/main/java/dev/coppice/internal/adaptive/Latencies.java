package dev.coppice.internal.adaptive;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Measures the latency behind a gate at one number of permits after another. Each measurement first lets the calls end
 * that began under the last number, and then takes as many as their spread requires.
 */
final class Latencies {

    private static final double PRECISION = 0.08;
    private static final double ROUGH_PRECISION = 0.16;
    private static final int LEAST_CALLS = 4;
    private static final long LEAST_TIME = TimeUnit.MILLISECONDS.toNanos(20);
    /** Beyond this time, or that many long holds, a rougher answer is better than a later one. */
    private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int PATIENCE_HOLDS = 4;
    private static final double SPREAD_WEIGHT = 0.25;
    private static final double ACCOUNTED = 0.9;
    private static final long UNSETTLED = -1;

    /** The standard deviation over the mean, of recent measurements. */
    private double spread;
    /** The length of the call that a permit is likeliest to be in, at the last measurement. */
    private double longHold;

    /** Whether a quick answer matters more than an exact one. */
    boolean rough;

    private long withinLimitSince = UNSETTLED;
    private long start;
    private int calls;
    private int failures;
    private int withWaiters;
    private double sum;
    private double squares;
    /** The same of whole holds, which set the pace. A stream's is longer than its latency. */
    private double holdSum;
    private double holdSquares;
    private double inUseSum;
    /** The time that permits have at least spent in use. */
    private double inFlight;
    private long lastEnd;
    private int leftInUse;

    /** A permit has come back, whether or not its call is a sample, and {@code left} stay in use. */
    void noteEnd(long now, int left) {
        if (calls > 0) {
            inFlight += (double) leftInUse * (now - lastEnd);
        }
        lastEnd = now;
        leftInUse = left;
    }

    /** Takes in one call, and answers the measurement if that completes it. */
    @Nullable Measurement add(long now, long held, long latency, boolean failed, int inUse, int waiting, int permits) {
        if (withinLimitSince == UNSETTLED) {
            withinLimitSince = inUse <= permits ? now : UNSETTLED;
            return null;
        }
        if (calls == 0 && (now - held < withinLimitSince || now - withinLimitSince < longHold)) {
            return null;
        }
        if (calls++ == 0) {
            start = now;
        }
        failures += failed ? 1 : 0;
        withWaiters += waiting > 0 ? 1 : 0;
        sum += latency;
        squares += (double) latency * latency;
        holdSum += held;
        holdSquares += (double) held * held;
        inUseSum += inUse;
        return isEnough(now - start) ? conclude() : null;
    }

    private boolean isEnough(long elapsed) {
        if (calls < LEAST_CALLS || elapsed < LEAST_TIME || sum == 0 || elapsed < holdSquares / holdSum / 2) {
            return false;
        }
        double precision = rough ? ROUGH_PRECISION : PRECISION;
        // While the calls that have ended do not account for the time in flight, slow ones have yet to end.
        return (Math.max(spread, ownSpread()) / Math.sqrt(calls) <= precision && holdSum >= ACCOUNTED * inFlight)
                || elapsed >= Math.max((double) PATIENCE, PATIENCE_HOLDS * holdSquares / holdSum);
    }

    private double ownSpread() {
        return Math.sqrt(Math.max(0, calls * squares / (sum * sum) - 1));
    }

    private Measurement conclude() {
        spread = Math.max(ownSpread(), spread + SPREAD_WEIGHT * (ownSpread() - spread));
        longHold = Math.max(holdSquares / holdSum, longHold / 2);
        Measurement measured = new Measurement(sum / calls, spread,
                Math.max(spread, ownSpread()) / Math.sqrt(calls), inUseSum / calls, 2 * withWaiters >= calls,
                (double) failures / calls);
        restart();
        return measured;
    }

    /** Roughly how long a measurement takes, in a way that replicas agree on. */
    double usualTime() {
        return longHold * (1 + spread);
    }

    /** Forgets the measurement under way. */
    void restart() {
        withinLimitSince = UNSETTLED;
        calls = 0;
        failures = 0;
        withWaiters = 0;
        sum = 0;
        squares = 0;
        holdSum = 0;
        holdSquares = 0;
        inUseSum = 0;
        inFlight = 0;
    }

    /**
     * What was seen at one number of permits.
     *
     * @param error the standard error of the mean, as a part of it
     * @param full whether callers were waiting most of the time
     * @param failed the part of the calls that failed
     */
    record Measurement(double mean, double spread, double error, double inUse, boolean full, double failed) {

        private static final double LEAST_DIFFERENCE = 0.12;

        /** Whether chance explains the difference from {@code latency}. */
        boolean resembles(double latency) {
            return Math.abs(Math.log(mean / latency)) <= Math.max(LEAST_DIFFERENCE, 3 * error);
        }

        /** By Little's law, the calls in flight that would give this throughput if each took {@code latency}. */
        double neededAt(double latency) {
            return inUse * latency / mean;
        }
    }
}
