package dev.coppice.internal.thread;

import dev.coppice.internal.timer.Timers;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a tree has done that cannot be undone. For an all-or-nothing root, it also decides whether the root may be cut.
 * It takes no lock, because the timer asks.
 *
 * <ol>
 *   <li>Effects are only added. One word holds them, the cut and the count of threads that are outside gates and
 *       covered calls, so an effect and a cut are ordered.
 *   <li>A cut needs that count to be zero. A thread notes an effect while it counts, so no cut falls between its last
 *       look at its cancellation and the effect.
 *   <li>Time for which the count is above zero may hide an effect, and becomes one when it passes the allowance.
 * </ol>
 */
public final class Effects {

    private static final String UNSEEN = "work outside gates and covered calls";
    /** Unwinding from a cut loads classes and logs, so it gets this many allowances. */
    public static final int TO_UNWIND = 5;
    private static final int LISTED = 10;
    private static final State NONE = new State(List.of(), 0, 0, 0, null, false);
    private static final AtomicReferenceFieldUpdater<Effects, State> STATE =
            AtomicReferenceFieldUpdater.newUpdater(Effects.class, State.class, "state");
    private static final AtomicIntegerFieldUpdater<Effects> COUNT =
            AtomicIntegerFieldUpdater.newUpdater(Effects.class, "count");

    /** Null unless the root is all or nothing. */
    private final @Nullable Timers clock;
    private final long allowance;
    /** For a job, those of the request that started it, and may be waiting for it. */
    private final @Nullable Effects ofRequest;
    private volatile State state = NONE;
    private volatile int count;

    public Effects() {
        this(null, 0, null);
    }

    private Effects(@Nullable Timers clock, long allowance, @Nullable Effects ofRequest) {
        this.clock = clock;
        this.allowance = allowance;
        this.ofRequest = ofRequest;
    }

    /** Makes those of an all-or-nothing root, which may spend {@code allowance} outside gates and covered calls. */
    public static Effects allOrNothing(Timers clock, long allowance) {
        return new Effects(clock, allowance, null);
    }

    /** Returns those of a job that this tree starts. The two share what either has done. */
    public Effects forJob() {
        return ofRequest == null ? new Effects(null, 0, this) : this;
    }

    public boolean isOfAJob() {
        return ofRequest != null;
    }

    public boolean isAllOrNothing() {
        return clock != null;
    }

    /** Returns true once there has been an effect, seen or suspected. */
    public boolean any() {
        if (ofRequest != null) {
            return ofRequest.any();
        }
        State seen = state;
        if (seen.done.isEmpty() && clock != null && isOverAllowance(seen, clock.now())) {
            add(UNSEEN);
            return true;
        }
        return !seen.done.isEmpty();
    }

    /** Returns true if an effect has been reported, as opposed to suspected. */
    public boolean anySeen() {
        return list().stream().anyMatch(effect -> !effect.equals(UNSEEN));
    }

    /** Returns the first few kinds of effect, in order. */
    public List<String> list() {
        return ofRequest == null ? state.done : ofRequest.list();
    }

    /** Returns how many have been reported, with those of the same kind. */
    public int count() {
        return ofRequest == null ? count : ofRequest.count();
    }

    public void note(String effect) {
        if (ofRequest != null) {
            ofRequest.note(effect);
        } else {
            COUNT.incrementAndGet(this);
            add(effect);
        }
    }

    private void add(String effect) {
        if (state.done.size() < LISTED && !state.done.contains(effect)) {
            STATE.updateAndGet(this, seen -> seen.done.contains(effect) ? seen : new State(
                    Stream.concat(seen.done.stream(), Stream.of(effect)).toList(), 0, 0, 0, seen.cut, seen.noticed));
        }
    }

    /** One more thread, or one less, is outside gates and covered calls. */
    public void countOutside(int change) {
        if (clock == null) {
            return;
        }
        for (State seen = state; seen.done.isEmpty(); seen = state) {
            long now = clock.now();
            if (isOverAllowance(seen, now)) {
                add(UNSEEN);
            } else if (STATE.compareAndSet(this, seen,
                    new State(seen.done, seen.outside + change, now, seen.spentAt(now), seen.cut, seen.noticed))) {
                return;
            }
        }
    }

    private boolean isOverAllowance(State seen, long now) {
        return seen.spentAt(now) > (seen.noticed ? TO_UNWIND * allowance : allowance);
    }

    /** Returns true if everything so far can be undone, and each thread is in a gate or a covered call. */
    public boolean mayBeCut() {
        State seen = state;
        return seen.done.isEmpty() && seen.outside == 0;
    }

    /** Runs {@code cancel} if the root {@linkplain #mayBeCut may be cut}, and returns whether it did. */
    public boolean tryCut(Runnable cancel) {
        for (State seen = state; seen.done.isEmpty() && seen.outside == 0; seen = state) {
            if (STATE.compareAndSet(this, seen, new State(seen.done, 0, seen.since, seen.spent, cancel, false))) {
                cancel.run();
                return true;
            }
        }
        return false;
    }

    /** Completes a cut that another thread has decided on, and returns true if there is one that still holds. */
    public boolean helpCut() {
        if (!(state.cut instanceof Runnable cancel) || any()) {
            return false;
        }
        cancel.run();
        return true;
    }

    /** The code has been told of the cut. */
    public void noteNoticed() {
        if (clock != null && !state.noticed && !any()) {
            long now = clock.now();
            STATE.updateAndGet(this, seen -> new State(seen.done, seen.outside, now, 0, seen.cut, true));
        }
    }

    /**
     * One consistent reading.
     *
     * @param outside how many threads are outside gates and covered calls
     * @param spent for how long any was, up to the time {@code since}
     */
    private record State(List<String> done, int outside, long since, long spent, @Nullable Runnable cut,
            boolean noticed) {

        long spentAt(long now) {
            return outside > 0 ? spent + Math.max(0, now - since) : spent;
        }
    }
}
