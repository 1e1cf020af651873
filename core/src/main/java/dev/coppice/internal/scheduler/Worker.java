package dev.coppice.internal.scheduler;

import dev.coppice.internal.util.ErrorSurvival;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A platform thread that runs virtual threads: from its LIFO slot, its ring, the inject queue or a sibling's ring.
 *
 * <ol>
 *   <li>Only this thread, or a virtual thread mounted on it, pushes to its ring and fills its slot.
 *   <li>It never logs and takes no lock: it could queue behind a task that needs this very worker.
 *   <li>Filling the slot wakes nobody. Instead every worker looks, once a millisecond, for a sibling that is still in
 *       the same run, and takes its work; and while any worker is awake, one sleeper stays on the lookout to do so.
 * </ol>
 */
final class Worker extends Thread {

    private static final int RING_SLOTS = 256;
    private static final int LIFO_STREAK = 3;
    private static final int INJECT_BATCH = 32;
    private static final long LOOKOUT_NANOS = 1_000_000;
    private static final long PATIENCE_NANOS = 1_000_000;
    private static final long BRISK_RUNS = LOOKOUT_NANOS / WorkerStats.WAKE_NANOS;
    private static final long MAX_SPIN_NANOS = 50_000;

    // Read by everybody.
    final StealingScheduler scheduler;
    final WorkerStats stats = new WorkerStats();
    private final int index;
    private final Ring<Runnable> ring = new Ring<>(RING_SLOTS);
    private final LifoSlot<Runnable> slot = new LifoSlot<>();
    private volatile boolean retired;

    // This thread only.
    private final Idle idle;
    private final InjectQueue inject;
    private final Consumer<Runnable> keep = ring::offer;
    private final Consumer<Runnable> spill;
    private final long[] runsLastSeen;
    private long lastLook = System.nanoTime();
    private long spinNanos = MAX_SPIN_NANOS;
    private long lastTurnOutside = lastLook;
    /** A run that has left the queues, and follows at once. */
    private @Nullable Runnable inHand;
    private boolean starting;
    private boolean ranDry;
    private boolean pollersFirst;
    private int lifoStreak;
    private int untilInject;

    Worker(StealingScheduler scheduler, int index, String name) {
        super(null, null, name, 0, false);
        setDaemon(true);
        this.scheduler = scheduler;
        this.index = index;
        this.idle = scheduler.idle;
        this.inject = scheduler.inject;
        this.spill = inject::add;
        this.runsLastSeen = new long[scheduler.capacity()];
    }

    /**
     * Takes a task that the running task has just started or woken. Among long runs it waits its turn: those of one
     * stage then follow each other, and find their code in the cache, which saves more than warm data would.
     */
    void runNext(Runnable run) {
        Runnable displaced = stats.hasLongRuns() && (hasWork() || !inject.isEmpty()) ? run : slot.swap(run);
        if (displaced != null) {
            push(displaced);
            scheduler.callForHelp();
        }
    }

    /** Takes back a task that has yielded. Alone, it is about to run again, and no help is needed. */
    void runLater(Runnable run) {
        if (starting) {
            inHand = run;
            return;
        }
        boolean alone = !hasWork();
        push(run);
        if (!alone) {
            scheduler.callForHelp();
        }
    }

    /** Makes a thread's first run the rest of the current one. */
    void startAtOnce(Thread thread) {
        starting = true;
        try {
            thread.start();
        } finally {
            starting = false;
        }
    }

    /** For a mounted thread whose task has ended: the next run, if that is a task. If not, the thread must end. */
    @Nullable Unstarted takeUnstarted() {
        Runnable run = retired ? null : next();
        if (run != null) {
            stats.countRun();
        }
        if (run instanceof Unstarted task) {
            return task;
        }
        inHand = run;
        return null;
    }

    private void push(Runnable run) {
        if (!ring.offer(run)) {
            ring.steal(RING_SLOTS / 2, spill);
            inject.add(run);
            stats.countOverflow();
        }
    }

