package dev.coppice.internal.scheduler;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * The spares among the JDK's carriers. Their parallelism belongs to the whole JVM, so it is raised by the largest
 * number that any runtime asks for: they all see the same stalls.
 */
final class JdkSpares {

    private final ForkJoinPool pool;
    private final Consumer<Thread> starter;
    private final Map<Object, Integer> requests = new HashMap<>();
    private final AtomicInteger uncounted = new AtomicInteger();
    private volatile Grant grant = new Grant(0, 0);

    JdkSpares(ForkJoinPool pool, Consumer<Thread> starter) {
        this.pool = pool;
        this.starter = starter;
    }

    /**
     * For watchdogs only, so that no task holds the lock. That is the pool's, as all class loaders share it. A request
     * that fails leaves nothing behind, not even for a moment in which another could take it for granted.
     */
    void request(Object asker, int count) {
        synchronized (pool) {
            int before = requests.getOrDefault(asker, 0);
            try {
                grant(asker, count);
            } catch (OutOfMemoryError noThread) {
                grant(asker, before);
                throw noThread;
            }
        }
    }

    private void grant(Object asker, int count) {
        requests.compute(asker, (_, _) -> count == 0 ? null : count);
        int wanted = requests.values().stream().max(Integer::compare).orElse(0);
        int granted = grant.spares();
        int regular = Math.max(1, pool.getParallelism() - granted);
        // A grant stands from before the parallelism rises until after it has fallen.
        grant = new Grant(regular, Math.max(granted, wanted));
        pool.setParallelism(regular + wanted);
        grant = new Grant(regular, wanted);
        if (wanted > granted) {
            starter.accept(new Waker(wanted - granted));
        }
    }

    /** The pool's parallelism without spares. */
    @SuppressWarnings("ReferenceEquality") // Spares may have come and gone between two equal grants.
    int regular() {
        while (true) {
            Grant current = grant;
            int parallelism = current.spares() > 0 ? current.regular() : pool.getParallelism();
            if (current == grant) {
                return parallelism;
            }
        }
    }

    /**
     * By how much the pool's count of active carriers is too low. When it is refused a thread for a spare, it takes
     * one off that count that it never added, and nothing can put that back.
     */
    int uncounted() {
        return uncounted.get();
    }

    private record Grant(int regular, int spares) {}

    /**
     * Puts spares to work. A higher parallelism alone wakes nobody, nor does a submission to a queue with a backlog.
     * But whatever its queues hold, the pool wakes or starts a carrier for a thread of its own that says it will block.
     * So this thread belongs to the pool, though it never takes work from it.
     */
    private final class Waker extends ForkJoinWorkerThread implements ForkJoinPool.ManagedBlocker {
        private int missing;

        Waker(int missing) {
            super(pool);
            this.missing = missing;
            setName("coppice-spare-waker");
        }

        @Override
        public void run() {
            try {
                ForkJoinPool.managedBlock(this);
            } catch (InterruptedException _) {
                // The pool has stopped, and has no use for spares.
            } catch (OutOfMemoryError _) {
                uncounted.incrementAndGet(); // It is not tried again, as each failure would add to the error.
            }
        }

        /** The pool finds one carrier before each call, and calls until the answer is true. */
        @Override
        public boolean block() {
            return --missing == 0;
        }

        @Override
        public boolean isReleasable() {
            return pool.getActiveThreadCount() >= pool.getParallelism();
        }
    }
}
