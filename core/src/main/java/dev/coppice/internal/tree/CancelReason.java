package dev.coppice.internal.tree;

import dev.coppice.CancelCause;
import dev.coppice.DeadlineExceededException;
import dev.coppice.TaskCancelledException;
import dev.coppice.internal.report.Jfr;
import dev.coppice.internal.util.Causes;
import dev.coppice.internal.util.Log;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.TaskDump;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Why a node failed or was cancelled. The whole subtree that it reached shares one. */
public final class CancelReason {

    private static final long RETRIES_END = TimeUnit.SECONDS.toNanos(30);

    private static final int MAX_REPORTS = 100;

    private final CancelCause cause;
    private final Node origin;
    private final long at = System.nanoTime();
    private final @Nullable Throwable failure;
    private final List<String> unfinished;
    /** Whether it cuts an all-or-nothing root, and so holds only while that has no effect. */
    private final boolean conditional;
    /** The exceptions that a conditional reason has been thrown as. */
    private final @Nullable Set<Throwable> reports;
    /** From when, on the runtime's clock, nothing holds it off and its interrupts go anywhere. */
    private volatile long forcedAt;
    private volatile boolean stoppedWork;
    private volatile @Nullable Long callsStoppedAt;
    private volatile boolean stopsResults;
    /** Guarded by this. */
    private @Nullable String timeoutMessage;

    private CancelReason(
            CancelCause cause, Node origin, @Nullable Throwable failure, List<String> unfinished, boolean conditional) {
        this.cause = cause;
        this.origin = origin;
        this.failure = failure;
        this.unfinished = unfinished;
        this.conditional = conditional;
        this.reports = conditional ? ConcurrentHashMap.newKeySet() : null;
        this.forcedAt = Nanos.plus(origin.context.timers().now(), origin.context.cancellations().times().overrun());
    }

    public static CancelReason of(CancelCause cause, Node origin) {
        return new CancelReason(cause, origin, null, List.of(), false);
    }

    public static CancelReason failed(Node origin, Throwable failure) {
        return new CancelReason(CancelCause.SIBLING_FAILED, origin, failure, List.of(), false);
    }

    static CancelReason deadline(Node origin, List<String> unfinished, boolean conditional) {
        return new CancelReason(CancelCause.DEADLINE, origin, null, unfinished, conditional);
    }

    /** Returns the reason of an all-or-nothing root whose client has gone. */
    static CancelReason abandoned(Node origin) {
        return new CancelReason(CancelCause.REQUESTED, origin, null, List.of(), true);
    }

    public CancelCause cause() {
        return cause;
    }

    /** Returns the node where it happened. */
    public Node origin() {
        return origin;
    }

    /** Returns when it happened, by {@link System#nanoTime}. */
    public long at() {
        return at;
    }

    /** Returns, for a deadline, what was still going on beneath the origin. */
    List<String> unfinished() {
        return unfinished;
    }

    boolean isConditional() {
        return conditional;
    }

    /** Returns true if its root has had an effect after all, and so runs on until the overrun has passed. */
    boolean isSuspended() {
        return conditional && origin.effects().any() && !isForced();
    }

    /** Returns what tells {@code node} of this. */
    TaskCancelledException exceptionFor(Node node) {
        TaskCancelledException thrown = new TaskCancelledException(explain(node), cause);
        if (reports != null && reports.size() < MAX_REPORTS) {
            reports.add(thrown);
        }
        return thrown;
    }

    /** Returns what the node whose timeout this is throws. */
    public DeadlineExceededException asTimeout() {
        DeadlineExceededException thrown = new DeadlineExceededException(timeoutMessage(), unfinished);
        if (origin.rootScope() == null) {
            ScopeRoot.noteRefusalOrTimeout(origin, thrown);
        }
        return thrown;
    }