    @Override
    public void run() {
        stats.becomeBusy(System.nanoTime());
        while (!retired || inHand != null) {
            try {
                runOne();
            } catch (Throwable failure) {
                // A virtual thread handles its own exceptions, so this is the JDK running out of memory.
                ErrorSurvival.report(failure);
            }
        }
        stats.becomeIdle(System.nanoTime());
        scheduler.leave(this);
    }

    private void runOne() {
        Runnable run = inHand;
        if (run != null) {
            inHand = null;
            run.run();
            return;
        }
        run = next();
        if (run == null) {
            run = search();
        }
        if (run != null) {
            stats.countRun();
            run.run();
        }
    }

    private @Nullable Runnable next() {
        if (--untilInject <= 0) {
            long now = System.nanoTime();
            stats.endBatch(now);
            untilInject = stats.injectInterval();
            rescueStranded(now);
            if ((isOutsideWorkDue(now) ? takeOutside(INJECT_BATCH) : takePoller()) instanceof Runnable outside) {
                return outside;
            }
        }
        Runnable woken = slot.take();
        if (woken != null) {
            if (lifoStreak < LIFO_STREAK) {
                lifoStreak++;
                return woken;
            }
            if (ring.isEmpty()) {
                return woken;
            }
            push(woken);
        }
        lifoStreak = 0;
        Runnable queued = ring.poll();
        ranDry |= queued == null;
        return queued != null ? queued : refill();
    }

    /** Among long runs, outside work goes ahead only of a ring that has not been empty for a while. */
    private boolean isOutsideWorkDue(long now) {
        boolean due = !stats.hasLongRuns() || (!ranDry && now - lastTurnOutside >= PATIENCE_NANOS);
        if (due || ranDry) {
            lastTurnOutside = now;
        }
        ranDry = false;
        return due;
    }

    /**
     * For an empty ring. Among long runs it takes one at a time: requests that were taken ahead would overtake one that
     * a pool has woken, and take its connection.
     */
    private @Nullable Runnable refill() {
        return takeOutside(stats.hasLongRuns() ? 0 : INJECT_BATCH);
    }

    /** The two lanes take turns to go first, so that neither starves. */
    private @Nullable Runnable takeOutside(int ahead) {
        pollersFirst = !pollersFirst;
        Runnable run = pollersFirst ? takePoller() : takeInjected(ahead);
        return run != null ? run : pollersFirst ? takeInjected(ahead) : takePoller();
    }

    private @Nullable Runnable takePoller() {
        Runnable run = inject.pollPoller();
        if (run != null) {
            scheduler.pollersMoved = true;
        }
        return run;
    }

    /** Takes one task to run and this worker's share of the rest, which spares the shared queue many visits. */
    private @Nullable Runnable takeInjected(int ahead) {
        Runnable first = inject.poll();
        if (first == null || inject.isEmpty()) {
            return first;
        }
        long share = Math.min(inject.depth() / scheduler.parallelism(), Math.min(ahead, ring.room()));
        for (Runnable more; share > 0 && (more = inject.poll()) != null; share--) {
            ring.offer(more);
        }
        scheduler.callForHelp();
        return first;
    }

    /** Looks for work until there is some, sleeping in between. Returns null once retired. */
    private @Nullable Runnable search() {
        long start = System.nanoTime();
        stats.becomeIdle(start);
        idle.startSearching();
        long now = start;
        long spinUntil = start + spinNanos;
        Runnable found = null;
        while (!retired && (found = find(now)) == null) {
            if (now - spinUntil < 0 && 2 * idle.searchers() <= scheduler.parallelism() + 1) {
                Thread.yield();
            } else {
                sleep();
            }
            now = System.nanoTime();
        }
        // Spin only while it pays: under a light load, the next task is always further away than a spin is long.
        spinNanos = now - start < 2 * MAX_SPIN_NANOS ? MAX_SPIN_NANOS : spinNanos / 2;
        idle.stopSearching();
        scheduler.callForHelp();
        stats.becomeBusy(now);
        return found;
    }

