package dev.coppice.internal.thread;

/**
 * One thread's way out of one cancellation. The nodes of that thread which bear the same mark share it, so opening
 * another scope earns no second grace. All of it is guarded by the valve of the thread's {@link ThreadState}.
 *
 * <ol>
 *   <li>Until the code has <i>noticed</i> the cancellation, an interrupt is due: one that is held back comes again.
 *   <li>The grace starts when it notices. During the grace no interrupt is due, and after it one is with each throw.
 *   <li>A thread whose flag has been clear for long enough is interrupted again.
 * </ol>
 */
public final class Cleanup {

    private final long grace;
    private boolean interruptDue = true;
    private boolean noticed;
    private boolean consumed;
    private boolean foreign;
    private boolean timed;
    private long since;
    private boolean quiet;
    private long quietSince;

    public Cleanup(long grace) {
        this.grace = grace;
    }

    boolean isInterruptDue() {
        return interruptDue;
    }

    boolean isNoticed() {
        return noticed;
    }

    /** Whether a flag that is set is taken for an interrupt of ours, which the code consumed and put back. */
    public boolean explainsFlag() {
        return consumed && !foreign;
    }

    /** An interrupt has come that cannot be ours, put back. */
    void noteForeign() {
        foreign = true;
    }

    /** The code has been told of the cancellation, by a throw or an answer. */
    void tell() {
        notice();
        interruptDue = age() >= grace;
    }

    /** The code has cleared an interrupt of ours. */
    void consume() {
        notice();
        consumed = true;
        interruptDue = false;
    }

    private void notice() {
        if (!noticed) {
            noticed = true;
            timed = false;
            quiet = false;
        }
    }

    /** How much of the grace is used. Code that has not noticed has as long, from when this is first asked. */
    long age() {
        long now = System.nanoTime();
        if (!timed) {
            timed = true;
            since = now;
        }
        return now - since;
    }

    /** Takes a look at the thread's flag, and says whether it has been clear at each look for {@code nanos}. */
    boolean repeatsAfter(long nanos, boolean flag) {
        long now = System.nanoTime();
        if (!quiet) {
            quietSince = now;
        }
        boolean repeats = !flag && now - quietSince >= nanos;
        quiet = !flag && !repeats;
        interruptDue |= repeats;
        return repeats;
    }
}
