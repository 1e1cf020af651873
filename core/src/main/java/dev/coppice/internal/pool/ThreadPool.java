package dev.coppice.internal.pool;

import static java.util.Objects.requireNonNull;

import dev.coppice.OverloadedException;
import dev.coppice.WhenFull;
import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.thread.Signal;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Wait;
import dev.coppice.internal.tree.Launcher;
import dev.coppice.internal.tree.TaskNode;
import dev.coppice.internal.util.ErrorSurvival;
import dev.coppice.internal.util.Mutex;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.util.WaitQueue;
import dev.coppice.snapshot.PoolSnapshot;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Platform threads for tasks. A job goes to an idle thread, else to a new one, else into the queue; and else it is
 * refused, or waits in {@link #overflow} with its submitter. One lock guards all of it.
 *
 * <ol>
 *   <li>A thread becomes idle only if the queue is empty, so no job waits beside an idle thread.
 *   <li>The thread that became idle last is used first, so that those which are not needed time out.
 *   <li>A thread whose task has ended counts as free from before the task's joiners wake. Otherwise a caller who joins
 *       one job and submits the next could be refused by a pool that is not full.
 * </ol>
 */
public final class ThreadPool implements Launcher, Bound {

    private final PoolSettings settings;
    private final Mutex mutex = new Mutex();
    private final WaitQueue<Job> queue = new WaitQueue<>();
    private final WaitQueue<Job> overflow = new WaitQueue<>();
    private final WaitQueue<Runner> idle = new WaitQueue<>();
    private final AtomicInteger finishing = new AtomicInteger();
    private final Refusals refusals = new Refusals();
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final AtomicInteger threads = new AtomicInteger();
    private volatile boolean closed;

    // Written under the lock. A snapshot reads them without it.
    private final AtomicLong completed = new AtomicLong();
    private final AtomicLong waitNanos = new AtomicLong();
    private final AtomicLong runNanos = new AtomicLong();
    private int started;

    public ThreadPool(PoolSettings settings) {
        this.settings = settings;
    }

    @Override
    public void launch(TaskNode<?> task, ThreadState spawner) {
        Job job = new Job(task);
        if (!task.take(job)) {
            return;
        }
        Placement placement;
        mutex.lock();
        try {
            placement = place(job, spawner);
        } finally {
            mutex.unlock();
        }
        switch (placement) {
            case DONE -> { }
            case HANDED_OVER -> LockSupport.unpark(job.runner);
            case OVERFLOW -> awaitRoom(job, spawner);
            case FULL -> throw refuse("is full", task, remedy());
            case NESTED -> throw refuse(
                    "has no free thread, and the caller or an ancestor is running on it, so waiting could deadlock",
                    task, "Run the inner work directly, or raise " + threadsProperty() + ".");
        }
    }

    private Placement place(Job job, ThreadState spawner) {
        if (job.left) {
            return Placement.DONE;
        }
        Runner runner = idle.pollLast();
        if (runner != null) {
            job.runner = runner;
            runner.handed = job;
            return Placement.HANDED_OVER;
        }
        if (threads.get() < settings.threads()) {
            job.runner = new Runner(job, "coppice-" + name() + "-" + started++);
            job.runner.start();
            threads.incrementAndGet();
            return Placement.DONE;
        }
        int ahead = queue.size() + overflow.size() - finishing.get();
        if (ahead >= 0 && job.task.inherits(this)) {
            return Placement.NESTED;
        }
        if (ahead < settings.queueCapacity() && overflow.isEmpty()) {
            job.place = queue.add(job);
            return Placement.DONE;
        }
        if (settings.whenFull() == WhenFull.REFUSE) {
            return Placement.FULL;
        }
        if (spawner.holds(this)) {
            return Placement.NESTED;
        }
        job.place = overflow.add(job);
        job.admitted = new Signal();
        return Placement.OVERFLOW;
    }

    private void awaitRoom(Job job, ThreadState spawner) {
        if (requireNonNull(job.admitted).await(spawner, Nanos.FOREVER, "pool", name()) == Wait.End.CANCELLED) {
            mutex.lock();
            try {
                if (!job.admitted.hasFired()) {
                    requireNonNull(job.place).leave();
                    throw spawner.cancellation();
                }
            } finally {
                mutex.unlock();
            }
        }
    }

    /** Moves the oldest overflowing job into the queue, where a place has just become free. */
    private void admitOne() {
        Job job = overflow.pollFirst();
        if (job != null) {
            job.place = queue.add(job);
            requireNonNull(job.admitted).fire();
        }
    }

    private OverloadedException refuse(String situation, TaskNode<?> task, String remedy) {
        String state = "The " + name() + " pool " + situation + " (" + inUse() + " running, " + waiting() + " queued)";
        return refusals.refuse(name(), state, task.path(), threadsProperty(), remedy);
    }

    private String threadsProperty() {
        return settings.property(settings.threadsProperty());
    }

    /** Lets the threads go as they become idle. Late jobs, from cleanup that outlives the runtime, still run. */
    public void close() {
        closed = true;
        mutex.lock();
        try {
            for (Runner runner = idle.pollLast(); runner != null; runner = idle.pollLast()) {
                LockSupport.unpark(runner);
            }
        } finally {
            mutex.unlock();
        }
    }

    public PoolSnapshot snapshot() {
        return new PoolSnapshot(
                threads.get(), settings.threads(), inUse(), waiting(), settings.queueCapacity(), completed.get(),
                Duration.ofNanos(waitNanos.get()), Duration.ofNanos(runNanos.get()), refusals.count());
    }

    @Override
    public Kind kind() {
        return Kind.POOL;
    }

    @Override
    public String name() {
        return settings.name();
    }

    @Override
    public int capacity() {
        return settings.threads();
    }

    @Override
    public int inUse() {
        return Math.max(0, threads.get() - idle.size() - finishing.get());
    }

    @Override
    public int waiting() {
        return queue.size() + overflow.size();
    }

    @Override
    public int maxWaiting() {
        return settings.queueCapacity();
    }

    @Override
    public Refusals refusals() {
        return refusals;
    }

    @Override
    public String remedy() {
        return "Raise " + threadsProperty() + " or queue-capacity.";
    }

    private enum Placement { DONE, HANDED_OVER, OVERFLOW, FULL, NESTED }

    private final class Job implements Launcher.Seat {
        final TaskNode<?> task;
        WaitQueue.@Nullable Place<Job> place;
        @Nullable Runner runner;
        /** For a job whose submitter waits: fires when the job leaves the overflow. */
        @Nullable Signal admitted;
        boolean left;
        /** Whether its thread counts as {@link #finishing}, and whether that thread has come back for more. */
        boolean freedItsThread;
        boolean threadIsBack;

        Job(TaskNode<?> task) {
            this.task = task;
        }

        @Override
        public Object pool() {
            return ThreadPool.this;
        }

        @Override
        public boolean isQueued() {
            return finishing.get() == 0 && runner == null && place != null;
        }

        @Override
        public void leave() {
            if (Thread.currentThread() instanceof Runner self && self.current == this) {
                self.ran = task.age() - self.waited;
                freedItsThread = true;
                finishing.incrementAndGet();
                return;
            }
            mutex.lock();
            try {
                left = true;
                if (runner != null && !threadIsBack) { // It was cancelled on its way to that thread.
                    freedItsThread = true;
                    finishing.incrementAndGet();
                }
                if (place != null && place.leave() && (admitted == null || !admitted.fire())) {
                    admitOne();
                }
            } finally {
                mutex.unlock();
            }
        }

        @Override
        public String kind() {
            return "pool";
        }

        @Override
        public String subject() {
            return name();
        }
    }

    private final class Runner extends Thread {
        private static final long DID_NOT_RUN = -1;

        volatile @Nullable Job handed;
        @Nullable Job current;
        long waited;
        long ran = DID_NOT_RUN;

        Runner(Job first, String name) {
            super(null, null, name, 0, false);
            setDaemon(true);
            setContextClassLoader(loader);
            this.current = first;
        }

        @Override
        public void run() {
            while (current != null) {
                WaitQueue.Place<Runner> place = comeBackAtLast(runCurrent());
                if (place != null) {
                    current = awaitJob(place);
                }
            }
        }

        private Job runCurrent() {
            Job job = requireNonNull(current);
            TaskNode<?> task = job.task;
            waited = task.age();
            try {
                task.run();
            } catch (Throwable unexpected) {
                ErrorSurvival.report(unexpected);
            }
            current = null;
            return job;
        }

        private WaitQueue.@Nullable Place<Runner> comeBackAtLast(Job done) {
            while (true) {
                try {
                    return comeBack(done);
                } catch (OutOfMemoryError _) {
                    ErrorSurvival.awaitMemory();
                }
            }
        }

        /** Takes the next queued job, or else joins the idle threads and returns its place among them. */
        private WaitQueue.@Nullable Place<Runner> comeBack(Job done) {
            Thread.interrupted();
            mutex.lock();
            try {
                admitOne();
                current = queue.pollFirst();
                if (current != null) {
                    current.runner = this;
                }
                WaitQueue.Place<Runner> place = current == null ? idle.add(this) : null;
                account(done);
                return place;
            } finally {
                mutex.unlock();
            }
        }

        private void account(Job done) {
            done.threadIsBack = true;
            if (done.freedItsThread) {
                finishing.decrementAndGet();
            }
            if (ran != DID_NOT_RUN) {
                completed.setRelease(completed.getPlain() + 1);
                waitNanos.setRelease(waitNanos.getPlain() + waited);
                runNanos.setRelease(runNanos.getPlain() + ran);
                ran = DID_NOT_RUN;
            }
        }

        private @Nullable Job awaitJob(WaitQueue.Place<Runner> place) {
            long since = System.nanoTime();
            for (long left = settings.keepAlive(); handed == null && left > 0 && !closed; ) {
                LockSupport.parkNanos(this, left);
                Thread.interrupted();
                left = settings.keepAlive() - (System.nanoTime() - since);
            }
            if (handed == null) {
                mutex.lock();
                try {
                    if (handed == null) {
                        place.leave();
                        threads.decrementAndGet();
                        return null;
                    }
                } finally {
                    mutex.unlock();
                }
            }
            Job job = handed;
            handed = null;
            return job;
        }
    }
}
