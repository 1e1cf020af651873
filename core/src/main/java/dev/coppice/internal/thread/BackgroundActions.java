package dev.coppice.internal.thread;

import dev.coppice.Action;
import dev.coppice.internal.scheduler.JdkCarriers;
import dev.coppice.internal.util.ErrorSurvival;
import dev.coppice.internal.util.Log;
import dev.coppice.internal.util.ThrottledLog;
import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs what may block, such as hooks, callbacks and logging, each on its own virtual thread of the JDK's scheduler.
 *
 * <p>Such a thread cannot start if it needs a new carrier and the system refuses one. Its action is then postponed,
 * because the caller may be halfway through cancelling a tree.
 */
public final class BackgroundActions {

    private static final int WARNINGS_A_SECOND = 10;

    private final ThreadFactory factory;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final Queue<Pending> postponed = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();
    private final ThrottledLog log = new ThrottledLog(WARNINGS_A_SECOND, Duration.ofSeconds(1),
            (message, cause) -> run("Logging", () -> write(message, cause)));

    public BackgroundActions() {
        this(JdkCarriers::newThread);
    }

    BackgroundActions(ThreadFactory factory) {
        this.factory = factory;
    }

    /** Starts {@code action}. If it throws, the log says that {@code what} failed. */
    public void run(String what, Action<? extends Exception> action) {
        Pending pending = new Pending(what, action);
        unfinished.incrementAndGet();
        if (start(pending)) {
            startPostponed();
        }
    }

    /** Logs for a thread that must not wait for the logger's lock. A flood is thinned out. */
    public void warn(String message, @Nullable Throwable cause) {
        log.warn(() -> message, cause);
    }

    /** A logger that fails must not be told of that in a warning, which would fail again. */
    private static void write(String message, @Nullable Throwable cause) {
        try {
            Log.warn(message, cause);
        } catch (RuntimeException | Error failure) {
            ErrorSurvival.report(failure);
        }
    }

    /** Says how many warnings were left out since this was last called, if any were. */
    public void reportOmitted() {
        log.flush();
    }

    /** Starts postponed actions until one is refused again. */
    public void startPostponed() {
        Pending pending = postponed.poll();
        while (pending != null && start(pending)) {
            pending = postponed.poll();
        }
    }

    /**
     * The JDK queues a thread before it asks for a carrier. So one whose start fails may run all the same, but can
     * never be woken. So the action waits for word that the start succeeded, and otherwise goes to another thread.
     */
    private boolean start(Pending pending) {
        Semaphore started;
        try {
            started = new Semaphore(0);
            factory.newThread(() -> {
                started.acquireUninterruptibly();
                perform(pending);
            }).start();
        } catch (OutOfMemoryError _) {
            postponed.add(pending);
            return false;
        }
        started.release();
        return true;
    }

    private void perform(Pending pending) {
        try {
            threads.add(Thread.currentThread());
            pending.action().run();
        } catch (Throwable failure) {
            warn(pending.what() + " failed.", failure);
        } finally {
            threads.remove(Thread.currentThread());
            unfinished.decrementAndGet();
        }
    }

    /** Whether no action is running or postponed. */
    public boolean isIdle() {
        return unfinished.get() == 0;
    }

    /** Whether each unfinished action has begun, and its thread is {@code blocked}. */
    public boolean isAtRest(Predicate<Thread> blocked) {
        int before = unfinished.get();
        return threads.stream().filter(blocked).count() == before && unfinished.get() == before;
    }

    private record Pending(String what, Action<? extends Exception> action) {}
}
