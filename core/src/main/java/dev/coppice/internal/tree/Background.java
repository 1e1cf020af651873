package dev.coppice.internal.tree;

import dev.coppice.Action;
import dev.coppice.internal.scheduler.JdkCarriers;
import java.util.Collection;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Runs what may block, such as hooks, callbacks and logging, each on its own virtual thread of the JDK's scheduler.
 *
 * <p>Such a thread cannot start if it needs a new carrier and the system refuses one. Its action is then postponed,
 * because the caller may be halfway through cancelling a tree.
 */
public final class Background {

    private final ThreadFactory factory;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final Queue<Job> postponed = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();

    public Background() {
        this(JdkCarriers::newThread);
    }

    Background(ThreadFactory factory) {
        this.factory = factory;
    }

    /** Starts {@code action}. If it throws, the log says that {@code what} failed. */
    public void run(String what, Action<? extends Exception> action) {
        Job job = new Job(what, action);
        unfinished.incrementAndGet();
        if (start(job)) {
            startPostponed();
        }
    }

    /** Logs for a thread that must not wait for the logger's lock. */
    public void warn(String message, @Nullable Throwable cause) {
        run("Logging", () -> Log.warn(message, cause));
    }

    /** Starts postponed actions until one is refused again. */
    public void startPostponed() {
        Job job = postponed.poll();
        while (job != null && start(job)) {
            job = postponed.poll();
        }
    }

    private boolean start(Job job) {
        Thread thread = null;
        try {
            thread = factory.newThread(job);
            threads.add(thread);
            thread.start();
            return true;
        } catch (OutOfMemoryError _) {
            postponed.add(job);
            if (thread != null) {
                threads.remove(thread);
            }
            return false;
        }
    }

    /** Whether no action is running or postponed. */
    public boolean isIdle() {
        return unfinished.get() == 0;
    }

    public Collection<Thread> threads() {
        return threads;
    }

    private final class Job implements Runnable {
        private final String what;
        private final Action<? extends Exception> action;
        /** The JDK queues a thread before it asks for a carrier, so one whose start failed may run all the same. */
        private final AtomicBoolean claimed = new AtomicBoolean();

        Job(String what, Action<? extends Exception> action) {
            this.what = what;
            this.action = action;
        }

        @Override
        public void run() {
            if (!claimed.compareAndSet(false, true)) {
                threads.remove(Thread.currentThread());
                return;
            }
            try {
                action.run();
            } catch (Throwable failure) {
                Log.warn(what + " failed.", failure);
            } finally {
                threads.remove(Thread.currentThread());
                unfinished.decrementAndGet();
            }
        }
    }
}
