package dev.coppice.internal.tree;

import dev.coppice.internal.thread.InterruptDispatcher;
import dev.coppice.internal.thread.InterruptPoller;
import dev.coppice.internal.timer.WheelTimers;

/** The threads that deliver one runtime's cancellations, and the times that govern them. */
public record Cancellations(
        CleanupTimes times, InterruptDispatcher dispatcher, InterruptPoller poller, CancellationChaser chaser) {
    public static Cancellations start(CleanupTimes times, RootRegistry roots) {
        InterruptDispatcher dispatcher = new InterruptDispatcher(Thread::start);
        return new Cancellations(times, dispatcher, new InterruptPoller(dispatcher),
                new CancellationChaser(roots, dispatcher, times.repeatAfter()));
    }

    /** Runs something that takes a lock: here, unless that would make every timer wait for it. */
    public void offTimerThread(Runnable action) {
        if (WheelTimers.onTimerThread()) {
            dispatcher.execute(action);
        } else {
            action.run();
        }
    }

    /** Asks again for each thread that the system has refused, and that work is waiting for. */
    public void startPostponed() {
        poller.startPostponed();
        dispatcher.summon();
    }

    public void close() {
        poller.close();
        dispatcher.close();
    }
}
