package dev.coppice.internal.scheduler;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;

/**
 * The idle protocol: who searches for work, who sleeps, and who wakes whom.
 *
 * <ol>
 *   <li>A producer queues its work and then calls {@link #wakeOne}, which does nothing if somebody is searching.
 *   <li>A searcher calls {@link #lieDown} and then checks every queue again. Both sides write before they read, all
 *       through volatile accesses, so either the producer sees no searcher or the searcher sees the work.
 *   <li>The last searcher to find work wakes another, in case the producers that relied on it queued more.
 *   <li>A sleeper counts as searching from before it is woken, so a burst of work wakes one worker, not all.
 * </ol>
 */
final class Idle {

    private final AtomicInteger searching = new AtomicInteger();
    private final AtomicInteger sleeping = new AtomicInteger();
    private final AtomicIntegerArray asleep;
    private final IntConsumer unpark;

    Idle(int workers, IntConsumer unpark) {
        this.asleep = new AtomicIntegerArray(workers);
        this.unpark = unpark;
    }

    void wakeOne() {
        // Looks again after a miss: a worker may have lain down behind the scan, and a producer trusted our claim.
        while (wouldWake() && searching.compareAndSet(0, 1)) {
            for (int worker = 0; worker < asleep.length(); worker++) {
                if (claim(worker)) {
                    unpark.accept(worker);
                    return;
                }
            }
            searching.decrementAndGet();
        }
    }

    boolean wouldWake() {
        return searching.get() == 0 && sleeping.get() > 0;
    }

    void startSearching() {
        searching.incrementAndGet();
    }

    /** Ends a search that found work, or whose worker is leaving. The caller must then act as a producer does. */
    void stopSearching() {
        searching.decrementAndGet();
    }

    /** Ends a search that found nothing. The caller must check all queues before it parks. */
    void lieDown(int worker) {
        asleep.set(worker, 1);
        sleeping.incrementAndGet();
        searching.decrementAndGet();
    }

    /** Makes a worker that lay down a searcher again, whether or not somebody has woken it meanwhile. */
    void getUp(int worker) {
        searching.incrementAndGet();
        if (!claim(worker)) {
            searching.decrementAndGet();
        }
    }

    boolean isAsleep(int worker) {
        return asleep.get(worker) == 1;
    }

    int searchers() {
        return searching.get();
    }

    private boolean claim(int worker) {
        if (isAsleep(worker) && asleep.compareAndSet(worker, 1, 0)) {
            sleeping.decrementAndGet();
            return true;
        }
        return false;
    }
}
