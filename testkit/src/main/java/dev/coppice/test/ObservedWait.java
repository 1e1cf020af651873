package dev.coppice.test;

import dev.coppice.internal.tree.Node;
import dev.coppice.internal.util.CancelPoint;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One wait of an {@link ObservedTask}. Only its own thread takes it through its phases. */
final class ObservedWait extends CancelPoint {

    final ObservedTask task;
    final Node node;
    final Place place;
    final @Nullable String subject;
    /** Taken only in a recording, and after the cut. */
    final CallSites.@Nullable Stack stack;
    private final WaitLog log;
    private final Thread thread = Thread.currentThread();
    /** Such a join cannot be cancelled. Asking the task whether it is done would depend on timing. */
    private final boolean joinsAnEndedTask;
    /** The occurrence of each phase. They are counted apart, since workers do not fail in the same order each time. */
    private final Map<Point.Phase, Integer> reached = new ConcurrentHashMap<>(4);
    private volatile boolean servedHere;
    private volatile boolean endedAfterTheCut;

    ObservedWait(WaitLog log, ObservedTask task, Node node, Place place, @Nullable String subject,
            CallSites.@Nullable Stack stack) {
        this.log = log;
        this.task = task;
        this.node = node;
        this.place = place;
        this.joinsAnEndedTask = place.kind() == Kind.JOIN && subject != null
                && task.lastWait instanceof ObservedWait last && last.picksAnEndedTask();
        this.subject = subject;
        this.stack = stack;
    }

    /** Returns true if the caller has been cancelled here, and has to stop. */
    boolean reach(Point.Phase phase) {
        if (Thread.currentThread() != thread || reached.containsKey(phase)) {
            return false;
        }
        int occurrence = log.count(Map.entry(place, phase));
        reached.put(phase, occurrence);
        endedAfterTheCut = log.cutRoot() != null;
        return log.cut instanceof Cut cut && cut.consider(log, this, phase, occurrence);
    }

    @Override
    public boolean during() {
        return !joinsAnEndedTask && reach(Point.Phase.DURING);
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

    /** Returns true for a select, or the {@code next} of a task set. */
    private boolean picksAnEndedTask() {
        return place.kind() == Kind.SELECT || (place.kind() == Kind.JOIN && subject == null);
    }

    /** Returns true if the next run can be expected to come here too. A worker is usually stopped when it is idle. */
    boolean isRepeatable() {
        return !servedHere && (!ObservedTasks.isCutShort(node)
                || (task.worker && (hasSucceeded() || place.kind() == Kind.CHECKPOINT)));
    }

    boolean isShared() {
        return task.shared || (stack != null && stack.shared());
    }

    /** A send to a broker reports only its start. */
    boolean hasSucceeded() {
        return reached.containsKey(Point.Phase.AFTER) || place.kind() == Kind.BROKER;
    }

    boolean endedAfterTheCut() {
        return endedAfterTheCut;
    }

    Stream<Point> points() {
        return reached.entrySet().stream().map(phase -> new Point(place, phase.getValue(), phase.getKey(), isShared()));
    }
}
