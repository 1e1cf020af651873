package dev.coppice.internal.gate;

import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Wait;
import dev.coppice.spi.Permit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A waiter whose thread parks. */
public final class ThreadWaiter extends Waiter {

    private final PermitGate gate;
    private final ThreadState thread;

    public ThreadWaiter(PermitGate gate, ThreadState thread, PermitRequest request, long maxWait) {
        super(request, maxWait);
        this.gate = gate;
        this.thread = thread;
    }

    /**
     * Joins the queue, and returns once the state is final. A thread that is cancelled withdraws, and answers false. It
     * may have been granted a permit all the same.
     */
    public boolean await(Mode mode) {
        gate.join(this, mode);
        Wait.End end = state() == State.WAITING ? new Parked().await(maxWait(), gate.clock) : Wait.End.READY;
        if (end == Wait.End.CANCELLED) {
            gate.withdraw(this);
        } else if (end == Wait.End.TIMED_OUT) {
            gate.evict(this, Refusal.WAITED_TOO_LONG);
        }
        tellOfWait(thread.work());
        return end != Wait.End.CANCELLED;
    }

    /** Returns true if the gate has refused it for any reason but its own timeout. */
    public boolean wasRejected() {
        return refusal() != null && refusal() != Refusal.WAITED_TOO_LONG;
    }

    /** Returns its permit, if it has one. A thread that has been cancelled gives that back, and throws. */
    public @Nullable GatePermit permitUnlessCancelled() {
        GatePermit permit = permit();
        if (thread.isCancelled() || state() == State.WITHDRAWN) {
            if (permit != null) {
                permit.release(Permit.Outcome.IGNORED);
            }
            throw thread.cancellation();
        }
        return permit;
    }

    @Override
    protected void wake() {
        if (thread.javaThread() != Thread.currentThread()) {
            LockSupport.unpark(thread.javaThread());
        }
    }

    private final class Parked extends Wait {
        Parked() {
            super(ThreadWaiter.this.thread);
        }

        @Override
        protected boolean isReady() {
            return state() != State.WAITING;
        }

        @Override
        public String kind() {
            return gate.kind().word;
        }

        @Override
        public String subject() {
            return gate.name();
        }

        @Override
        public boolean mayHideEffects() {
            return false;
        }
    }
}
