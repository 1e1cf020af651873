package dev.coppice.internal.gate;

import dev.coppice.internal.report.TreeTime;
import dev.coppice.internal.thread.Work;
import dev.coppice.internal.util.ErrorSurvival;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.util.WaitQueue;
import dev.coppice.snapshot.GateSnapshot;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One request for one permit. Its state changes once, under the lock of its gate. */
public abstract class Waiter {

    private static final long LONG_WAIT = TimeUnit.MILLISECONDS.toNanos(10);

    final Claim claim;
    private final long maxWait;

    // Guarded by the gate's lock.
    /** Set while it is in the line. */
    @Nullable Party party;
    WaitQueue.@Nullable Place<Waiter> place;
    /** A steady one's second place, and how many will have been served when a plain queue would get to it. */
    WaitQueue.@Nullable Place<Waiter> steadyPlace;
    long turn;
    /** Whether its wait is a sign of overload. That of background work is not. */
    boolean counted;
    long since;
    long givesUpAt;
    private long startBy;
    private boolean patient;
    private boolean shedByDefault;
    /** What it will be granted. It is made beforehand, so that handing it over takes no memory. */
    GatePermit.@Nullable Timed prepared;
    /** Links the waiters that one holder of the lock has yet to wake. */
    @Nullable Waiter nextToWake;

    private TreeTime.@Nullable Part part;

    // Published by the state.
    private @Nullable PermitGate joined;
    private long waited;
    private @Nullable GatePermit permit;
    private @Nullable Refusal refusal;
    private volatile State state = State.WAITING;

    /** Makes a request whose owner will wait for at most {@code maxWait}. */
    protected Waiter(Claim claim, long maxWait) {
        this.claim = claim;
        this.maxWait = maxWait;
    }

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

    /** It is about to join the line of a gate, which may be one that sheds work that came through no door. */
    final void prepare(PermitGate gate, Mode mode, boolean shedsAll, long now) {
        prepared = new GatePermit.Timed(gate, claim);
        part = treeTime() instanceof TreeTime time ? time.begin(gate.kind().word, gate.name(), now) : null;
        joined = gate;
        since = now;
        patient = mode == Mode.WAIT_REGARDLESS;
        shedByDefault = shedsAll;
        counted = claim.isAwaited() || (shedsAll && !patient && !claim.isSteady());
        givesUpAt = Nanos.plus(now, maxWait);
        startBy = Nanos.plus(now, claim.slack());
    }

    /** Where its wait is timed, if it is a tree's. */
    protected @Nullable TreeTime treeTime() {
        return claim.pass == null ? null : claim.pass.claimant.time;
    }

    private void endWait() {
        if (joined != null) {
            long now = joined.clock.now();
            waited = now - since;
            if (part != null) {
                part.end(now);
            }
        }
    }

    /** Tells {@code work}, which the calling thread runs, of a long wait. It never throws: a permit would be lost. */
    public final void tellOfWait(@Nullable Work work) {
        if (work != null && state != State.WAITING && waited >= LONG_WAIT && joined != null) {
            try {
                work.noteLongWait(joined.kind().word, joined.name(), waited);
            } catch (Error failure) {
                ErrorSurvival.report(failure);
            }
        }
    }

    /** Whether its deadline would cut its work short, so that it had better not start. */
    final boolean isTooLate(long now) {
        return now >= startBy && mayBeShed();
    }

    final boolean mayBeShed() {
        return !patient && claim.mayBeDropped(shedByDefault);
    }

    /** Whether it may have to make room in a full line, for one that goes ahead of it. */
    final boolean mayBeDisplaced() {
        return !patient && claim.mayBeDropped(true);
    }

    final long maxWait() {
        return maxWait;
    }

    final void grant(GatePermit granted) {
        endWait();
        permit = granted;
        state = State.GRANTED;
    }

    final void refuse(Refusal why) {
        endWait();
        refusal = why;
        state = State.REFUSED;
    }

    final void withdraw() {
        endWait();
        state = State.WITHDRAWN;
    }

    /** Each but the first is final. */
    public enum State { WAITING, GRANTED, REFUSED, WITHDRAWN }

    /** Why a gate turns a waiter away. */
    public enum Refusal {
        MAY_NOT_WAIT(GateSnapshot.Reason.FULL),
        LINE_FULL(GateSnapshot.Reason.FULL),
        WAITED_TOO_LONG(GateSnapshot.Reason.TIMEOUT),
        SHED(GateSnapshot.Reason.QUEUE),
        TOO_LATE(GateSnapshot.Reason.DEADLINE);

        final GateSnapshot.Reason reason;

        Refusal(GateSnapshot.Reason reason) {
            this.reason = reason;
        }
    }

    /** What a waiter may do when no permit is free. */
    public enum Mode { NO_WAIT, WAIT_IF_ROOM, WAIT_REGARDLESS }
}
