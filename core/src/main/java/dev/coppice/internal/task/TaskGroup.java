package dev.coppice.internal.task;

import dev.coppice.Task;
import dev.coppice.TaskSet;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Wait;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The {@link TaskSet}: a task is in {@link #running} or in {@link #ended}, and counts in {@link #size} until taken. */
final class TaskGroup<T extends @Nullable Object> implements TaskSet<T> {

    private final TaskFactory tasks;
    private final ScopeNode scope;
    private final boolean race;
    private final Set<TaskNode<T>> running = ConcurrentHashMap.newKeySet();
    private final Queue<Task<T>> ended = new ConcurrentLinkedQueue<>();
    private final Set<Wait> takers = ConcurrentHashMap.newKeySet();
    private final AtomicInteger size = new AtomicInteger();
    private volatile boolean closed;

    /** Makes a set. In a race, a loser's failure is of no interest, and is not logged. */
    TaskGroup(TaskFactory tasks, ScopeNode scope, boolean race) {
        this.tasks = tasks;
        this.scope = scope;
        this.race = race;
    }

    @Override
    public Task<T> spawn(String name, Callable<T> body) {
        if (closed) {
            throw new IllegalStateException("Cannot spawn '" + name + "': its TaskSet in " + scope + " is closed.");
        }
        TaskNode<T> task = tasks.task(scope, name).optional().spawn(body);
        if (race) {
            task.observe();
        }
        size.incrementAndGet();
        running.add(task);
        task.done().listen(() -> {
            running.remove(task);
            ended.add(task);
            takers.forEach(Wait::run);
        });
        if (closed) { // Pairs with close(), which may have passed over the set just before.
            task.cancel();
        }
        return task;
    }

    @Override
    public Optional<Task<T>> next() {
        return next(Nanos.FOREVER);
    }

    @Override
    public Optional<Task<T>> next(Duration timeout) {
        return next(Nanos.of(timeout));
    }

    private Optional<Task<T>> next(long timeout) {
        ThreadState thread = ThreadState.current();
        CancelPoint point = thread.beginWait(CancelPoint.Kind.JOIN, null);
        Timers clock = scope.context().timers();
        long due = timeout == Nanos.FOREVER ? timeout : Nanos.plus(clock.now(), timeout);
        Task<T> task;
        while ((task = ended.poll()) == null && size() > 0) {
            Wait wait = new Taker(thread);
            takers.add(wait);
            Wait.End end = wait.await(due == Nanos.FOREVER ? due : Math.max(0, due - clock.now()), clock);
            takers.remove(wait);
            if (end == Wait.End.CANCELLED) {
                throw thread.cancellation();
            }
            if (end == Wait.End.TIMED_OUT) {
                break;
            }
        }
        if (task != null && size.decrementAndGet() == 0) {
            takers.forEach(Wait::run);
        }
        point.after();
        return Optional.ofNullable(task);
    }

    @Override
    public int size() {
        return size.get();
    }

    @Override
    public void close() {
        closed = true;
        running.forEach(TaskNode::cancel);
    }

    private final class Taker extends Wait {
        Taker(ThreadState thread) {
            super(thread);
        }

        @Override
        protected boolean isReady() {
            return !ended.isEmpty() || size() == 0;
        }

        @Override
        public String kind() {
            return "child";
        }

        @Override
        public boolean mayHideEffects() {
            return false;
        }
    }
}
