package dev.coppice.test;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.Sleep;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.TreeObserver;
import dev.coppice.internal.util.CancelPoint;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one cancellation of a run.
 *
 * <ol>
 *   <li>Only one wait has the point's place and occurrence. So only its thread gets past {@link #consider}'s first
 *       test, and writes here.
 *   <li>That thread first lets the other tasks of its tree get as far as they can. So what has been done by then does
 *       not depend on how they were scheduled.
 *   <li>{@link #root} is set before the cancellation, so a task that is told of it finds it set.
 * </ol>
 */
final class Cut {

    /** Where a deadline can cut an all-or-nothing request: at gates and in covered calls. */
    private static final Set<CancelPoint.Kind> COVERED = EnumSet.of(CancelPoint.Kind.LIMIT, CancelPoint.Kind.JOIN,
            CancelPoint.Kind.CONNECTION, CancelPoint.Kind.SQL, CancelPoint.Kind.HTTP);
    private static final Duration LEAST_PATIENCE = Duration.ofMillis(250);

    final Recording plan;
    final Point point;
    private volatile @Nullable Reached reached;
    private volatile @Nullable Node root;

    Cut(Recording plan, Point point) {
        this.plan = plan;
        this.point = point;
    }

    /** Cancels if this is the point, or the first chance since. Returns true if the caller has to stop. */
    boolean consider(WaitLog log, ObservedWait wait, Point.Phase phase, int occurrence) {
        ObservedTask task = wait.task;
        boolean here = phase == point.phase() && occurrence == point.occurrence() && wait.place.equals(point.place());
        if (!here && !task.overdue) {
            return false;
        }
        Node top = requireNonNull(task.root);
        List<StackTraceElement> stack = log.stack().application();
        task.toldFrom = stack;
        if (here) {
            reached = new Reached(top, wait.subject, stack);
        }
        task.overdue = true;
        if (top.effects().isAllOrNothing()
                && (top.effects().any() || phase != Point.Phase.DURING || !COVERED.contains(wait.place.kind()))) {
            return false;
        }
        ThreadState thread = ThreadState.current();
        Activity outer = thread.announce(new Waiting(wait.place.kind().name().toLowerCase(Locale.ROOT)));
        boolean cleaningUp;
        try {
            awaitOthers(log, top, wait, phase);
            cleaningUp = wait.node.isCancelled(); // A timeout does nothing to a task that the code has cancelled.
            root = top;
            task.overdue = !TreeObserver.timeOut(top);
        } finally {
            thread.announce(outer);
        }
        if (task.overdue) {
            root = null;
            return false;
        }
        return !cleaningUp && Node.current() instanceof Node node && node.mustStop();
    }

    /** A task in a call may be waiting for this one, as for a row's lock, which cannot be seen. So there is a limit. */
    private void awaitOthers(WaitLog log, Node top, ObservedWait wait, Point.Phase phase) {
        // Thread.sleep is no point, so a join is the only chance to interrupt a task there.
        boolean intoSleeps = wait.place.kind() == CancelPoint.Kind.JOIN && phase == Point.Phase.DURING;
        Quiescence.await(top.context(), () -> List.of(top),
                other -> wait.node.isCancelled() || isAsFarAsItGets(log, other, intoSleeps),
                LEAST_PATIENCE.plusNanos(2 * plan.nanos()));
    }

    private boolean isAsFarAsItGets(WaitLog log, Node node, boolean intoSleeps) {
        ObservedTask task = log.tasks.of(node);
        if (task != null && task.node != task.root && !task.worker && plan.cancelledTasks().contains(task.name())) {
            return true;
        }
        if (!(node.thread() instanceof ThreadState state)) {
            return Quiescence.isAtRest(node);
        }
        Thread thread = state.javaThread();
        if (thread == Thread.currentThread() || thread.getState() == Thread.State.BLOCKED) {
            return true;
        }
        boolean inACall = Quiescence.isInACall(node) || (task != null && task.lastWait instanceof ObservedWait last
                && last.place.kind() == CancelPoint.Kind.REDIS && !last.hasSucceeded());
        return !(node.activity() instanceof Sleep) && !inACall && Quiescence.isAtRest(node)
                && (intoSleeps || node.activity() != null || !sleeps(thread));
    }

    private static boolean sleeps(Thread thread) {
        return Stream.of(thread.getStackTrace()).anyMatch(
                frame -> frame.getClassName().equals(Thread.class.getName()) && frame.getMethodName().equals("sleep"));
    }

    /** Returns what it has cancelled, if anything. A request that has had an effect is spared. */
    @Nullable Node root() {
        return root;
    }

    @Nullable Reached reached() {
        return reached;
    }

    /** The run has come to its point, in the tree of {@code top}. */
    record Reached(Node top, @Nullable String subject, List<StackTraceElement> stack) {}

    private record Waiting(String kind) implements Activity {

        @Override
        public boolean mayHideEffects() {
            return false;
        }
    }
}
