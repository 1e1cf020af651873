package dev.coppice.internal.gate;

import org.jspecify.annotations.Nullable;

/** One request for one permit. Its state changes once, under the lock of its gate. */
public abstract class Waiter {

    // Guarded by the gate's lock.
    /** Set while it is in the line. */
    @Nullable Runnable leaveLine;
    long since;
    /** What it will be granted. It is made beforehand, so that handing it over takes no memory. */
    GatePermit.@Nullable Timed prepared;
    /** Links the waiters that one holder of the lock has yet to wake. */
    @Nullable Waiter nextToWake;

    // Published by the state.
    private @Nullable GatePermit permit;
    private @Nullable Refusal refusal;
    private volatile State state = State.WAITING;

    /** Called once, after the state has changed, by whoever changed it and without the lock. It must not throw. */
    protected abstract void wake();

    public final State state() {
        return state;
    }

    /** The permit, if one was granted. Whoever made the request must release it. */
    public final @Nullable GatePermit permit() {
        return state == State.GRANTED ? permit : null;
    }

    /** Why it was refused, if it was. */
    public final @Nullable Refusal refusal() {
        return state == State.REFUSED ? refusal : null;
    }

    final void grant(GatePermit granted) {
        permit = granted;
        state = State.GRANTED;
    }

    final void refuse(Refusal why) {
        refusal = why;
        state = State.REFUSED;
    }

    final void withdraw() {
        state = State.WITHDRAWN;
    }

    /** Each but the first is final. */
    public enum State { WAITING, GRANTED, REFUSED, WITHDRAWN }

    /** Why a gate turns a waiter away. */
    public enum Refusal { MAY_NOT_WAIT, LINE_FULL, WAITED_TOO_LONG }

    /** What a waiter may do when no permit is free. */
    public enum Mode { NO_WAIT, WAIT_IF_ROOM, WAIT_REGARDLESS }
}
