package dev.coppice.internal.pool;

import dev.coppice.OverloadedException;
import dev.coppice.WhenFull;
import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.PermitRequest;
import dev.coppice.internal.gate.ThreadWaiter;
import dev.coppice.internal.gate.Waiter;
import dev.coppice.internal.overload.OverloadErrors;
import dev.coppice.internal.overload.SheddingPolicy;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.report.TreeTime;
import dev.coppice.internal.task.Launcher;
import dev.coppice.internal.task.TaskNode;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.PermitRequests;
import dev.coppice.internal.util.Bodies;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.util.TimeSum;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.PoolSnapshot;
import dev.coppice.spi.Permit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on platform threads. Its gate has a permit for each thread, and the gate's queue is the pool's.
 *
 * <ol>
 *   <li>A task's permit returns before its joiners wake, though its thread may not be back yet. Otherwise a caller who
 *       joins one task and submits the next could be refused by a pool that is not full.
 *   <li>With {@link WhenFull#WAIT} that queue has no bound. The submitter of a queued task waits instead, at a
 *       second gate with a permit for each place in the queue, until it has one or the task has left the queue.
 * </ol>
 */
public final class ThreadPool implements Launcher {

    private volatile PoolSettings settings;
    private final int firstQueueCapacity;
    private final PermitGate gate;
    private final PermitGate places;
    private final PoolThreads threads;
    private final LongAdder completed = new LongAdder();
    private final TimeSum waitTime = new TimeSum();
    private final TimeSum runTime = new TimeSum();

    public ThreadPool(PoolSettings settings, Timers clock, Consumer<Thread> starter) {
        this.settings = settings;
        this.firstQueueCapacity = settings.queueCapacity();
        GateLabel label = new GateLabel(GateSnapshot.Kind.POOL, settings.name(),
                "Raise " + threadsProperty() + " or queue-capacity.", threadsProperty());
        this.gate = SheddingPolicy.newGate(
                label, new Capacity.Fixed(settings.threads()), settings.queueCapacity(), clock);
        this.places = new PermitGate(label, settings.queueCapacity(), 0, clock);
        // A task that got its permit before the pool shrank must still get a thread.
        this.threads = new PoolThreads(settings, () -> Math.max(gate.capacity(), gate.inUse()), starter);
    }

    public PoolSettings settings() {
        return settings;
    }

    /** Jobs that run or are queued go on. Threads beyond a lower number get no work, and stay until they time out. */
    public synchronized void configure(int maxThreads, int queueCapacity, WhenFull whenFull) {
        PoolSettings old = settings;
        settings = new PoolSettings(
                old.name(), old.threadsProperty(), maxThreads, queueCapacity, whenFull, old.queueSet(),
                old.keepAlive());
        gate.reconfigure(gate.label(), capacity -> capacity.resized(maxThreads), queueCapacity);
        places.resize(queueCapacity);
    }

    @Override
    public void launch(TaskNode<?> task, ThreadState spawner) {
        PoolSeat seat = new PoolSeat(task, settings.whenFull() == WhenFull.WAIT
                ? new ThreadWaiter(places, spawner, PermitRequest.ANONYMOUS, Nanos.FOREVER) : null);
        if (!task.take(seat)) {
            return;
        }
        gate.join(seat, task.inherits(this) ? Waiter.Mode.NO_WAIT
                : seat.place == null && !exempts(task) ? Waiter.Mode.WAIT_IF_ROOM : Waiter.Mode.WAIT_REGARDLESS);
        if (seat.place != null && seat.state() == Waiter.State.WAITING) {
            awaitPlace(seat, seat.place, spawner);
        }
        seat.endLaunch();
    }

    /** A queue that has its default length does not refuse a request that has had an effect. */
    private boolean exempts(TaskNode<?> task) {
        PoolSettings now = settings;
        return !now.queueSet() && now.queueCapacity() == firstQueueCapacity && task.root().mustFinish();
    }

    private void awaitPlace(PoolSeat seat, ThreadWaiter place, ThreadState spawner) {
        if (!place.await(spawner.holds(this) ? Waiter.Mode.NO_WAIT : Waiter.Mode.WAIT_REGARDLESS)) {
            if (place.permit() == null && gate.withdraw(seat)) {
                throw spawner.cancellation();
            }
        } else if (place.refusal() instanceof Waiter.Refusal why) {
            gate.evict(seat, why);
        }
    }

    private OverloadedException refusal(TaskNode<?> task, Waiter.Refusal why) {
        if (why == Waiter.Refusal.SHED || why == Waiter.Refusal.TOO_LATE) {
            return OverloadErrors.refusal(gate, why, task.path());
        }
        boolean nested = why == Waiter.Refusal.MAY_NOT_WAIT;
        String situation = nested
                ? "has no free thread, and the caller or an ancestor is running on it, so waiting could deadlock"
                : "is full";
        return Refusals.explain(
                why.thrownAs,
                gate.name(),
                gate.title() + " " + situation + " (" + gate.inUse() + " running, " + gate.waiting() + " queued)",
                task.path(),
                threadsProperty(),
                nested ? "Run the inner work directly, or raise " + threadsProperty() + "." : gate.remedy());
    }

    private String threadsProperty() {
        return settings.property(settings.threadsProperty());
    }

    /** Lets the threads go as they become idle. Late tasks, from cleanup that outlives the runtime, still run. */
    public void close() {
        threads.close();
    }

    public PermitGate gate() {
        return gate;
    }

    public PoolSnapshot snapshot() {
        return new PoolSnapshot(
                threads.count(), settings.threads(), gate.inUse(), gate.waiting(), settings.queueCapacity(),
                completed.sum(), waitTime.total(), runTime.total(), gate.refusals().count());
    }

    /** A task's request for a thread. */
    private final class PoolSeat extends Waiter implements Launcher.Seat, Runnable {
        private final TaskNode<?> task;
        private final @Nullable ThreadWaiter place;
        /** The submitter's thread, until the launch ends. Only that thread can find itself here. */
        private @Nullable Thread launcher = Thread.currentThread();
        /** What the launch has to throw. */
        private @Nullable Throwable obstacle;
        private @Nullable Thread runner;
        private long waited;

        PoolSeat(TaskNode<?> task, @Nullable ThreadWaiter place) {
            super(task.parent() == null ? PermitRequest.UNATTENDED : PermitRequests.of(task, gate), Nanos.FOREVER);
            this.task = task;
            this.place = place;
        }

        @Override
        protected TreeTime treeTime() {
            return task.root().time();
        }

        @Override
        protected void wake() {
            if (place != null) {
                places.withdraw(place);
                if (place.permit() instanceof GatePermit taken) {
                    taken.release(Permit.Outcome.IGNORED);
                }
            }
            if (state() == State.GRANTED) {
                try {
                    threads.execute(this);
                } catch (OutOfMemoryError noThread) {
                    fail(noThread);
                }
            } else if (refusal() instanceof Refusal why) {
                fail(ThreadPool.this.refusal(task, why));
            }
        }

        /** The submitter is told if it is still here, and otherwise whoever joins the task. */
        private void fail(Throwable why) {
            if (Thread.currentThread() == launcher) {
                obstacle = why;
            } else {
                task.failToStart(why);
            }
        }

        void endLaunch() {
            launcher = null;
            if (obstacle != null) {
                throw Bodies.<RuntimeException>rethrow(obstacle);
            }
        }

        @Override
        public void run() {
            runner = Thread.currentThread();
            waited = task.age();
            task.run();
        }

        @Override
        public void leave(Permit.Outcome outcome) {
            if (Thread.currentThread() == runner) {
                waitTime.add(waited);
                runTime.add(task.age() - waited);
                completed.increment();
            } else if (!gate.withdraw(this)) {
                threads.forget(this);
            }
            if (permit() instanceof GatePermit granted) {
                granted.release(outcome);
            }
        }

        @Override
        public Object pool() {
            return ThreadPool.this;
        }

        @Override
        public boolean isQueued() {
            return state() == State.WAITING && gate.inUse() >= gate.capacity();
        }

        @Override
        public String kind() {
            return "pool";
        }

        @Override
        public String subject() {
            return gate.name();
        }
    }
}
