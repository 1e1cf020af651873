package dev.coppice.internal.scheduler;

import java.util.concurrent.atomic.AtomicLong;

/** A worker's counters, and the pace that follows from them. Only the worker counts; anybody may read. */
final class WorkerStats {
    /** Roughly how long a parked thread takes to wake up and warm its cache. */
    static final long WAKE_NANOS = 15_000;

    /** How long outside work should wait, at most, for a busy worker to look at it. */
    private static final long INJECT_TARGET_NANOS = 200_000;
    /** A run of this length leaves little of the one before it in the cache. */
    private static final long LONG_RUN_NANOS = 5_000;
    private static final int FIRST_INTERVAL = 61;
    private static final int MIN_INTERVAL = 2;
    private static final int MAX_INTERVAL = 127;

    private final long origin = System.nanoTime();
    private final AtomicLong runs = new AtomicLong();
    private final AtomicLong steals = new AtomicLong();
    private final AtomicLong overflows = new AtomicLong();
    private final AtomicLong parks = new AtomicLong();
    private final AtomicLong meanRunNanos = new AtomicLong(INJECT_TARGET_NANOS / FIRST_INTERVAL);
    /** The busy time, doubled. While the worker is busy, the start of that spell is subtracted and one is added. */
    private final AtomicLong busy = new AtomicLong();

    private volatile long longRun = -1;
    private long batchStart;
    private long runsAtBatchStart;

    void countRun() {
        add(runs, 1);
    }

    void countSteals(int tasks) {
        add(steals, tasks);
    }

    void countOverflow() {
        add(overflows, 1);
    }

    void countPark() {
        add(parks, 1);
    }

    void becomeBusy(long now) {
        batchStart = now;
        add(busy, 1 - 2 * (now - origin));
    }

    void becomeIdle(long now) {
        endBatch(now);
        add(busy, 2 * (now - origin) - 1);
    }

    /** Folds the runs since the last batch into the mean, in which each run weighs a tenth. */
    void endBatch(long now) {
        long count = runs.getPlain() - runsAtBatchStart;
        if (count > 0) {
            long weight = Math.min(count, 10);
            long mean = (now - batchStart) / count;
            meanRunNanos.setOpaque((mean * weight + meanRunNanos.getPlain() * (10 - weight)) / 10);
        }
        batchStart = now;
        runsAtBatchStart += count;
    }

    /** After how many runs the worker should look at the inject queue first. */
    int injectInterval() {
        return Math.clamp(INJECT_TARGET_NANOS / Math.max(1, meanRunNanos.getPlain()), MIN_INTERVAL, MAX_INTERVAL);
    }

    /** Says that the mean tells nothing until that run has ended. Any worker may call it. */
    void noteLongRun(long run) {
        longRun = run;
    }

    /** Whether that many runs should take this worker less time than it takes to wake another. */
    boolean isShortWork(long count) {
        return count == 0 || (count * meanRunNanos.getOpaque() < WAKE_NANOS && runs() != longRun);
    }

    /** For the worker: whether its runs do real work, rather than pass a message on. */
    boolean hasLongRuns() {
        return meanRunNanos.getPlain() > LONG_RUN_NANOS;
    }

    long runs() {
        return runs.getOpaque();
    }

    boolean isBusy() {
        return (busy.getOpaque() & 1) == 1;
    }

    long busyNanos() {
        long packed = busy.getOpaque();
        return (packed >> 1) + ((packed & 1) == 1 ? System.nanoTime() - origin : 0);
    }

    CarrierStats.Counters counters() {
        long total = runs();
        return new CarrierStats.Counters(
                total,
                total == 0 ? 0 : meanRunNanos.getOpaque(),
                steals.getOpaque(),
                overflows.getOpaque(),
                parks.getOpaque());
    }

    private static void add(AtomicLong counter, long amount) {
        counter.setOpaque(counter.getPlain() + amount);
    }
}
