package dev.coppice.test;

import dev.coppice.Action;
import dev.coppice.Body;
import dev.coppice.internal.task.TaskNode;
import dev.coppice.internal.tree.CancelReason;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.TreeObserver;
import dev.coppice.internal.util.Bodies;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.spi.Leaf;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the tasks, jobs and requests that one run's attempts start, and no others. */
final class ObservedTasks extends TreeObserver {

    private final WaitLog log;
    private final CallSites sites;
    private final Map<Node, ObservedTask> all = new ConcurrentHashMap<>();
    /** The attempt that is running, which takes a request that arrives meanwhile for one that it has sent. */
    private volatile @Nullable Running sender;

    ObservedTasks(WaitLog log, CallSites sites) {
        this.log = log;
        this.sites = sites;
    }

    /** Returns the task that {@code node} is, or is a scope of. */
    @Nullable ObservedTask of(@Nullable Node node) {
        for (Node each = node; each != null; each = each instanceof ScopeNode ? each.parent() : null) {
            if (all.get(each) instanceof ObservedTask task) {
                return task;
            }
        }
        return null;
    }

    <X extends Throwable> void runAttempt(Node scope, boolean ownRuntimeOnly, Action<X> body) throws X {
        ObservedTask task = add(scope, scope, "", false);
        sender = new Running(task, ownRuntimeOnly);
        try {
            task.<@Nullable Void, X>run(Bodies.of(body));
        } finally {
            sender = null;
        }
    }

    private ObservedTask add(Node node, @Nullable Node root, String spawner, boolean shared) {
        StackTraceElement site = Objects.requireNonNullElse(sites.find(CancelPoint.Kind.SPAWN), CallSites.UNKNOWN);
        ObservedTask task = new ObservedTask(log, node, root, spawner, site, shared);
        all.put(node, task);
        return task;
    }

    @Override
    public <T extends @Nullable Object> Callable<T> spawning(Node node, Callable<T> body) {
        if (!(of(Node.current()) instanceof ObservedTask spawner)) {
            return body;
        }
        boolean shared = spawner.lastWait instanceof ObservedWait spawn && spawn.isShared();
        ObservedTask task = add(node, node.parent() == null ? null : spawner.root, spawner.name() + " > ", shared);
        task.name(); // Here, since siblings start in any order.
        return () -> task.<T, Exception>run(body::call);
    }

    @Override
    public <T extends @Nullable Object, X extends Throwable> T runRoot(Node root, Body<T, X> body) throws X {
        if (!(root.root().isRequest() && sender instanceof Running from && from.mayHaveSent(root, of(root.parent())))) {
            return body.call();
        }
        if (from.attempt.lastWait instanceof ObservedWait call) {
            call.noteServedHere();
        }
        return add(root, root, "", false).<T, X>run(body);
    }

    /** The integrations report their calls themselves, since one call can be many leaves. */
    @Override
    public <T extends @Nullable Object, X extends Throwable> T runLeaf(Leaf leaf, Body<T, X> body) throws X {
        Node node = Node.current();
        if (node == null || sites.isAnIntegration(leaf) || !(of(node) instanceof ObservedTask task)) {
            return body.call();
        }
        CancelPoint point = log.begin(task, node, CancelPoint.Kind.LEAF, leaf.kind());
        point.during();
        T result = body.call();
        point.after();
        return result;
    }

    List<Node> requests() {
        return all.keySet().stream().filter(node -> node.parent() == null && node.root().isRequest()).toList();
    }

    /** Returns the jobs and the abandoned tasks that have not ended. No scope waits for those. */
    List<ObservedTask> stillRunning() {
        return all.values().stream().filter(each -> each.node instanceof TaskNode<?> task
                && (task.isAbandoned() || (task.parent() == null && !task.isDone() && isListed(task))))
                .sorted(Comparator.comparing(ObservedTask::name)).toList();
    }

    /** Returns true if its runtime counts it as live. A job that was refused never was. */
    static boolean isListed(Node root) {
        return root.context().roots().list().contains(root);
    }

    Set<String> cancelledByTheCode() {
        return all.values().stream().filter(task -> task.node instanceof TaskNode && isCutShort(task.node))
                .map(ObservedTask::name).collect(Collectors.toSet());
    }

    /** Returns true if it, or a node above it, was cancelled. How far it had got by then is a matter of timing. */
    static boolean isCutShort(Node node) {
        return Stream.iterate(node, Objects::nonNull, Node::parent)
                .anyMatch(each -> each.cancelReason() instanceof CancelReason reason && reason.failureOf(each) == null);
    }

    private record Running(ObservedTask attempt, boolean ownRuntimeOnly) {

        /** A request by MockMvc runs inside its sender, and a server's has no parent. */
        boolean mayHaveSent(Node request, @Nullable ObservedTask around) {
            return request.parent() != null ? around != null
                    : !ownRuntimeOnly || request.context().roots() == attempt.node.context().roots();
        }
    }
}