    /** Each exception for one timeout says the same, though its tree's times go on. */
    private synchronized String timeoutMessage() {
        if (timeoutMessage == null) {
            timeoutMessage = origin.path() + " ran past " + describeTimeout() + "." + describeMainWait()
                    + (unfinished.isEmpty() ? "" : " Unfinished: " + String.join("; ", unfinished) + ".");
        }
        return timeoutMessage;
    }

    /** A root's deadline has had its wait for a thread taken off, which its setting has not. */
    private String describeTimeout() {
        if (origin.rootScope() instanceof ScopeRoot root && root.allowed() != Nanos.FOREVER) {
            return (root.hasClientsDeadline() ? "its client's" : "its") + " timeout of " + Nanos.format(root.allowed());
        }
        return "its timeout" + (origin.ownDeadline() instanceof Deadline own ? " of " + Nanos.format(own.timeout) : "");
    }

    private String describeMainWait() {
        return origin.isRoot() && origin.root().time()
                .mainWaitBeforeTheDeadline(origin.age(), origin.context.timers().now()) instanceof TaskDump.Wait most
                ? " It spent " + Nanos.format(Nanos.of(most.time())) + " waiting for " + most.waitingFor() + "." : "";
    }

    /** Tells JFR that it has reached that many tasks and scopes. A failure alone cancels nothing. */
    void record(int nodes) {
        if (Jfr.isOn() && (failure == null || nodes > 1)) {
            Jfr.cancellation(origin, cause, nodes);
        }
    }

    /** Returns true if {@code thrown} reports this conditional reason, as opposed to a failure that came afterwards. */
    boolean isReportedBy(Throwable thrown) {
        Set<Throwable> own = Objects.requireNonNullElse(reports, Set.of());
        return Causes.of(thrown).stream()
                .anyMatch(each -> each instanceof InterruptedException || own.contains(each)
                        || Stream.of(each.getSuppressed()).anyMatch(own::contains));
    }

    /** Some code has been told of it, or a call has been stopped for it. */
    void noteStoppedWork() {
        stoppedWork = true;
    }

    boolean hasStoppedWork() {
        return stoppedWork;
    }

    /** The code of a node that has it is being told. */
    void noteNoticed() {
        noteStoppedWork();
        if (conditional) {
            origin.effects().noteNoticed();
        }
    }

    /** A thread that has it was waiting for jobs of that kind. Those that were started beneath it are to stop too. */
    void stopJobs(Job.Kind kind) {
        if (kind == Job.Kind.RESULT) {
            stopsResults = true;
        } else {
            callsStoppedAt = System.nanoTime();
        }
    }

    /** A client's retry must not start. A poller that a request once started must not be refused for ever. */
    boolean stopsJobs(Job.Kind kind) {
        return kind == Job.Kind.RESULT ? stopsResults
                : kind == Job.Kind.CALL && callsStoppedAt instanceof Long at && System.nanoTime() - at < RETRIES_END;
    }

    public CancelReason force() {
        forcedAt = 0;
        return this;
    }

    boolean isForced() {
        return origin.context.timers().now() >= forcedAt || origin.context.cancellations().chaser().forcesAll();
    }

    /** Whether {@code node} ran into its own timeout, as opposed to an ancestor's. */
    public boolean isTimeoutOf(Node node) {
        return cause == CancelCause.DEADLINE && origin == node;
    }

    /** What failed {@code node} itself; null if the reason has another cause, or came from above. */
    public @Nullable Throwable failureOf(Node node) {
        return origin == node ? failure : null;
    }

    /** Says in a sentence why {@code node} was cancelled. */
    public String explain(Node node) {
        return node.path() + " was cancelled because " + describe() + ".";
    }

    private String describe() {
        String name = Log.printable(origin.name());
        return switch (cause) {
            case REQUESTED -> "cancellation of '" + name + "' was requested";
            case DEADLINE -> "the deadline of '" + name + "' passed";
            case SIBLING_FAILED -> "something in '" + name + "' failed";
            case INTERRUPTED -> "the thread of '" + name + "' was interrupted";
            case SHUTDOWN -> "the runtime is shutting down";
        };
    }
}
