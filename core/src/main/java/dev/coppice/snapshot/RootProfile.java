package dev.coppice.snapshot;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the time of one sort of root went. A root counts when it ends.
 *
 * @param kind the kind of a root scope, or {@code task} for a root task such as an {@code @Async} call
 * @param name a route, a listener or a method; beyond the first 500 of a kind, {@code other}
 * @param recent the roots that ended within the finding window
 * @param total all that have ended
 */
public record RootProfile(String kind, String name, Figures recent, Figures total) {

    /**
     * Some roots that have ended. The times of {@code waits} and {@code rest} add up to {@code time}.
     *
     * @param rate how many ended in a second
     * @param succeeded those that ended in none of the following ways
     * @param failed those whose body or a required task threw
     * @param timedOut those that their own deadline, or an inner one, ended
     * @param refused those that were shed, or that a gate's refusal ended
     * @param cancelled those that were cancelled for any other reason
     * @param p50 the median latency, within an eighth
     * @param p99 the latency that all but one in a hundred stayed under, within an eighth
     * @param time the sum of their latencies
     * @param waits the parts of it that went to each gate and leaf, largest first
     * @param rest the part in which nothing in the tree was at a gate or in a leaf
     * @param failedCalls the hosts that failed them, however they ended, with the most frequent first
     */
    public record Figures(
            double rate,
            long succeeded,
            long failed,
            long timedOut,
            long refused,
            long cancelled,
            Duration p50,
            Duration p99,
            Duration time,
            List<Wait> waits,
            Duration rest,
            List<FailedCalls> failedCalls) {

        /** Makes figures without failed calls. */
        public Figures(double rate, long succeeded, long failed, long timedOut, long refused, long cancelled,
                Duration p50, Duration p99, Duration time, List<Wait> waits, Duration rest) {
            this(rate, succeeded, failed, timedOut, refused, cancelled, p50, p99, time, waits, rest, List.of());
        }

        /** How many have ended, in any way. */
        public long ended() {
            return succeeded + failed + timedOut + refused + cancelled;
        }
    }

    /**
     * The time at one gate, or in one sort of leaf. Waits of one tree that overlap share that time equally.
     *
     * @param kind {@code limit}, {@code pool}, {@code connection}, {@code cpu}, a leaf's kind such as {@code sql} or,
     *     beyond a profile's first 16 waits, {@code other}
     * @param subject the gate's name, or the leaf's subject
     * @param time how much of the roots' time went to it
     * @param deadlines how many roots timed out on it: it took over half their time or, if no wait did, they were in
     *     it at the deadline
     */
    public record Wait(String kind, @Nullable String subject, Duration time, long deadlines) {}

    /**
     * The roots that one host has failed. One that succeeded, and whose last call to the host did too, is left out.
     *
     * @param host beyond a profile's first 16 hosts, {@code other}
     * @param roots how many they are
     * @param lastFailure a status such as {@code 503}, or the class of an exception
     */
    public record FailedCalls(String host, long roots, String lastFailure) {}
}
