package dev.coppice.internal;

import static java.util.Objects.requireNonNull;

import dev.coppice.OverloadedException;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.PermitRequest;
import dev.coppice.internal.gate.ThreadWaiter;
import dev.coppice.internal.gate.Waiter;
import dev.coppice.internal.overload.OverloadErrors;
import dev.coppice.internal.report.TreeTime;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.PermitRequests;
import dev.coppice.internal.tree.ScopeRoot;
import dev.coppice.internal.util.Nanos;
import dev.coppice.spi.ConnectionGate;
import dev.coppice.spi.Permit;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The {@link ConnectionGate}. Whoever the pool lends to has a permit, even if that makes one too many for a while. */
final class BorrowingGate implements ConnectionGate {

    private final PermitGate gate;
    private volatile boolean ordered;
    BorrowingGate(PermitGate gate, boolean ordered) {
        this.gate = gate;
        this.ordered = ordered;
    }

    @Override
    public void setOrdered(boolean on) {
        ordered = on;
    }

    @Override
    public @Nullable Permit tryEnter(int size) {
        int permits = Math.clamp(size, 1, PermitGate.MAX_PERMITS);
        if (permits != gate.capacity()) {
            gate.resize(permits);
        }
        return noteHolder(gate.tryAcquire(ordered ? PermitRequests.of(Node.current(), gate) : PermitRequest.ANONYMOUS));
    }

    private static @Nullable GatePermit noteHolder(@Nullable GatePermit permit) {
        return permit == null || Node.current() == null ? permit : permit.noteHolder();
    }

    @Override
    public Turn enter(Duration timeout) {
        Node node = Node.current();
        boolean mayBeShed = ordered;
        PermitRequest request = requestOf(node, mayBeShed);
        ThreadWaiter waiter = await(node, request, mayBeShed, Nanos.of(timeout));
        if (noteHolder(waiter.permit()) instanceof GatePermit permit) {
            return new Granted(permit);
        }
        boolean sentOn = waiter.state() == Waiter.State.WITHDRAWN && !ThreadState.current().isCancelled();
        return sentOn ? waitInThePool() : new Borrower(request);
    }

    @Override
    public void sendWaitersToThePool() {
        gate.waiters().stream().filter(ThreadWaiter.class::isInstance).forEach(gate::withdraw);
    }

    @Override
    public Turn waitInThePool() {
        Borrower borrower = new Borrower(requestOf(Node.current(), ordered));
        gate.join(borrower, Waiter.Mode.WAIT_REGARDLESS);
        return borrower;
    }

    private PermitRequest requestOf(@Nullable Node node, boolean ranked) {
        return ranked ? PermitRequests.of(node, gate) : PermitRequests.of(node, gate).inOrderOfArrival();
    }

    private ThreadWaiter await(@Nullable Node node, PermitRequest request, boolean mayBeShed, long timeout) {
        ThreadState thread = ThreadState.current();
        ThreadWaiter waiter = new ThreadWaiter(gate, thread, request, timeout);
        waiter.await(mayBeShed ? Waiter.Mode.WAIT_IF_ROOM : Waiter.Mode.WAIT_REGARDLESS);
        if (!waiter.wasRejected()) {
            return waiter;
        }
        if (PermitRequests.mustWaitAgain(node)) {
            ThreadWaiter again = new ThreadWaiter(gate, thread, request, timeout);
            again.await(Waiter.Mode.WAIT_REGARDLESS);
            return again;
        }
        OverloadedException refusal = OverloadErrors.refusal(gate, requireNonNull(waiter.refusal()), thread.path());
        ScopeRoot.noteRefusalOrTimeout(node, refusal);
        throw refusal;
    }

    private record Granted(GatePermit permit) implements Turn {

        @Override
        public void lent() {
            // It has its permit.
        }

        @Override
        public void release(Outcome outcome) {
            permit.release(outcome);
        }
    }

    /** One that has no permit when it goes to the pool is a waiter until the pool has answered. */
    private final class Borrower extends Waiter implements Turn {

        Borrower(PermitRequest request) {
            super(request, Nanos.FOREVER);
        }

        @Override
        public void lent() {
            gate.force(this);
            noteHolder(permit());
            tellOfWait(Node.current());
        }

        @Override
        public void release(Outcome outcome) {
            if (gate.withdraw(this)) {
                tellOfWait(Node.current());
            } else if (permit() instanceof GatePermit granted) {
                granted.release(outcome);
            }
        }

        @Override
        protected @Nullable TreeTime treeTime() {
            return null; // The call of the pool is a leaf, and is timed as that.
        }

        @Override
        protected void wake() {
            // Its thread waits in the pool, not here.
        }
    }
}
