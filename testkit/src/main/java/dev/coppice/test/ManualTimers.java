package dev.coppice.test;

import dev.coppice.internal.timer.Timers;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Timer;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/** Timers in the order of their times, and those with the same time in the order in which they were set. */
final class ManualTimers implements Timers {

    private final NavigableMap<Key, Runnable> due = new ConcurrentSkipListMap<>(
            Comparator.comparingLong(Key::time).thenComparingLong(Key::sequence));
    private final AtomicLong sequence = new AtomicLong();
    private final AtomicLong now = new AtomicLong();

    /** Fires the next timer if it is due by {@code target}, and otherwise moves to that time and answers false. */
    boolean step(long target) {
        Map.Entry<Key, Runnable> next = due.firstEntry();
        if (next == null || next.getKey().time() > target) {
            now.accumulateAndGet(target, Math::max);
            return false;
        }
        if (due.remove(next.getKey()) != null) {
            now.accumulateAndGet(next.getKey().time(), Math::max);
            next.getValue().run();
        }
        return true;
    }

    @Override
    public long now() {
        return now.get();
    }

    @Override
    public Timer schedule(long time, Runnable action) {
        Key key = new Key(time, sequence.getAndIncrement());
        due.put(key, action);
        return () -> due.remove(key);
    }

    @Override
    public int pending() {
        return due.size();
    }

    @Override
    public void close() {
        // There is no thread to stop.
    }

    private record Key(long time, long sequence) {}
}
