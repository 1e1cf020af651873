package dev.coppice.spi;

import dev.coppice.Body;
import dev.coppice.Limit;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.thread.ThreadState;

/** The right to use what a {@link Gate} protects, until it is released. */
public interface Permit {

    /**
     * Takes over the permit of the {@link Limit#call(Body)} whose body calls this, for a response that is still to be
     * read. If that body returns, the permit is not released with it.
     *
     * @throws IllegalStateException outside such a body
     */
    static Permit keep() {
        if (ThreadState.current().held() instanceof GatePermit permit) {
            permit.keep();
            return permit;
        }
        throw new IllegalStateException("Only the body of Limit.call can keep its permit.");
    }

    /** Says that the response has begun. An adaptive limit learns from the time until then, not from the whole. */
    default void noteFirstByte() {}

    /** Gives the permit back, from any thread. Only the first call counts. */
    void release(Outcome outcome);

    /** How the work went that a permit was for. Later releases may add more. */
    enum Outcome {
        /** It did what was asked. */
        SUCCEEDED,
        /** It failed. */
        FAILED,
        /** What the gate protects said that it is overloaded. */
        OVERLOADED,
        /** It says nothing of what the gate protects: it never began, or its caller gave it up. */
        IGNORED
    }
}
