package dev.coppice.internal.gate;

import dev.coppice.OverloadedException;
import dev.coppice.internal.report.Jfr;
import dev.coppice.internal.report.TreeTime;
import dev.coppice.internal.thread.Work;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.util.WaitQueue;
import dev.coppice.snapshot.GateSnapshot;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A caller that waits for one permit. Its state changes once, under the lock of its gate. */
public abstract class Waiter {

    private static final long LONG_WAIT = TimeUnit.MILLISECONDS.toNanos(10);

    public final PermitRequest request;
    private final long maxWait;

    // Guarded by the gate's lock.
    /** Set while it is in the queue. */
    @Nullable WaiterGroup group;
    WaitQueue.@Nullable Place<Waiter> place;
    /** A buffered waiter's second place, and how many will have been served when a FIFO queue would get to it. */
    WaitQueue.@Nullable Place<Waiter> fifoPlace;
    long fifoTurn;
    /** Whether its wait is a sign of overload. That of background work is not. */
    boolean interactive;
    /** How much of the queue it takes up, where {@link Flow#WHOLE} is usual. */
    int weight;
    long since;
    long givesUpAt;
    private long startBy;
    private boolean patient;
    private boolean shedByDefault;
    /** Links the waiters that one holder of the lock has yet to wake. */
    @Nullable Waiter nextToWake;

    private TreeTime.@Nullable Part part;

    // Published by the state.
    private @Nullable PermitGate joined;
    private long waited;
    private @Nullable GatePermit permit;
    private @Nullable Refusal refusal;
    private volatile State state = State.WAITING;

    /** Makes a waiter whose owner will wait for at most {@code maxWait}. */
    protected Waiter(PermitRequest request, long maxWait) {
        this.request = request;
        this.maxWait = maxWait;
    }

    /** Called once, after the state has changed, by whoever changed it and without the lock. It must not throw. */
    protected abstract void wake();

    public final State state() {
        return state;
    }

    /** The permit, if one was granted. Whoever made the waiter must release it. */
    public final @Nullable GatePermit permit() {
        return state == State.GRANTED ? permit : null;
    }

    /** Why it was refused, if it was. */
    public final @Nullable Refusal refusal() {
        return state == State.REFUSED ? refusal : null;
    }

    /** Called before it joins the queue. An adaptive gate also sheds work that has not asked to be admitted. */
    final void prepare(PermitGate gate, Mode mode, long now) {
        part = treeTime() instanceof TreeTime time ? time.begin(gate.kind().word, gate.name(), now) : null;
        joined = gate;
        since = now;
        patient = mode == Mode.WAIT_REGARDLESS;
        shedByDefault = gate.adapts();
        interactive = request.isInteractive() || (shedByDefault && !patient && !request.isBuffered());
        givesUpAt = Nanos.plus(now, maxWait);
        startBy = Nanos.plus(now, gate.policy().slack(request, now));
        weight = gate.policy().weight(request.requester());
    }

    /** Where its wait is timed, if it is a tree's. */
    protected @Nullable TreeTime treeTime() {
        return request.requester() instanceof Requester root ? root.time() : null;
    }

    private void endWait(long now) {
        if (joined != null) {
            waited = Math.max(0, now - since);
            if (part != null) {
                part.end(now);
            }
        }
    }

    /** Tells {@code work}, which the calling thread runs, if the wait was long. */
    public final void tellOfWait(@Nullable Work work) {
        if (state == State.WAITING || waited < LONG_WAIT || joined == null) {
            return;
        }
        if (Jfr.isOn()) {
            Jfr.gateWait(joined.kind().word, joined.name(), work, waited, state.name());
        }
        if (work != null) {
            work.noteLongWait(joined.kind().word, joined.name(), waited);
        }
    }

    /** Whether its deadline would cut its work short, so that it had better not start. */
    final boolean isTooLate(long now) {
        return now >= startBy && (mayBeShed() || (!patient && request.mayBeCut()));
    }

    public final boolean mayBeShed() {
        return !patient && request.mayBeDropped(shedByDefault);
    }

    /** Whether it may have to make room in a full queue, for one that goes ahead of it. */
    final boolean mayBeDisplaced() {
        return !patient && request.mayBeDropped(true);
    }

    final long maxWait() {
        return maxWait;
    }

    final void grant(GatePermit granted) {
        endWait(granted.grantedAt);
        permit = granted;
        state = State.GRANTED;
    }

    final void refuse(Refusal why, long now) {
        endWait(now);
        refusal = why;
        state = State.REFUSED;
    }

    final void withdraw(long now) {
        endWait(now);
        state = State.WITHDRAWN;
    }

    /** Each but the first is final. */
    public enum State { WAITING, GRANTED, REFUSED, WITHDRAWN }

    /** Why a gate rejects a waiter. */
    public enum Refusal {
        MAY_NOT_WAIT(GateSnapshot.Reason.FULL, OverloadedException.Reason.WOULD_DEADLOCK),
        QUEUE_FULL(GateSnapshot.Reason.FULL, OverloadedException.Reason.FULL),
        WAITED_TOO_LONG(GateSnapshot.Reason.TIMEOUT, OverloadedException.Reason.TIMEOUT),
        SHED(GateSnapshot.Reason.QUEUE, OverloadedException.Reason.SHED),
        TOO_LATE(GateSnapshot.Reason.DEADLINE, OverloadedException.Reason.SHED);

        public final OverloadedException.Reason thrownAs;
        final GateSnapshot.Reason countedAs;

        Refusal(GateSnapshot.Reason countedAs, OverloadedException.Reason thrownAs) {
            this.countedAs = countedAs;
            this.thrownAs = thrownAs;
        }
    }

    /** What a waiter may do when no permit is free. */
    public enum Mode { NO_WAIT, WAIT_IF_ROOM, WAIT_REGARDLESS }
}
