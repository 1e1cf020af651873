package dev.coppice.internal.report;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.thread.Activity;
import org.jspecify.annotations.Nullable;

/**
 * Splits one tree's time among what it waits for. Waits that overlap share that time equally, so the parts never add up
 * to more than the tree's age. Any of the tree's threads may use it, also under a gate's lock.
 *
 * <ol>
 *   <li>{@link #earned} is what a wait would have been given had it always been open. So a wait's part is the growth
 *       of that figure, and beginning or ending one touches no other.
 *   <li>{@link #noteDeadline} takes no lock, because the timer calls it.
 * </ol>
 */
public final class TreeTime {

    private volatile @Nullable Part parts;

    // Guarded by this.
    private int count;
    private int open;
    private long changedAt;
    private double earned;

    /** Begins a wait, which the caller must {@linkplain Part#end end} once. */
    public synchronized Part begin(String kind, @Nullable String subject, long now) {
        Part part = partFor(kind, subject);
        part.change(1, now);
        return part;
    }

    private Part partFor(String kind, @Nullable String subject) {
        if (find(kind, subject) instanceof Part known) {
            return known;
        }
        if (count > Awaited.MAX) {
            return requireNonNull(parts);
        }
        Part added = new Part(count == Awaited.MAX ? Awaited.OTHER : new Awaited(kind, subject), parts);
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

    /** The tree's waits for one thing. */
    public final class Part {

        final Awaited awaited;
        final @Nullable Part next;
        volatile boolean metDeadline;

        // Guarded by the tree's time.
        private int waits;
        private double settled;

        private Part(Awaited awaited, @Nullable Part next) {
            this.awaited = awaited;
            this.next = next;
        }

        public void end(long now) {
            synchronized (TreeTime.this) {
                change(-1, now);
            }
        }

        /** Begins another wait for the same thing. */
        public void resume(long now) {
            synchronized (TreeTime.this) {
                change(1, now);
            }
        }

        private void change(int by, long now) {
            advance(now);
            settled -= by * earned;
            waits += by;
            open += by;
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
