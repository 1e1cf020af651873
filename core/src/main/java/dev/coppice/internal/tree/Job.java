package dev.coppice.internal.tree;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.Tasks;
import dev.coppice.internal.util.Nanos;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Work that a tree has handed to another thread. It is a root of its own, so that it can outlive that tree. While the
 * tree waits for it, it has the tree's deadline, its waits count as the tree's, and it is cancelled with the tree.
 */
public final class Job {

    final Jobs owner;
    final Kind kind;
    final Root root;
    /** What was submitted, if it has no result. */
    final @Nullable Object task;
    private final Node startedIn;
    /** The node of the owner's tree that it descends from, through any other jobs. */
    private final Node anchor;

    /** Whose output it has produced: its owner's, or also another root's. */
    private volatile boolean feedsItsOwner;
    private volatile boolean feedsOthers;

    private Job(Root root, Kind kind, @Nullable Object task, Node startedIn) {
        // A stage of a future is submitted by the job before it, which ends at once.
        Job earlier = startedIn.root().job instanceof Job job && job.kind != Kind.NO_RESULT && !job.owner.hasEnded()
                ? job : null;
        this.root = root;
        this.kind = kind;
        this.task = task;
        this.startedIn = startedIn;
        this.owner = earlier == null ? startedIn.root().jobs() : earlier.owner;
        this.anchor = earlier == null ? startedIn : earlier.anchor;
    }

    /**
     * Makes {@code root} a job that the calling thread submits from {@code spawner}. Cleanup, and work that must
     * finish, start roots that nothing follows.
     */
    public static void submit(Root root, Node spawner, boolean hasResult, Object task) {
        if (spawner.nearestShield() != null
                || (spawner.cancelReason() instanceof CancelReason reason && reason.hasStoppedWork())) {
            return;
        }
        if (hasResult && !SharedWork.includes(spawner)) {
            follow(root, Kind.RESULT, spawner);
        } else if (!hasResult && (spawner.root().isRequest() || spawner.root().job != null)) {
            root.job = new Job(root, Kind.NO_RESULT, task, spawner);
        }
    }

    private static void follow(Root root, Kind kind, Node spawner) {
        Job job = new Job(root, kind, null, spawner);
        root.job = job;
        root.priority = spawner.root().priority;
        root.tenant = spawner.root().tenant;
        root.time().alsoCountIn(job.owner.root.time());
    }

    /** Runs {@code body} on this thread, for {@code caller}, which is another thread's. */
    static <T extends @Nullable Object, X extends Throwable> T callFor(Node caller, boolean shared, Body<T, X> body)
            throws X {
        Root root = Root.ofWork(null, caller.root().name(), caller);
        follow(root, shared || caller.nearestShield() != null ? Kind.SHARED_CALL : Kind.CALL, caller);
        try {
            return ScopeNode.forRoot(caller.context, root).<T, X>execute(Nanos.FOREVER, _ -> {
                begin();
                Tasks.checkpoint();
                return body.call();
            });
        } finally {
            root.forgetStarter();
        }
    }

    /**
     * Call it on a job's thread, just before the submitted code. It is not cancelled earlier, because a future that
     * only that code can complete would never be done.
     */
    public static void begin() {
        if (Node.current() instanceof Node node && node.root().job instanceof Job job) {
            job.owner.add(job);
        }
    }

    /** Returns the time that {@code node} has, given that a job's tree may yet wait for it. */
    public static long remaining(Node node) {
        return node.root().job instanceof Job job && job.kind != Kind.NO_RESULT && node.nearestShield() == null
                ? Math.min(node.remaining(), job.owner.remaining()) : node.remaining();
    }

    /** Returns the jobs of the root that is waiting for the job which {@code node} is in, if one is. */
    static @Nullable Jobs awaiting(Node node) {
        return node.root().job instanceof Job job && job.isAwaited() ? job.owner : null;
    }

    private boolean isAwaited() {
        return kind != Kind.NO_RESULT && !owner.hasEnded()
                && (kind != Kind.RESULT || owner.root.async() != null || owner.hasThreadInAFuture(anchor));
    }

    void noteOutputOf(Root fed) {
        if (fed == owner.root) {
            feedsItsOwner = true;
        } else {
            feedsOthers = true;
        }
    }

    /**
     * Returns true if it works for its owner's output alone. To have produced some proves little, since a broadcaster
     * does too. But nothing else shows what a stage of a future was given.
     */
    boolean feedsOnlyItsOwner(Predicate<Object> feeds) {
        return !feedsOthers && (task == null
                || (task instanceof CompletableFuture.AsynchronousCompletionTask ? feedsItsOwner : feeds.test(task)));
    }

    /** Cancels it, if a node that it descends from was cancelled while it waited, or its async owner was cut. */
    void cancelIfDue() {
        CancelReason ofItsOwner = owner.root.async() instanceof AsyncPhase phase ? phase.reasonToStop(this) : null;
        Stream<CancelReason> fromAbove = Stream.of(startedIn, anchor)
                .flatMap(from -> Stream.iterate(from, Objects::nonNull, Node::parent))
                .flatMap(node -> Stream.ofNullable(node.cancelReason())).filter(reason -> reason.stopsJobs(kind));
        Stream.concat(Stream.ofNullable(ofItsOwner), fromAbove).findFirst()
                .ifPresent(requireNonNull(root.node)::cancel);
    }

    enum Kind {
        /** From {@code execute}, {@code runAsync} or a {@code void} method. Nothing waits for it, but a stream. */
        NO_RESULT,
        /** It is taken for awaited while its tree waits in any future, or has returned one. */
        RESULT,
        /** A part of a call. It is taken for awaited while its tree waits outside Coppice, or has returned. */
        CALL,
        /** The same, for a call whose result others may share. It is never cancelled with its tree. */
        SHARED_CALL
    }
}
