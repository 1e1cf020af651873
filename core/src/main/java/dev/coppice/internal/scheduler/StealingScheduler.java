package dev.coppice.internal.scheduler;

import dev.coppice.SchedulerType;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code coppice} scheduler: routes each run of a virtual thread to a {@link Worker}, and keeps the set of workers.
 *
 * <ol>
 *   <li>{@link #execute} never blocks and never throws. The JDK calls it with the caller pinned.
 *   <li>Nothing is lost at the close: {@code execute} queues and then reads {@link #closed}, {@link #close} writes it
 *       and then empties the queues, and whoever sees both hands the work to the JDK's scheduler.
 *   <li>Work that an awake worker will finish sooner than a sleeper could start wakes nobody, and is not stolen. That
 *       is a guess from mean run times, made only while the {@link #lookout} is there to catch a wrong one.
 *   <li>A spare is an ordinary worker. It relieves a stalled one by stealing from it.
 * </ol>
 */
final class StealingScheduler implements Scheduler, Carriers, Executor {

    private static final boolean MULTICORE = Runtime.getRuntime().availableProcessors() > 1;

    final InjectQueue inject = new InjectQueue();
    final Idle idle;
    /** Whether a sleeping worker is watching for stranded tasks. */
    final AtomicBoolean lookout = new AtomicBoolean();

    /** Whether a poller has been taken since the watchdog found one waiting. */
    volatile boolean pollersMoved = true;
    private final int parallelism;
    private final String reason;
    private final ThreadFactory threads = JdkInternals.threadsOn(this);
    private final AtomicReferenceArray<@Nullable Worker> seats;
    private final AtomicReference<Worker[]> workers = new AtomicReference<>(new Worker[0]);
    private final AtomicLong stealsOfFormerWorkers = new AtomicLong();
    private volatile boolean closed;

    StealingScheduler(int parallelism, int maxSpares, String reason) {
        this.parallelism = parallelism;
        this.reason = reason;
        // With one worker, tasks may rely on never running in parallel.
        this.seats = new AtomicReferenceArray<>(parallelism == 1 ? 1 : parallelism + maxSpares);
        this.idle = new Idle(seats.length(), seat -> LockSupport.unpark(seats.get(seat)));
        for (int seat = 0; seat < parallelism; seat++) {
            hire(seat, "coppice-worker-" + seat);
        }
        if (takesRequests()) {
            Pollers.host(this);
        } else {
            JdkInternals.startPollers(); // Or the first task to wait for a socket would bring them here for good.
        }
    }

    @Override
    public void execute(Runnable run) {
        if (JdkInternals.currentCarrier() instanceof Worker worker && worker.scheduler == this) {
            if (Thread.currentThread() == worker) {
                worker.runLater(run);
            } else {
                worker.runNext(run);
            }
        } else {
            inject.add(run);
            callForHelp();
        }
        if (closed) {
            handOver();
        }
    }

    /** As {@link #execute}, for a socket poller. */
    void executePoller(Runnable run) {
        inject.addPoller(run);
        callForHelp();
        if (closed) {
            handOver();
        }
    }

    /** The run that holds a worker may itself be waiting for a socket, so spares alone could leave them stuck. */
    @Override
    public void rescuePollers() {
        if (!pollersMoved) {
            handOverPollers();
        }
        pollersMoved = !inject.hasPollers();
    }

    private void handOverPollers() {
        for (Runnable run = inject.pollPoller(); run != null; run = inject.pollPoller()) {
            try {
                JdkInternals.jdkScheduler().execute(run);
            } catch (OutOfMemoryError noCarrier) {
                inject.addPoller(run); // If it was queued after all, one of its two runs does nothing.
                throw noCarrier;
            }
        }
    }

    /** Called after queueing. Pairs with the lookout, which gives up its post and then looks at the queues. */
    void callForHelp() {
        if (idle.wouldWake() && (!lookout.get() || hasWorkToShare())) {
            idle.wakeOne();
        }
    }

    boolean hasWorkToShare() {
        for (Worker worker : workers()) {
            if (worker.hasWorkToShare()) {
                return true;
            }
        }
        return !inject.isEmpty() && !makesShortWorkOf(inject.depth());
    }

    private boolean makesShortWorkOf(long runs) {
        for (Worker worker : workers()) {
            if (!idle.isAsleep(worker.index()) && worker.stats.isShortWork(runs)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean awaitBriefly(BooleanSupplier done, boolean unstarted, Runnable giveWay) {
        if (JdkInternals.currentCarrier() instanceof Worker worker) {
            // A parent that parked would be woken by each child in turn. Behind them all, it runs once.
            if (worker.scheduler == this && worker.hasBriefWorkQueued()) {
                giveWay.run();
            }
            return done.getAsBoolean();
        }
        if (!MULTICORE || !makesShortWorkOf(4)) {
            return false;
        }
        for (long start = System.nanoTime(); System.nanoTime() - start < WorkerStats.WAKE_NANOS; ) {
            if (done.getAsBoolean()) {
                return true;
            }
            Thread.onSpinWait();
        }
        return false;
    }

    private void hire(int seat, String name) {
        Worker worker = new Worker(this, seat, name);
        seats.set(seat, worker);
        workers.updateAndGet(all -> Stream.concat(Stream.of(all), Stream.of(worker)).toArray(Worker[]::new));
        try {
            worker.start();
        } catch (OutOfMemoryError noThread) {
            leave(worker); // Or it would count as a spare, and the watchdog would not try again.
            throw noThread;
        }
    }

    /** The last thing that a retired worker does. */
    void leave(Worker worker) {
        worker.drainTo(inject::add);
        workers.updateAndGet(all -> Stream.of(all).filter(other -> other != worker).toArray(Worker[]::new));
        stealsOfFormerWorkers.addAndGet(worker.stats.counters().steals());
        seats.set(worker.index(), null);
        idle.wakeOne();
        if (closed) {
            handOver();
        }
    }

    private void handOver() {
        handOverPollers();
        Executor jdk = JdkInternals.jdkScheduler();
        for (Worker worker : workers()) {
            worker.drainTo(inject::add); // Submitting can park a virtual thread, which must then hold no ring.
        }
        for (Runnable run = inject.poll(); run != null; run = inject.poll()) {
            jdk.execute(run);
        }
    }

    Worker[] workers() {
        return workers.get();
    }

    int capacity() {
        return seats.length();
    }

    @Override
    public SchedulerType type() {
        return SchedulerType.COPPICE;
    }

    @Override
    public String reason() {
        return reason;
    }

    /** A lone worker has no spare, so one stall would stop every request. */
    @Override
    public boolean takesRequests() {
        return parallelism > 1;
    }

    @Override
    public Thread newThread(Runnable body) {
        return threads.newThread(body);
    }

    @Override
    public void startChild(String name, Runnable body) {
        execute(new Unstarted(this, name, body));
    }

    @Override
    public void admitOutsideWork() {
        // Workers look at the inject queue by themselves.
    }

    @Override
    public Carriers carriers() {
        return this;
    }

    @Override
    public List<CarrierStats> stats() {
        return Stream.of(workers()).map(Worker::describe).toList();
    }

    @Override
    public boolean isBusy() {
        for (Worker worker : workers()) {
            if (!idle.isAsleep(worker.index())) {
                return true;
            }
        }
        return false;
    }

    @Override
    public long injectDepth() {
        return inject.depth();
    }

    @Override
    public boolean hasWaitingWork() {
        return !inject.isEmpty() || Stream.of(workers()).anyMatch(Worker::hasWork);
    }

    @Override
    public long steals() {
        return stealsOfFormerWorkers.get() + Stream.of(workers()).mapToLong(w -> w.stats.counters().steals()).sum();
    }

    @Override
    public Backlog backlog() {
        return new Backlog(inject.depth() + stats().stream().mapToLong(CarrierStats::localDepth).sum(),
                Stream.of(workers()).mapToLong(worker -> worker.stats.runs()).sum());
    }

    @Override
    public int parallelism() {
        return parallelism;
    }

    @Override
    public int spares() {
        return activeSpares().size();
    }

    @Override
    public void setSpares(int count) {
        List<Worker> spares = activeSpares();
        spares.stream().skip(count).forEach(Worker::retire);
        int missing = count - spares.size();
        for (int seat = parallelism; missing > 0 && seat < seats.length(); seat++) {
            if (seats.get(seat) == null) {
                hire(seat, "coppice-spare-" + (seat - parallelism));
                missing--;
            }
        }
        if (closed) {
            close();
        }
    }

    private List<Worker> activeSpares() {
        return Stream.of(workers()).filter(worker -> worker.index() >= parallelism && !worker.isRetired()).toList();
    }

    @Override
    public void submit(Runnable probe) {
        execute(probe);
    }

    @Override
    public void close() {
        Pollers.leave(this);
        closed = true;
        Stream.of(workers()).forEach(Worker::retire);
        handOver();
    }
}
