package dev.coppice.internal;

import dev.coppice.OverloadedException;
import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.Claim;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.Shedding;
import dev.coppice.internal.gate.ThreadWaiter;
import dev.coppice.internal.gate.Waiter;
import dev.coppice.internal.report.TreeTime;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Claims;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.RootHandle;
import dev.coppice.internal.tree.SharedWork;
import dev.coppice.internal.util.Nanos;
import dev.coppice.spi.ConnectionGate;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The {@link ConnectionGate}. Whoever the pool lends to has a permit, even if that makes one too many for a while. */
final class BorrowingGate implements ConnectionGate {

    private final PermitGate gate;
    private volatile boolean ordered;
    /** How many connections each thread has borrowed. */
    private final Map<Thread, Integer> holders = new ConcurrentHashMap<>();

    BorrowingGate(PermitGate gate, boolean ordered) {
        this.gate = gate;
        this.ordered = ordered;
    }

    /** It goes on handing out permits once it has been ordered, because somebody may still wait for one. */
    @Override
    public void setOrdered(boolean on) {
        if (on) {
            gate.reshape(gate.label(), capacity -> new Capacity.Fixed(capacity.permits()), gate.maxWaiting());
        }
        ordered = on;
    }

    @Override
    public Turn enter(int size, Duration timeout) {
        int permits = Math.clamp(size, 1, PermitGate.MAX_PERMITS);
        if (permits != gate.capacity()) {
            gate.resize(permits);
        }
        Node node = Node.current();
        Borrower borrower = new Borrower(Claims.of(node, gate));
        borrower.permit = gate.tryAcquire(borrower.claim);
        if (borrower.permit != null) {
            return borrower;
        }
        if (!ordered) {
            gate.join(borrower, Waiter.Mode.WAIT_REGARDLESS);
        } else if (holdsOne(node)) {
            gate.force(borrower);
        } else {
            borrower.permit = await(node, borrower.claim, Nanos.of(timeout));
        }
        return borrower;
    }

    private boolean holdsOne(@Nullable Node node) {
        for (Node above = node; above != null; above = above.parent()) {
            if (above.thread() instanceof ThreadState thread && holders.containsKey(thread.javaThread())) {
                return true;
            }
        }
        return holders.containsKey(Thread.currentThread());
    }

    private @Nullable GatePermit await(@Nullable Node node, Claim claim, long timeout) {
        ThreadState thread = ThreadState.current();
        ThreadWaiter waiter = new ThreadWaiter(gate, thread, claim, timeout);
        waiter.await(Waiter.Mode.WAIT_IF_ROOM);
        if (!(waiter.refusal() instanceof Waiter.Refusal why) || why == Waiter.Refusal.WAITED_TOO_LONG) {
            return waiter.permit();
        }
        if (node != null && (Claims.mustFinish(node) || SharedWork.includes(node))) {
            ThreadWaiter again = new ThreadWaiter(gate, thread, claim, timeout);
            again.await(Waiter.Mode.WAIT_REGARDLESS);
            return again.permit();
        }
        OverloadedException refusal = Shedding.refusal(gate, why, thread.path());
        RootHandle.noteSetback(node, refusal);
        throw refusal;
    }

    /** One that has no permit when it goes to the pool is a waiter until the pool has answered. */
    private final class Borrower extends Waiter implements Turn {
        private final Claim claim;
        private final AtomicReference<@Nullable Thread> holder = new AtomicReference<>();
        private volatile @Nullable GatePermit permit;

        Borrower(Claim claim) {
            super(claim, Nanos.FOREVER);
            this.claim = claim;
        }

        @Override
        public void lent() {
            if (permit == null) {
                gate.force(this);
                tellOfWait(Node.current());
            }
            if (ordered) {
                holders.merge(Thread.currentThread(), 1, Integer::sum);
                holder.set(Thread.currentThread());
            }
        }

        @Override
        public void release(Outcome outcome) {
            if (holder.getAndSet(null) instanceof Thread thread) {
                holders.computeIfPresent(thread, (_, count) -> count == 1 ? null : count - 1);
            }
            if (permit instanceof GatePermit taken) {
                taken.release(outcome);
            } else if (gate.withdraw(this)) {
                tellOfWait(Node.current());
            } else if (permit() instanceof GatePermit forced) {
                forced.release(outcome);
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
