package dev.coppice.autoconfigure.fleet;

import dev.coppice.autoconfigure.fleet.SharesScript.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This replica as one of a fleet: when it calls the script, and which answer it heeds. It has no thread and reads no
 * clock, so that a simulation can drive it. Times are nanoseconds. Thread-safe.
 *
 * <ol>
 *   <li>Only the answer to the latest call is heeded. So no share grows between a report and its answer.
 *   <li>It calls once a {@link #PERIOD}, and sooner if that helps a waiting caller and it has not done so too often.
 * </ol>
 */
final class Member {

    /** How often it wants a {@link #tick}. */
    static final Duration TICK = Duration.ofMillis(50);
    /** Also how long an answer may take. */
    static final Duration PERIOD = Duration.ofSeconds(1);
    /** A single call may fail without harm. */
    private static final Duration OUTAGE = Duration.ofMillis(2500);
    /** For how long a slow call is no sign of trouble at first, when the client's classes load. */
    static final Duration FIRST_PATIENCE = Duration.ofSeconds(5);

    private static final long WHILE_OWED = Duration.ofMillis(250).toNanos();
    /** Apart from a burst, it makes at most one call in this time. */
    private static final long LEAST_MEAN_GAP = PERIOD.toNanos() * 2 / 3;
    private static final long BURST = 8 * LEAST_MEAN_GAP;

    private final Supplier<String> names;
    private final List<Lease> leases;
    private String name = "";
    private long sequence;
    private @Nullable Call open;
    private boolean first;
    private long calledAt;
    /** The time that has been saved up for early calls, as of the last call. */
    private long credit;
    private long joinedAt;
    /** When it made the last call that was answered, or else joined. */
    private long heardAt;
    private @Nullable String failure;

    /** It takes a new name each time that it joins, since copies of a checkpoint must not have the same. */
    Member(Supplier<String> names, List<Lease> leases) {
        this.names = names;
        this.leases = List.copyOf(leases);
    }

    /** Gives up its shares, and answers the first call. */
    synchronized Call join(long now) {
        leases.forEach(Lease::join);
        name = names.get();
        first = true;
        failure = null;
        joinedAt = now;
        heardAt = now;
        calledAt = now;
        credit = BURST;
        return call(now);
    }

    /** Samples the limits, and answers a call if one is due. */
    synchronized @Nullable Call tick(long now) {
        leases.forEach(Lease::sample);
        long elapsed = now - calledAt;
        boolean due = elapsed > PERIOD.minus(TICK.dividedBy(2)).toNanos();
        if (open instanceof Call unanswered) {
            if (!due) {
                return null;
            }
            failed(unanswered, "It did not answer in time.", now);
        }
        boolean urgent = any(Lease::hasNews) || (elapsed >= WHILE_OWED && any(Lease::isOwed));
        return due || (urgent && failure == null && credit + elapsed >= LEAST_MEAN_GAP) ? call(now) : null;
    }

    /** Makes a call, in place of any that is open. */
    synchronized Call call(long now) {
        credit = Math.clamp(credit + now - calledAt - LEAST_MEAN_GAP, 0, BURST);
        calledAt = now;
        List<String> arguments = new ArrayList<>(List.of(SharesScript.escape(name), Long.toString(++sequence)));
        leases.forEach(lease -> arguments.add(lease.report().json(now, heardAt)));
        open = new Call(leases.stream().map(lease -> lease.key).toList(), arguments);
        return open;
    }

    synchronized void answered(Call call, String answer) {
        List<Grant> grants = Grant.parseAll(answer);
        if (close(call)) {
            first = false;
            failure = null;
            heardAt = calledAt;
            for (int index = 0; index < leases.size(); index++) {
                leases.get(index).accept(grants.get(index), Duration.ofNanos(calledAt - joinedAt));
            }
        }
    }

    synchronized void failed(Call call, String why, long now) {
        boolean warmingUp = now - calledAt > PERIOD.toNanos() / 2 && now - joinedAt < FIRST_PATIENCE.toNanos();
        if (close(call) && !(first && warmingUp)) {
            first = false;
            failure = why;
            leases.forEach(lease -> lease.carryOnWithoutRedis(isInOutage(now)));
        }
    }

    /** Whether it has yet to find out if Redis is there. */
    synchronized boolean isJoining() {
        return first;
    }

    private boolean close(Call call) {
        if (!isOpen(call)) {
            return false;
        }
        open = null;
        return true;
    }

    synchronized boolean isOpen(Call call) {
        return call.equals(open);
    }

    /** Stops heeding answers, and changes its shares to what its last call will keep. */
    synchronized void leave() {
        open = null;
        leases.forEach(Lease::leave);
    }

    /** Why the last call failed, if it did. */
    synchronized @Nullable String failure() {
        return failure;
    }

    synchronized boolean isInOutage(long now) {
        return failure != null && silence(now).compareTo(OUTAGE) > 0;
    }

    synchronized String name() {
        return name;
    }

    synchronized Duration silence(long now) {
        return Duration.ofNanos(now - heardAt);
    }

    synchronized boolean any(Predicate<Lease> test) {
        return leases.stream().anyMatch(test);
    }

    /** Reads a lease under the lock. */
    synchronized <T> T with(String limit, Function<Lease, T> use) {
        return use.apply(lease(limit));
    }

    synchronized void override(String limit, TotalOverride.Asked asked) {
        lease(limit).override(asked);
    }

    private Lease lease(String limit) {
        return leases.stream().filter(lease -> lease.name.equals(limit)).findFirst().orElseThrow();
    }

    List<String> limits() {
        return leases.stream().map(lease -> lease.name).toList();
    }
}
