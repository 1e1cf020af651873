package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.TaskAbortedException;
import dev.coppice.internal.report.Awaited;
import dev.coppice.internal.report.RootEnd;
import dev.coppice.internal.report.TreeTime;
import dev.coppice.internal.thread.Token;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Nanos;
import dev.coppice.spi.AsyncRoot;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@link AsyncRoot}: the part of a root's life that follows its body, and has no thread.
 *
 * <ol>
 *   <li>It is cut at most once, and not after it has been resumed or has ended.
 *   <li>Its root is reported once, by the later of the end of its body and its own end.
 *   <li>After its end it holds no callback of the response's. A kept permit refers to its root, and comes back
 *       only when an unclosed response is garbage.
 *   <li>Its lock guards only its fields, so the timer can take it.
 * </ol>
 */
final class AsyncPhase implements AsyncRoot {

    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);

    final ScopeRoot root;
    private final Node node;
    private final Timers clock;

    /** Null unless it may be idle. */
    private volatile @Nullable Predicate<Object> feeds;
    private volatile boolean oneResult;
    private volatile boolean keepsDeadline;
    private volatile @Nullable CancelReason stoppedBy;

    // Written under this.
    private volatile @Nullable CancelReason reason;
    private Timers.@Nullable Timer deadlineTimer;
    private Timers.@Nullable Timer overrunTimer;
    private @Nullable Runnable onCut;
    private boolean resumed;
    private boolean bodyEnded;
    private RootEnd.@Nullable Outcome outcome;

    AsyncPhase(ScopeRoot root, Node node, Runnable onCut) {
        this.root = root;
        this.node = node;
        this.clock = node.context.timers();
        this.onCut = onCut;
    }

    @Override
    public void expectIdleTimes(Predicate<Object> judge) {
        feeds = requireNonNull(judge, "feeds");
    }

    @Override
    public void expectOneResult() {
        oneResult = true;
    }

    @Override
    public void keepDeadline() {
        keepsDeadline = true;
        if (node.deadline instanceof Deadline deadline) {
            checkIn(deadline, deadline.remaining());
        }
    }

    /** Returns true if its work has to end by its deadline. */
    boolean bindsItsJobs() {
        return keepsDeadline && feeds == null;
    }

    /** Returns true if it counts as in flight after its body. A stream does not, nor what is likely a long poll. */
    boolean staysInFlight() {
        return keepsDeadline && (feeds == null || oneResult);
    }

    private synchronized void checkIn(Deadline deadline, long nanos) {
        if (isOpen()) {
            deadlineTimer = clock.schedule(Nanos.plus(clock.now(), nanos), () -> check(deadline));
        }
    }

    private void check(Deadline deadline) {
        long allowed = deadline.timeout;
        if (root.effects.isAllOrNothing()) {
            root.effects.note("work on other threads"); // That moves the deadline back.
            allowed = Nanos.plus(allowed, node.context.cancellations().times().overrun());
        }
        long left = deadline.remaining();
        long now = clock.now();
        long stalled = times().mapToLong(time -> time.stalledFor(now)).max().orElse(0);
        if (feeds != null) {
            left = Math.max(left, stalled == 0 ? Math.max(allowed, SHORTEST_PAUSE) : allowed - stalled);
        }
        if (left > 0) {
            checkIn(deadline, left);
            return;
        }
        List<Awaited> waits = times().flatMap(time -> time.openWaits().stream()).distinct().toList();
        root.time().noteDeadline(waits, Math.max(0, stalled - root.time().stalledFor(now)));
        cutFor(CancelReason.deadline(node, waits.isEmpty() ? List.of(node.path())
                : waits.stream().map(wait -> node.path() + ", waiting for " + wait.describe()).toList(), false));
    }

    /** Returns where the waits of its work are timed. Those of a job with a result are in the root's. */
    private Stream<TreeTime> times() {
        return Stream.concat(Stream.of(root.time()), root.jobs().stream()
                .filter(job -> job.kind == Job.Kind.NO_RESULT && !job.root.time().openWaits().isEmpty())
                .filter(this::worksForIt).map(job -> job.root.time()));
    }

    private boolean worksForIt(Job job) {
        return feeds instanceof Predicate<Object> judge ? job.feedsOnlyItsOwner(judge) : job.kind != Job.Kind.NO_RESULT;
    }

    @Override
    public void noteOutput() {
        if (Node.current() instanceof Node current && current.root().job instanceof Job job) {
            job.noteOutputOf(root);
        }
    }

    @Override
    public void abandon() {
        CancelReason gone = CancelReason.of(CancelCause.REQUESTED, node);
        if (root.effects.isAllOrNothing()) {
            cutAfterTheOverrun();
        } else if (!cutFor(gone)) {
            stopWork(Objects.requireNonNullElse(reason, gone)); // A failed write may have ended it first.
        }
    }

    private synchronized void cutAfterTheOverrun() {
        if (isOpen() && overrunTimer == null) {
            overrunTimer = clock.schedule(Nanos.plus(clock.now(), node.context.cancellations().times().overrun()),
                    () -> cutFor(CancelReason.of(CancelCause.REQUESTED, node)));
        }
    }

    private boolean cutFor(CancelReason why) {
        Runnable ending;
        synchronized (this) {
            if (!isOpen()) {
                return false;
            }
            ending = requireNonNull(onCut);
            reason = root.effects.isAllOrNothing() ? why.force() : why;
        }
        node.context.background().run("Ending " + node.path(), ending::run);
        why.record(1);
        return true;
    }

    private boolean isOpen() {
        return reason == null && !resumed && outcome == null;
    }

    @Override
    public @Nullable RuntimeException cut() {
        if (!(reason instanceof CancelReason why)) {
            return null;
        }
        return why.isTimeoutOf(node) ? why.asTimeout() : new TaskAbortedException(why.explain(node), why.cause());
    }

    @Override
    public void stopWork() {
        if (reason instanceof CancelReason why) {
            stopWork(why);
        }
    }

    private void stopWork(CancelReason why) {
        why.stopJobs(Job.Kind.CALL);
        stoppedBy = why;
        root.jobs().cancelThoseDue();
        if (node.token instanceof Token calls) {
            calls.fire();
        }
    }

    @Nullable CancelReason reasonToStop(Job job) {
        return stoppedBy instanceof CancelReason why && job.kind != Job.Kind.SHARED_CALL
                && (job.kind != Job.Kind.CALL || why.stopsJobs(Job.Kind.CALL)) && worksForIt(job) ? why : null;
    }

    /** Another root goes on with it, and will {@link #end(RootEnd.Outcome) end} it. */
    synchronized void resume() {
        resumed = true;
    }

    @Override
    public void end() {
        boolean neverRan;
        synchronized (this) {
            neverRan = resumed; // Or the root that resumed it would have ended it.
        }
        end(neverRan ? RootEnd.Outcome.FAILED : RootEnd.Outcome.SUCCEEDED);
    }

    void end(RootEnd.Outcome how) {
        boolean last;
        synchronized (this) {
            if (outcome != null) {
                return;
            }
            outcome = how;
            onCut = null;
            last = bodyEnded;
            Stream.of(deadlineTimer, overrunTimer).filter(Objects::nonNull).forEach(Timers.Timer::cancel);
        }
        stopWork();
        if (last) {
            report(how);
        }
    }

    void noteBodyEnded() {
        RootEnd.Outcome how;
        synchronized (this) {
            bodyEnded = true;
            how = outcome;
        }
        if (how != null) {
            report(how);
        }
    }

    private void report(RootEnd.Outcome how) {
        if (reason instanceof CancelReason why) {
            root.noteBodyEnded(node, why);
            root.report(RootOutcomes.of(node, why, null), RootOutcomes.halfDone(node, why));
        } else {
            root.report(how, null);
        }
    }
}
