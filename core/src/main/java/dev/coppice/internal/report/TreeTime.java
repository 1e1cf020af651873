package dev.coppice.internal.report;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.thread.Activity;
import dev.coppice.snapshot.TaskDump;
import dev.coppice.spi.Caller;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Splits one tree's time among what it waits for. Waits that overlap share that time equally, so the parts never add up
 * to more than the tree's age. Any of the tree's threads may use it, also under a gate's lock.
 *
 * <ol>
 *   <li>{@link #earned} is what a wait would have been given had it always been open. So a wait's part is the growth
 *       of that figure, and beginning or ending one touches no other.
 *   <li>{@link #noteDeadline(Activity)} and {@link #openWaits} take no lock, because the timer calls them.
 *   <li>A job's lock is taken before that of the tree which it also counts in, and never after.
 * </ol>
 */
public final class TreeTime {

    /** Jobs that each submit the next would otherwise make a chain without end. */
    private static final int MAX_DEPTH = 3;

    private volatile @Nullable Part parts;
    /** By host. Replaced under this. */
    private volatile @Nullable Map<String, FailedCall> failedCalls;
    /** Set before it is shared. */
    private int depth;

    // Guarded by this.
    private @Nullable TreeTime outer;
    private long movedAt;
    private int count;
    private int open;
    private long changedAt;
    private double earned;

    /** Has its waits count in {@code other} too. Call it before the first. */
    public synchronized void alsoCountIn(TreeTime other) {
        if (other.depth < MAX_DEPTH) {
            outer = other;
            depth = other.depth + 1;
        }
    }

    /** Begins a wait, which the caller must {@linkplain Part#end end} once. */
    public synchronized Part begin(String kind, @Nullable String subject, long now) {
        Part part = partFor(kind, subject);
        part.change(1, now);
        return part;
    }

    private synchronized Part partFor(String kind, @Nullable String subject) {
        if (find(kind, subject) instanceof Part known) {
            return known;
        }
        if (count > Awaited.MAX) {
            return requireNonNull(parts);
        }
        Part added = new Part(count == Awaited.MAX ? Awaited.OTHER : new Awaited(kind, subject), parts,
                outer == null ? null : outer.partFor(kind, subject));
        parts = added;
        count++;
        return added;
    }

    private @Nullable Part find(String kind, @Nullable String subject) {
        Part part = parts;
        while (part != null && !part.awaited.is(kind, subject)) {
            part = part.next;
        }
        return part;
    }

    /** A deadline has passed during {@code activity}, which need not be a gate's or a leaf's. */
    public void noteDeadline(Activity activity) {
        if (find(activity.kind(), activity.subject()) instanceof Part part) {
            part.metDeadline = true;
        }
    }

    /** The same for the open waits of the tree's work, of which {@code uncounted} nanoseconds are not in here. */
    public synchronized void noteDeadline(List<Awaited> waits, long uncounted) {
        for (Awaited wait : waits) {
            Part part = partFor(wait.kind(), wait.subject());
            part.metDeadline = true;
            part.settled += (double) uncounted / waits.size();
        }
    }

    /** See {@link Caller#noteCallEnded}. Until a call has failed, it takes no lock. */
    public void noteCallEnded(String host, @Nullable String failure) {
        if (failure == null && !failedCalls().containsKey(host)) {
            return;
        }
        synchronized (this) {
            Map<String, FailedCall> next = new HashMap<>(failedCalls());
            if (failure == null) {
                next.computeIfPresent(host, (_, earlier) -> new FailedCall(earlier.failure, true));
            } else if (next.size() < Awaited.MAX || next.containsKey(host)) {
                next.put(host, new FailedCall(failure, false));
            }
            failedCalls = next;
            if (outer != null) {
                outer.noteCallEnded(host, failure);
            }
        }
    }

    Map<String, FailedCall> failedCalls() {
        return Objects.requireNonNullElse(failedCalls, Map.of());
    }

    /** Returns the waits that took most of its time, largest first. */
    List<TaskDump.Wait> longest(int limit, long now) {
        List<TaskDump.Wait> waits = new ArrayList<>();
        for (Part part = parts; part != null; part = part.next) {
            waits.add(part.describe(now));
        }
        return waits.stream().sorted(Comparator.comparing(TaskDump.Wait::time).reversed()).limit(limit).toList();
    }

    /** Returns the wait that took over half of {@code age}, unless the tree was in that one at its deadline. */
    public TaskDump.@Nullable Wait mainWaitBeforeTheDeadline(long age, long now) {
        return longerThan(age / 2, now) instanceof Part most && !most.metDeadline ? most.describe(now) : null;
    }

    /** Returns what the tree is waiting for. */
    public List<Awaited> openWaits() {
        List<Awaited> waits = new ArrayList<>();
        for (Part part = parts; part != null; part = part.next) {
            if (part.waits > 0) {
                waits.add(part.awaited);
            }
        }
        return waits;
    }

    /** Returns for how long it has been waiting with no wait beginning or ending, or zero if it is not waiting. */
    public synchronized long stalledFor(long now) {
        return open == 0 ? 0 : Math.max(0, now - movedAt);
    }

    /** Returns the time that it has spent in some of its waits. */
    public long spentIn(Predicate<Awaited> wanted, long now) {
        long nanos = 0;
        for (Part part = parts; part != null; part = part.next) {
            nanos += wanted.test(part.awaited) ? part.nanosAt(now) : 0;
        }
        return nanos;
    }

    @Nullable Part first() {
        return parts;
    }

    @Nullable Part longerThan(long nanos, long now) {
        Part part = parts;
        while (part != null && part.nanosAt(now) <= nanos) {
            part = part.next;
        }
        return part;
    }

    private void advance(long now) {
        if (now > changedAt) { // Its caller read the clock before it had the lock.
            earned += open == 0 ? 0 : (double) (now - changedAt) / open;
            changedAt = now;
        }
    }

    /** A host's last failure, and whether it has served a call since. */
    record FailedCall(String failure, boolean recovered) {}

    /** The tree's waits for one thing. */
    public final class Part {

        final Awaited awaited;
        final @Nullable Part next;
        volatile boolean metDeadline;

        private final @Nullable Part inOuter;

        // Guarded by the tree's time. A list of the open waits may be stale.
        private int waits;
        private double settled;

        private Part(Awaited awaited, @Nullable Part next, @Nullable Part inOuter) {
            this.inOuter = inOuter;
            this.awaited = awaited;
            this.next = next;
        }

        public void end(long now) {
            change(-1, now);
        }

        /** Begins another wait for the same thing. */
        public void resume(long now) {
            change(1, now);
        }

        private void change(int by, long now) {
            synchronized (TreeTime.this) {
                advance(now);
                settled -= by * earned;
                waits += by;
                open += by;
                movedAt = now;
            }
            if (inOuter != null) {
                inOuter.change(by, now);
            }
        }

        private TaskDump.Wait describe(long now) {
            return new TaskDump.Wait(awaited.describe(), Duration.ofNanos(nanosAt(now)));
        }

        /** With the waits that are still open, as those of an abandoned task may be. */
        long nanosAt(long now) {
            synchronized (TreeTime.this) {
                advance(now);
                return Math.round(settled + waits * earned);
            }
        }
    }
}
