package dev.coppice.internal.thread;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One thread's way out of one cancellation. The nodes of that thread which have the same reason share it, so opening
 * another scope earns no second grace. All of it is guarded by the interrupt lock of the thread's {@link ThreadState}.
 *
 * <ol>
 *   <li>Until the code has <i>noticed</i> the cancellation, an interrupt is due, and waits for a safe place.
 *   <li>The grace starts when it notices. During the grace only a sleep is interrupted, so that a retry ends. Code that
 *       keeps meeting throws after it is in a loop. Each then sets the flag, so that a loop on the flag ends.
 *   <li>For a thread whose flag has been clear for long enough, an interrupt is due again.
 * </ol>
 */
public final class Cleanup {

    private static final int THROWS_OF_A_LOOP = 20;

    private final long grace;
    private final boolean repeats;
    private boolean interruptDue = true;
    private boolean flagDue;
    private int lateThrows;
    private long cpuTime;
    private @Nullable Set<Object> cutCalls;
    private boolean noticed;
    private boolean consumed;
    private boolean foreign;
    private boolean timed;
    private long since;
    private boolean quiet;
    private long quietSince;

    /**
     * Makes one. Unless it {@code repeats}, code that has noticed is never interrupted again during its grace.
     *
     * @param earlier that of the reason which this one's has replaced. Its interrupt may still explain a flag.
     */
    public Cleanup(long grace, boolean repeats, @Nullable Cleanup earlier) {
        this.consumed = earlier != null && earlier.consumed;
        this.foreign = earlier != null && earlier.foreign;
        this.grace = grace;
        this.repeats = repeats;
    }

    boolean isFlagDue() {
        return flagDue;
    }

    boolean interruptsSleep() {
        return repeats;
    }

    /** Remembers a call that the cancellation has cut. */
    public void noteCut(Object call) {
        if (cutCalls == null) {
            cutCalls = new HashSet<>();
        }
        cutCalls.add(call);
    }

    public boolean hasCut(Object call) {
        return cutCalls != null && cutCalls.contains(call);
    }

    boolean isInterruptDue() {
        return interruptDue;
    }

    public boolean isNoticed() {
        return noticed;
    }

    /** Whether a flag that is set is taken for an interrupt of ours, which the code consumed and put back. */
    public boolean explainsFlag() {
        return consumed && !foreign;
    }

    /** Returns true if a set flag is ours, in which case another interrupt is due in its place. */
    boolean takeBackInterrupt() {
        interruptDue |= explainsFlag();
        return explainsFlag();
    }

    /** Takes a reading of the thread's CPU time, and returns true if it has not run since the last one. */
    boolean hasRested(long cpuTimeNow) {
        boolean same = cpuTime == cpuTimeNow;
        cpuTime = cpuTimeNow;
        return same;
    }

    /** An interrupt has come that cannot be ours, put back. */
    void noteForeign() {
        foreign = true;
    }

    /** The code has been told of the cancellation, by a throw or an answer. */
    void tell() {
        notice();
        interruptDue = age() >= grace;
        if (interruptDue && lateThrows < THROWS_OF_A_LOOP) {
            lateThrows++;
        }
        flagDue = lateThrows == THROWS_OF_A_LOOP;
    }

    /** The code has cleared an interrupt of ours, or is in a wait that will. */
    void consume() {
        notice();
        consumed = true;
        interruptDue = false;
        flagDue = false;
    }

    private void notice() {
        if (!noticed) {
            noticed = true;
            timed = false;
            quiet = false;
        }
    }

    /** How much of the grace is used. Code that has not noticed has as long, from when this is first asked. */
    public long age() {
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
        boolean again = !flag && now - quietSince >= nanos;
        quiet = !flag && !again;
        interruptDue |= again;
        return again;
    }
}
