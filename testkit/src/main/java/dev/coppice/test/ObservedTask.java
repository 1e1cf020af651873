package dev.coppice.test;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.Cleanup;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.CancelReason;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Log;
import dev.coppice.spi.Caller;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thread's part of a run: an attempt's body, a request, or a task. Only that thread changes it. */
final class ObservedTask {

    /** From here on, code that comes back to its usual waits after a cancellation is taken to be in an endless loop. */
    private static final int LOOP = 100;

    final Node node;
    /** What a timeout at one of its waits cancels. It is null in a job, which no caller's timeout reaches. */
    final @Nullable Node root;
    final StackTraceElement startedAt;
    /** Whether it was spawned by shared work. */
    final boolean shared;
    private final WaitLog log;
    private final String spawner;
    /** A request gets it at its first wait, when its route is known. */
    private volatile @Nullable String name;
    volatile @Nullable ObservedWait lastWait;
    /** Whether it takes items from a channel. */
    volatile boolean worker;
    /** What its thread was in when it began. */
    private @Nullable Activity outside;
    /** Whether its request's deadline has passed, and could not cut it yet. */
    boolean overdue;
    /** Whether the code has asked for its cancellation, and so may end as it likes. */
    boolean handled;
    /** The line whose wait may have thrown the cancellation. */
    private @Nullable StackTraceElement toldAt;
    /** The application's frames at that wait, unless it began before the cut, in a task that was not cut there. */
    @Nullable List<StackTraceElement> toldFrom;
    private int usualWaitsSince;
    private boolean reported;

    ObservedTask(WaitLog log, Node node, @Nullable Node root, String spawner, StackTraceElement startedAt,
            boolean shared) {
        this.log = log;
        this.node = node;
        this.root = root;
        this.spawner = spawner;
        this.startedAt = startedAt;
        this.shared = shared;
    }

    /** Returns its spawner's name and its own, numbered if a sibling has the same. */
    String name() {
        String known = name;
        if (known == null) {
            String path = spawner + Log.printable(node.name());
            int number = log.count(path);
            known = number == 1 ? path : path + " #" + number;
            name = known;
        }
        return known;
    }

    /** Workers take a channel's items in any order. So from now on it counts as one task with its siblings. */
    void joinWorkers() {
        worker = true;
        name = spawner + Log.printable(node.name()).replaceAll("\\d+", "*");
    }

    boolean isInALeaf() {
        return ThreadState.current().activity() != outside;
    }

    /** {@link CallSites} knows the start of a task by this method's name. */
    <T extends @Nullable Object, X extends Throwable> T run(Body<T, X> body) throws X {
        outside = ThreadState.current().activity();
        T result = body.call();
        if (wasTold(node) && !isExcused() && !hasRetried()) {
            report("returned normally");
        }
        return result;
    }

    /** Looks for a swallowed cancellation at a wait. After the cut, {@code stack} is that of the wait. */
    void checkAt(Node innermost, Place place, CallSites.@Nullable Stack stack, Recording plan) {
        if (requireNonNull(Caller.current()).shield() != null) {
            return;
        }
        boolean asks = place.kind() == CancelPoint.Kind.IS_CANCELLED;
        if (stack == null || !wasTold(innermost)) {
            handled = asks;
            toldAt = place.site();
            toldFrom = stack == null ? null : stack.application();
            return;
        }
        handled |= asks;
        if (plan.stacks().contains(stack.hash()) && !isExcused()) {
            boolean retry = toldFrom == null ? place.site().equals(toldAt) : stack.application().equals(toldFrom);
            if (!retry) { // That ends with the grace period.
                report("went on to " + place.anywhere());
            }
            if (++usualWaitsSince > LOOP && place.kind() != CancelPoint.Kind.SPAWN) {
                report("keeps repeating " + place.anywhere());
                throw new AssertionError("A loop swallows its cancellation, and was stopped after " + LOOP + " waits.");
            }
        }
    }

    private boolean wasTold(Node innermost) {
        return root != null && log.cutRoot() == root && innermost.cancelReason() instanceof CancelReason reason
                && reason.isTimeoutOf(root) && ThreadState.current().askCleanup(Cleanup::isNoticed);
    }

    /** Code may also restore its interrupt flag and return, and a request may answer its timeout. */
    private boolean isExcused() {
        return handled || requireNonNull(root).root().isAnswered()
                || (Thread.currentThread().isInterrupted() && ThreadState.current().askCleanup(Cleanup::explainsFlag));
    }

    /** Returns true if a retry has succeeded during the grace period, so that all of its work is done after all. */
    private boolean hasRetried() {
        return log.waits().stream().anyMatch(wait -> wait.task == this && wait.endedAfterTheCut() && wait.hasSucceeded()
                && wait.place.site().equals(toldAt))
                && requireNonNull(log.cut).plan.missingFrom(log).keySet().stream()
                        .noneMatch(place -> place.task().equals(name()));
    }

    private void report(String then) {
        if (!reported) {
            reported = true;
            log.add(Leftover.swallowed(node, then));
        }
    }
}
