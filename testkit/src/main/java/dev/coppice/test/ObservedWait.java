package dev.coppice.test;

import dev.coppice.internal.tree.Node;
import dev.coppice.internal.util.CancelPoint;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One wait of an {@link ObservedTask}. Only its own thread takes it through its phases. */
final class ObservedWait extends CancelPoint {

    final ObservedTask task;
    final Node node;
    final Place place;
    final int occurrence;
    final @Nullable String subject;
    /** Taken only in a recording, and after the cut. */
    final CallSites.@Nullable Stack stack;
    private final WaitLog log;
    private final Thread thread = Thread.currentThread();
    private final Set<Point.Phase> reached = ConcurrentHashMap.newKeySet();
    private volatile boolean servedHere;
    private volatile boolean endedAfterTheCut;

    ObservedWait(WaitLog log, ObservedTask task, Node node, Place place, @Nullable String subject,
            CallSites.@Nullable Stack stack) {
        this.log = log;
        this.task = task;
        this.node = node;
        this.place = place;
        this.occurrence = log.count(place);
        this.subject = subject;
        this.stack = stack;
    }

    /** Returns true if the caller has been cancelled here, and has to stop. */
    boolean reach(Point.Phase phase) {
        if (Thread.currentThread() != thread || !reached.add(phase)) {
            return false;
        }
        endedAfterTheCut = log.cutRoot() != null;
        return log.cut instanceof Cut cut && cut.consider(log, this, phase);
    }

    @Override
    public boolean during() {
        return reach(Point.Phase.DURING);
    }

    @Override
    public void after() {
        reach(Point.Phase.AFTER);
    }

    @Override
    public void acquired(AutoCloseable resource, BooleanSupplier isReleased) {
        log.add(new WaitLog.Loan(place, resource, isReleased));
    }

    /** A request has arrived. If this call is sending it, the request's points take the place of its own. */
    void noteServedHere() {
        if ((place.kind() == Kind.HTTP || place.kind() == Kind.GRPC) && !hasSucceeded()) {
            servedHere = true;
        }
    }

    /** Returns true if the next run can be expected to come here too. */
    boolean isRepeatable() {
        return !servedHere && !ObservedTasks.isCutShort(node);
    }

    boolean isShared() {
        return task.shared || (stack != null && stack.shared());
    }

    /** A send to a broker reports only its start. */
    boolean hasSucceeded() {
        return reached.contains(Point.Phase.AFTER) || place.kind() == Kind.BROKER;
    }

    boolean endedAfterTheCut() {
        return endedAfterTheCut;
    }

    Stream<Point> points() {
        return reached.stream().sorted().map(phase -> new Point(place, occurrence, phase, isShared()));
    }
}
