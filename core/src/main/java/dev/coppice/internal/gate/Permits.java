package dev.coppice.internal.gate;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/** The count of a gate's permits, which takes no lock. */
abstract class Permits {

    public static final int MAX_PERMITS = 1_000_000;

    /** The low bits of {@link #state} count the permits in use, and the others all that were ever taken. */
    private static final int USE_BITS = 21;
    private static final long USE_MASK = (1L << USE_BITS) - 1;
    private static final long ONE_TAKEN = (1L << USE_BITS) + 1;
    private static final AtomicLongFieldUpdater<Permits> STATE =
            AtomicLongFieldUpdater.newUpdater(Permits.class, "state");

    volatile int permits;
    private volatile long state;

    /** Throws unless a gate can have that many permits. The message starts with {@code whose}. */
    public static void checkPermits(String whose, int permits) {
        if (permits < 1 || permits > MAX_PERMITS) {
            throw new IllegalArgumentException(
                    whose + " needs between 1 and " + MAX_PERMITS + " permits, not " + permits + ".");
        }
    }

    /** What the other methods compare with. */
    final long look() {
        return state;
    }

    final boolean hasFree(long seen) {
        return (seen & USE_MASK) < permits;
    }

    /** Takes a permit, free or not, unless one has been taken or given back since. */
    final boolean takeIfStill(long seen) {
        return STATE.compareAndSet(this, seen, seen + ONE_TAKEN);
    }

    final void takeRegardless() {
        STATE.addAndGet(this, ONE_TAKEN);
    }

    final void giveBack() {
        STATE.decrementAndGet(this);
    }

    /** Counts work as holding permits although it has none, or no longer does. */
    final void addInUse(int change) {
        STATE.addAndGet(this, change);
    }

    /** How many permits have been handed out. */
    public final long granted() {
        return state >>> USE_BITS;
    }

    public final int capacity() {
        return permits;
    }

    public final int inUse() {
        return (int) (state & USE_MASK);
    }
}
