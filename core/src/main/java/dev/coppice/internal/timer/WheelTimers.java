package dev.coppice.internal.timer;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.util.ErrorSurvival;
import dev.coppice.internal.util.Nanos;
import java.util.Timer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Real time, on a platform thread that owns a {@link TimerWheel}. Other threads reach it through two lock-free stacks,
 * so timers fire while every worker is busy, and nobody waits for the timer thread.
 *
 * <ol>
 *   <li>The thread publishes {@link #wakeAt} and then empties the inbox; a producer pushes and then reads
 *       {@code wakeAt}. One of them sees the other.
 *   <li>While timers keep arriving the thread only naps, so that producers of distant deadlines never have to wake it.
 *   <li>The commonest timer is cancelled while it is still on top of the inbox, and is popped without a trace. No entry
 *       is pushed twice, so that pop cannot suffer from ABA.
 * </ol>
 */
public final class WheelTimers implements Timers {

    /** A tick is 2^17 ns, about 131 microseconds. */
    private static final int TICK_BITS = 17;
    private static final long NAP = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long AWAKE = 0;

    private final long origin = System.nanoTime();
    private final TimerWheel<Alarm> wheel = new TimerWheel<>(Alarm::fire);
    private final AtomicReference<@Nullable Alarm> inbox = new AtomicReference<>();
    private final AtomicReference<@Nullable Alarm> withdrawn = new AtomicReference<>();
    private final AtomicLong wakeAt = new AtomicLong(AWAKE);
    private final AtomicBoolean running = new AtomicBoolean();
    private final LongAdder pending = new LongAdder();
    private final Consumer<Thread> starter;
    private volatile @Nullable Thread thread;
    private volatile boolean closed;
    /** The alarms whose actions ran out of memory, to be tried again. For the timer thread only. */
    private @Nullable Alarm starved;

    public WheelTimers(Consumer<Thread> starter) {
        this.starter = starter;
    }

    /** Whether the caller is a timer thread, and so must hand on anything that takes a lock. */
    public static boolean onTimerThread() {
        return Thread.currentThread() instanceof TimerThread;
    }

    @Override
    public long now() {
        return System.nanoTime() - origin;
    }

    @Override
    public Timer schedule(long due, Runnable action) {
        Alarm alarm = new Alarm(due, action);
        pending.increment();
        do {
            alarm.below = inbox.get();
        } while (!inbox.compareAndSet(alarm.below, alarm));
        if (!running.get() && running.compareAndSet(false, true)) {
            startThread();
        } else if (due < wakeAt.get() && wakeAt.getAndSet(AWAKE) != AWAKE) {
            LockSupport.unpark(thread);
        }
        return alarm;
    }

    @Override
    public void startPostponed() {
        if (!running.get() && inbox.get() != null && running.compareAndSet(false, true)) {
            startThread();
        }
    }

    private void startThread() {
        try {
            starter.accept(new TimerThread());
        } catch (OutOfMemoryError noThread) {
            running.set(false); // The alarm stays in the inbox, and the next one or the watchdog tries again.
        }
    }

    @Override
    public int pending() {
        return Math.max(0, pending.intValue());
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }

    private void keepTime() {
        boolean active = true;
        while (true) {
            active |= emptyInbox();
            retryStarved();
            wheel.advance(now() >>> TICK_BITS);
            if (closed && wheel.nextTick() == Long.MAX_VALUE && starved == null) {
                return;
            }
            active |= starved != null;
            long until = active ? Math.min(nextDue(), now() + NAP) : nextDue();
            wakeAt.set(active ? until : Nanos.FOREVER);
            boolean arrived = emptyInbox();
            if (!arrived || (active && nextDue() >= until)) {
                Thread.interrupted();
                LockSupport.parkNanos(this, starved == null ? until - now() : Math.min(NAP, until - now()));
            }
            active = wakeAt.getAndSet(AWAKE) == AWAKE || arrived;
        }
    }

    /** Stops at the first that fails again, since each failure costs a full collection. */
    private void retryStarved() {
        while (starved != null && starved.perform()) {
            starved = starved.below;
        }
    }

    private long nextDue() {
        long tick = wheel.nextTick();
        return tick > Nanos.FOREVER >>> TICK_BITS ? Nanos.FOREVER : tick << TICK_BITS;
    }

    private boolean emptyInbox() {
        Alarm alarm = inbox.getAndSet(null);
        boolean any = alarm != null;
        while (alarm != null) {
            Alarm below = alarm.below;
            alarm.below = null;
            if (Alarm.STATE.compareAndSet(alarm, Alarm.SENT, Alarm.FILED)) {
                wheel.add(alarm);
            }
            alarm = below;
        }
        for (alarm = withdrawn.getAndSet(null); alarm != null; ) {
            Alarm below = alarm.below;
            alarm.below = null;
            wheel.remove(alarm);
            alarm = below;
        }
        return any;
    }

    private final class TimerThread extends Thread {
        TimerThread() {
            super(null, null, "coppice-timer", 0, false);
            setDaemon(true);
        }

        @Override
        public void run() {
            do {
                thread = this;
                keepTime();
                running.set(false); // Pairs with schedule(): it pushes, and then reads running.
            } while (inbox.get() != null && running.compareAndSet(false, true));
        }
    }

    private final class Alarm extends TimerWheel.Entry implements Timer {
        static final int SENT = 0;
        static final int FILED = 1;
        static final int OVER = 2;
        static final AtomicIntegerFieldUpdater<Alarm> STATE =
                AtomicIntegerFieldUpdater.newUpdater(Alarm.class, "state");

        @SuppressWarnings("UnusedVariable") // Used through STATE.
        volatile int state;
        /** The next entry of the inbox or, once this one has left that, of the withdrawn or the starved stack. */
        @Nullable Alarm below;
        private @Nullable Runnable action;
        private boolean counted = true;

        Alarm(long due, Runnable action) {
            super(Math.ceilDiv(due, 1L << TICK_BITS));
            this.action = action;
        }

        void fire() {
            if (STATE.getAndSet(this, OVER) == OVER) {
                return;
            }
            if (!perform()) {
                below = starved;
                starved = this;
            }
        }

        /** Never throws, as every deadline depends on this thread. It answers false if it needs another try. */
        boolean perform() {
            try {
                if (counted) {
                    pending.decrement();
                    counted = false;
                }
                requireNonNull(action).run();
            } catch (OutOfMemoryError _) {
                return false;
            } catch (Throwable failure) {
                ErrorSurvival.report(failure);
            }
            return true;
        }

        @Override
        public void cancel() {
            int was = STATE.getAndSet(this, OVER);
            if (was == OVER) {
                return;
            }
            action = null;
            pending.decrement();
            if (was == SENT) {
                inbox.compareAndSet(this, below);
                return;
            }
            do {
                below = withdrawn.get();
            } while (!withdrawn.compareAndSet(below, this));
            if (closed) {
                LockSupport.unpark(thread);
            }
        }
    }
}
