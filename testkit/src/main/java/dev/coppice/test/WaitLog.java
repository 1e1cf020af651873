package dev.coppice.test;

import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.TreeObserver;
import dev.coppice.internal.util.CancelPoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** All that is observed of one run. Any thread adds to it. */
final class WaitLog implements CancelPoint.Observer {

    private static final String NO_FILTER = "This MockMvc has none of the application's filters, so its request is "
            + "cancelled anywhere, and not as its deadline would cancel it. Use @AutoConfigureMockMvc.";

    final ObservedTasks tasks;
    final CallSites sites;
    /** Null in a recording. */
    final @Nullable Cut cut;
    private final Queue<ObservedWait> waits = new ConcurrentLinkedQueue<>();
    private final Map<Object, Integer> counts = new ConcurrentHashMap<>();
    private final BlockingQueue<Loan> loans = new LinkedBlockingQueue<>();
    private final BlockingQueue<Leftover> leftovers = new LinkedBlockingQueue<>();
    private final Set<String> warnings = new ConcurrentSkipListSet<>();
    private volatile boolean followsLoans;

    WaitLog(CallSites sites, @Nullable Cut cut) {
        this.sites = sites;
        this.cut = cut;
        this.tasks = new ObservedTasks(this, sites);
    }

    /** A transaction around the attempt keeps connections, so those are then not {@code loans} to follow. */
    void start(boolean withLoans) {
        followsLoans = withLoans;
        TreeObserver.install(tasks);
        CancelPoint.observeWith(this);
    }

    void stop() {
        CancelPoint.observeWith(null);
        TreeObserver.install(null);
    }

    @Override
    public CancelPoint before(CancelPoint.Kind kind, @Nullable String subject) {
        Node node = Node.current();
        if (node == null || !(tasks.of(node) instanceof ObservedTask task) || task.isInALeaf()) {
            return CancelPoint.NONE;
        }
        CancelPoint point = begin(task, node, kind, subject);
        if (point instanceof ObservedWait wait) {
            wait.reach(Point.Phase.BEFORE);
        }
        return point;
    }

    /** Logs a wait of the calling thread, which is in {@code node}, if that is a point. */
    CancelPoint begin(ObservedTask task, Node node, CancelPoint.Kind kind, @Nullable String subject) {
        if (task.root == null || !(sites.find(kind) instanceof StackTraceElement site)) {
            return CancelPoint.NONE;
        }
        if ((kind == CancelPoint.Kind.RECEIVE || kind == CancelPoint.Kind.SELECT) && task.node != task.root) {
            task.joinWorkers();
        }
        Place place = new Place(task.name(), kind, site);
        CallSites.Stack stack = cut == null || cutRoot() != null ? stack() : null;
        if (cut != null) {
            task.checkAt(node, place, stack, cut.plan);
        }
        ObservedWait wait = new ObservedWait(this, task, node, place, subject, stack);
        waits.add(wait);
        task.lastWait = wait;
        return wait;
    }

    /** Returns the stack of the caller's task. A request's ends above MockMvc, if Coppice's filter has seen it. */
    CallSites.Stack stack() {
        CallSites.Stack stack = sites.stack();
        if (stack.inMockMvc()) {
            warn(NO_FILTER);
        }
        return stack;
    }

    @Override
    public void noteHandled() {
        if (tasks.of(Node.current()) instanceof ObservedTask task) {
            task.handled = true;
        }
    }

    /** Returns how often it has been given {@code key}, this time included. */
    int count(Object key) {
        return counts.merge(key, 1, Integer::sum);
    }

    /** Returns the scope or the request that this run has cancelled, if it has. */
    @Nullable Node cutRoot() {
        return cut == null ? null : cut.root();
    }

    List<ObservedWait> waits() {
        return List.copyOf(waits);
    }

    void add(Loan loan) {
        if (followsLoans) {
            loans.add(loan);
        }
    }

    List<Loan> takeLoans() {
        return drain(loans);
    }

    void add(Leftover leftover) {
        leftovers.add(leftover);
    }

    List<Leftover> takeLeftovers() {
        return drain(leftovers);
    }

    private static <T> List<T> drain(BlockingQueue<T> queue) {
        List<T> taken = new ArrayList<>();
        queue.drainTo(taken);
        return taken;
    }

    void warn(String warning) {
        warnings.add(warning);
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** A connection that was borrowed at {@code place}. */
    record Loan(Place place, AutoCloseable resource, BooleanSupplier isReleased) {}
}