    private @Nullable Runnable find(long now) {
        rescueStranded(now);
        Runnable found = ring.poll();
        if (found == null) {
            found = refill();
        }
        Worker[] workers = scheduler.workers();
        int first = ThreadLocalRandom.current().nextInt(workers.length);
        for (int i = 0; found == null && i < workers.length; i++) {
            Worker victim = workers[(first + i) % workers.length];
            if (victim != this && victim.hasWorkToShare() && stealFrom(victim) > 0) {
                found = ring.poll();
            }
        }
        return found;
    }

    private int stealFrom(Worker victim) {
        int stolen = victim.ring.steal(ring.room(), keep);
        stats.countSteals(stolen);
        return stolen;
    }

    /** Moves here what waits behind a sibling that is still in the same run or, if we have nothing, is slow. */
    private void rescueStranded(long now) {
        if (now - lastLook < LOOKOUT_NANOS) {
            return;
        }
        lastLook = now;
        for (Worker sibling : scheduler.workers()) {
            long runs = sibling.stats.runs();
            boolean stuck = sibling != this && runs == runsLastSeen[sibling.index];
            if (stuck) {
                sibling.stats.noteLongRun(runs);
            }
            if (stuck && sibling.hasWork()) {
                Runnable stranded = sibling.slot.take();
                if (stranded != null) {
                    push(stranded);
                    stats.countSteals(1);
                }
                stealFrom(sibling);
                idle.wakeOne();
            } else if (!hasWork() && runs - runsLastSeen[sibling.index] < BRISK_RUNS && sibling != this) {
                stealFrom(sibling);
            }
            runsLastSeen[sibling.index] = runs;
        }
    }

    /** Parks, and returns as a searcher. */
    private void sleep() {
        idle.lieDown(index);
        if (inject.isEmpty() && !scheduler.hasWorkToShare()) {
            stats.countPark();
            // One loop: who gives up the post applies again before parking, since a sleeper may have found it taken.
            while (maySleep()) {
                Thread.interrupted(); // A flag that a task left on its carrier would turn the park into a spin.
                if (scheduler.isBusy() && scheduler.lookout.compareAndSet(false, true)) {
                    keepLookout();
                    scheduler.lookout.set(false);
                } else {
                    LockSupport.park(this);
                }
            }
        }
        if (idle.isAsleep(index)) {
            idle.getUp(index);
        }
    }

    /** Sleeps lightly for as long as others work. */
    private void keepLookout() {
        while (maySleep() && scheduler.isBusy()) {
            LockSupport.parkNanos(this, LOOKOUT_NANOS);
            if (idle.isAsleep(index)) {
                rescueStranded(System.nanoTime());
            }
            Thread.interrupted();
        }
    }

    private boolean maySleep() {
        return idle.isAsleep(index) && !retired && !hasWork() && inject.isEmpty();
    }

    /** Asks the worker to leave after its current run. */
    void retire() {
        retired = true;
        LockSupport.unpark(this);
    }

    /** Hands over whatever is queued here. Any thread may call it. */
    void drainTo(Consumer<Runnable> sink) {
        Runnable woken = slot.take();
        if (woken != null) {
            sink.accept(woken);
        }
        while (!ring.isEmpty()) {
            if (ring.steal(RING_SLOTS, sink) == 0) {
                Thread.onSpinWait();
            }
        }
    }

    boolean hasWorkToShare() {
        return !stats.isShortWork(ring.size());
    }

    /** For the worker: whether a run at the back of its ring would come soon, but not first. */
    boolean hasBriefWorkQueued() {
        return !ring.isEmpty() && !stats.hasLongRuns();
    }

    boolean hasWork() {
        return !slot.isEmpty() || !ring.isEmpty();
    }

    int index() {
        return index;
    }

    boolean isRetired() {
        return retired;
    }

    CarrierStats describe() {
        CarrierStats.Activity activity = stats.isBusy()
                ? CarrierStats.Activity.RUNNING
                : idle.isAsleep(index) ? CarrierStats.Activity.PARKED : CarrierStats.Activity.SEARCHING;
        int depth = ring.size() + (slot.isEmpty() ? 0 : 1);
        return new CarrierStats(this, activity, stats.runs(), stats.busyNanos(), depth, stats.counters());
    }
}
