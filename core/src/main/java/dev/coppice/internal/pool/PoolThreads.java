package dev.coppice.internal.pool;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.util.ErrorSurvival;
import dev.coppice.internal.util.Mutex;
import dev.coppice.internal.util.WaitQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool's threads, which start on demand and end when idle. The pool's gate admits no more work than there may be
 * threads. So work that finds none free waits only for one that is on its way back.
 *
 * <ol>
 *   <li>A thread becomes idle only if no work is {@link #ready}, so none waits beside an idle thread.
 *   <li>The thread that became idle last is used first, so that those which are not needed time out.
 * </ol>
 */
final class PoolThreads {

    private static final long SPIN_NANOS = 20_000;

    private final PoolSettings settings;
    private final IntSupplier most;
    private final Consumer<Thread> starter;
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Mutex mutex = new Mutex();
    private final AtomicInteger count = new AtomicInteger();
    private volatile boolean closed;

    // Guarded by the lock, except that anybody may take work out.
    private final Queue<Runnable> ready = new ConcurrentLinkedQueue<>();
    private final WaitQueue<Runner> idle = new WaitQueue<>();
    private int started;

    PoolThreads(PoolSettings settings, IntSupplier most, Consumer<Thread> starter) {
        this.most = most;
        this.settings = settings;
        this.starter = starter;
    }

    /** Gets {@code work} onto a thread. If the system refuses one, this throws and has changed nothing. */
    void execute(Runnable work) {
        Runner runner;
        mutex.lock();
        try {
            runner = idle.pollLast();
            if (runner != null) {
                runner.handed = work;
            } else if (count.get() < most.getAsInt()) {
                starter.accept(new Runner(work, "coppice-" + settings.name() + "-" + started++));
                count.incrementAndGet();
            } else {
                ready.add(work);
            }
        } finally {
            mutex.unlock();
        }
        LockSupport.unpark(runner);
    }

    /** Drops work that was cancelled, if it still waits for a thread. */
    void forget(Runnable work) {
        ready.remove(work);
    }

    int count() {
        return count.get();
    }

    void close() {
        closed = true;
        mutex.lock();
        try {
            idle.forEach(LockSupport::unpark); // They stay among the idle until they retire, and can be handed work.
        } finally {
            mutex.unlock();
        }
    }

    private final class Runner extends Thread {
        volatile @Nullable Runnable handed;
        /** Whether its last job came so soon that parking for it was a waste. */
        private boolean inBurst;

        Runner(Runnable first, String name) {
            super(null, null, name, 0, false);
            setDaemon(true);
            setContextClassLoader(loader);
            this.handed = first;
        }

        @Override
        public void run() {
            do {
                runHanded();
            } while (findWork());
        }

        private void runHanded() {
            Runnable work = requireNonNull(handed);
            handed = null;
            try {
                work.run();
            } catch (Throwable unexpected) {
                ErrorSurvival.report(unexpected);
            }
        }

        private boolean findWork() {
            while (true) {
                try {
                    WaitQueue.Place<Runner> place = comeBack();
                    return place == null || awaitWork(place);
                } catch (OutOfMemoryError _) {
                    ErrorSurvival.awaitMemory();
                }
            }
        }

        /** Takes work that is ready, or else joins the idle threads and returns its place among them. */
        private WaitQueue.@Nullable Place<Runner> comeBack() {
            Thread.interrupted();
            if (takeReady()) {
                return null;
            }
            mutex.lock();
            try {
                return takeReady() ? null : idle.add(this);
            } finally {
                mutex.unlock();
            }
        }

        private boolean takeReady() {
            Runnable next = ready.poll();
            handed = next; // It is not among the idle, so nobody else hands it anything.
            return next != null;
        }

        private boolean awaitWork(WaitQueue.Place<Runner> place) {
            long since = System.nanoTime();
            while (inBurst && handed == null && System.nanoTime() - since < SPIN_NANOS) {
                Thread.yield();
            }
            for (long left = settings.keepAlive(); handed == null && left > 0 && !closed; ) {
                LockSupport.parkNanos(this, left);
                Thread.interrupted();
                left = settings.keepAlive() - (System.nanoTime() - since);
            }
            inBurst = System.nanoTime() - since < 2 * SPIN_NANOS;
            return handed != null || !retire(place);
        }

        private boolean retire(WaitQueue.Place<Runner> place) {
            mutex.lock();
            try {
                if (handed == null) {
                    place.leave();
                    count.decrementAndGet();
                }
                return handed == null;
            } finally {
                mutex.unlock();
            }
        }
    }
}
