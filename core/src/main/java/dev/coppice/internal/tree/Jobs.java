package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancelCause;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.util.Nanos;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * The running {@link Job}s of one root. An executor sees only a {@code Runnable}, so which of them a thread waits for
 * is inferred from where that thread is parked.
 *
 * <ol>
 *   <li>A canceller says which jobs are to stop, and then reads {@link #running}. A job that begins does the reverse.
 *       So none escapes by having been in a queue.
 *   <li>It takes no lock, because the timer and the interrupt poller call it.
 * </ol>
 */
final class Jobs {

    final Root root;
    private final Set<Job> running = ConcurrentHashMap.newKeySet();

    Jobs(Root root) {
        this.root = root;
    }

    /** Cancels the jobs that the thread of {@code node}, which is cancelled, is waiting for at this moment. */
    static void cancelAwaited(Node node) {
        Jobs started = node.root().startedJobs();
        Jobs inherited = node.root().job instanceof Job job ? job.owner : null;
        if ((started == null && inherited == null) || !(node.thread instanceof ThreadState thread)
                || thread.work() != node || thread.activity() != null
                || !(LockSupport.getBlocker(thread.javaThread()) instanceof Object blocker)
                || !(node.cancelReason() instanceof CancelReason reason) || reason.cause() == CancelCause.SHUTDOWN
                || !node.mustStop()) {
            return;
        }
        reason.stopJobs(Job.Kind.CALL);
        if (blocker instanceof Future<?>) {
            reason.stopJobs(Job.Kind.RESULT);
        }
        Stream.of(started, inherited).filter(Objects::nonNull).forEach(Jobs::cancelThoseDue);
    }

    void cancelThoseDue() {
        running.forEach(Job::cancelIfDue);
    }

    void add(Job job) {
        running.add(job);
        job.cancelIfDue();
    }

    void remove(Job job) {
        running.remove(job);
    }

    Stream<Job> stream() {
        return running.stream();
    }

    boolean hasEnded() {
        return root.hasEnded();
    }

    /** Returns the time until the deadline of the root, if that applies to its jobs. */
    long remaining() {
        return root.bindsItsJobs() ? requireNonNull(root.node).remaining() : Nanos.FOREVER;
    }

    /** Returns true if the root waits with a timeout, after which it may answer and leave its job running. */
    boolean mayStopWaiting() {
        return root.async() == null && requireNonNull(root.node).thread instanceof ThreadState thread
                && thread.javaThread().getState() == Thread.State.TIMED_WAITING;
    }

    /** Returns true if the thread of {@code node}, or that of the root, waits in a future of the JDK's. */
    boolean hasThreadInAFuture(Node node) {
        return waitsInAFuture(node) || waitsInAFuture(requireNonNull(root.node));
    }

    private boolean waitsInAFuture(Node node) {
        return node.thread instanceof ThreadState thread && Node.on(thread) instanceof Node now && now.root() == root
                && LockSupport.getBlocker(thread.javaThread()) instanceof Future<?>;
    }
}
