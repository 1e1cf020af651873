package dev.coppice.spi;

import java.util.List;

/**
 * Says whether a library survives an interrupt while it waits at a socket, a future, a latch or a queue. Add one with
 * {@link Extensions#addInterruptRule}. It is asked often, on a thread of the runtime's, and must not block.
 */
@FunctionalInterface
public interface InterruptRule {

    /**
     * Judges the wait of a cancelled thread.
     *
     * @param stack the thread's frames, from the one that called the JDK's wait outwards
     */
    Verdict judge(List<StackTraceElement> stack);

    /** What to do with the thread. */
    enum Verdict {
        /** The library survives an interrupt here. */
        INTERRUPT,
        /** Let the wait end by itself. */
        LEAVE,
        /** The rule does not know this wait. */
        ABSTAIN
    }
}
