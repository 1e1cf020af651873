package dev.coppice.internal.thread;

import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.timer.WheelTimers;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Looks at each cancelled thread, and again every few milliseconds, to interrupt it once it is in a safe wait.
 *
 * <ol>
 *   <li>Whoever finds a thread's innermost node cancelled calls {@link #watch}. A look that ends the watch removes the
 *       thread and then reads that node again. So no cancelled thread goes unwatched.
 *   <li>It keeps real time, on timers of its own, since a thread moves on even while a test's clock stands still.
 *   <li>The looks run on the {@link InterruptDispatcher}, because an interrupt can block.
 * </ol>
 */
public final class InterruptPoller {

    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);
    /** Many threads that stay in unsafe waits share about a thousand looks a second. */
    private static final long PAUSE_PER_THREAD = TimeUnit.MILLISECONDS.toNanos(1);

    public final SafeWaits safeWaits = new SafeWaits();
    private final InterruptDispatcher dispatcher;
    private final Timers timers = new WheelTimers(Thread::start);
    private final Set<InterruptHandshake> watched = ConcurrentHashMap.newKeySet();

    public InterruptPoller(InterruptDispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    /** Takes a look at once, on another thread, and keeps watching. It does not block. */
    void lookNow(InterruptHandshake thread) {
        dispatcher.execute(thread::interruptIfCancelled);
    }

    /** Watches a thread from a moment on, unless it is being watched. It does not block. */
    void watch(InterruptHandshake thread) {
        if (watched.add(thread)) {
            lookLater(thread, timers.now());
        }
    }

    private void lookLater(InterruptHandshake thread, long since) {
        long now = timers.now();
        long longest = Math.max(LONGEST_PAUSE, watched.size() * PAUSE_PER_THREAD);
        timers.schedule(now + Math.clamp((now - since) / 4, SHORTEST_PAUSE, longest), () -> {
            if (thread.work instanceof Work work && work.isCancelled()) {
                dispatcher.execute(() -> look(thread, since));
            } else {
                forget(thread);
            }
        });
    }

    private void look(InterruptHandshake thread, long since) {
        boolean again = false;
        try {
            if (thread.work instanceof Work work && work.isCancelled()) {
                again = !work.isForced(); // Read first, so that the last look is a forced one.
                work.fireHooks();
                thread.interruptIfCancelled();
            }
        } finally {
            if (again) {
                lookLater(thread, since);
            } else {
                forget(thread);
            }
        }
    }

    private void forget(InterruptHandshake thread) {
        watched.remove(thread);
        if (thread.work instanceof Work work && work.isCancelled() && !work.isForced()) {
            watch(thread);
        }
    }

    /** Asks again for a thread that the system has refused. */
    public void startPostponed() {
        timers.startPostponed();
    }

    public void close() {
        timers.close();
    }
}
