package dev.coppice.internal.gate;

import dev.coppice.Priority;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Work;
import dev.coppice.internal.util.RecentMean;
import dev.coppice.internal.util.TimeSum;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;

/** What a gate has seen: its waits, its holds, and whom it has refused and why. Any thread may read it. */
final class GateStats {

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final List<Priority> PRIORITIES = List.of(Priority.values());
    private static final List<GateSnapshot.Reason> REASONS = List.of(GateSnapshot.Reason.values());

    final Refusals refusals = new Refusals();
    final RecentMean recentHold = new RecentMean();
    final RecentMean wholeHold = new RecentMean();
    final LongAdder cutHolds = new LongAdder();
    final TimeSum totalCutHold = new TimeSum();
    final Onset onset = new Onset();
    private final LongAdder holds = new LongAdder();
    private final TimeSum totalHold = new TimeSum();
    private final TimeSum totalWait = new TimeSum();
    private final AtomicLong evicted = new AtomicLong();
    private final AtomicLong withdrawn = new AtomicLong();
    private final RecentMean recentWait = new RecentMean();
    private final AtomicLongArray refused = new AtomicLongArray(PRIORITIES.size() * REASONS.size());
    private final AtomicReference<Second> second = new AtomicReference<>(new Second(0, 0, 0));
    /** When the queue last moved, or began. */
    volatile long movedAt;
    /** The longest hold since the last whole one. Threads race for it. */
    volatile long longestCutHold;

    void recordGranted(long waited, long now) {
        totalWait.add(waited);
        recentWait.add(waited);
        movedAt = now;
    }

    void recordEvicted(long waited) {
        evicted.incrementAndGet();
        totalWait.add(waited);
    }

    void recordWithdrawn(long waited, long now) {
        onset.noteTrouble(now);
        withdrawn.incrementAndGet();
        totalWait.add(waited);
    }

    /** For the thread that gives a permit back. */
    void recordHold(long held, Permit.Outcome outcome) {
        holds.increment();
        totalHold.add(held);
        if (outcome != Permit.Outcome.IGNORED) {
            recentHold.add(held);
        }
        if (outcome == Permit.Outcome.SUCCEEDED
                && !(ThreadState.currentWork() instanceof Work work && work.isCancelled())) {
            wholeHold.add(held);
            if (longestCutHold > 0) {
                longestCutHold = 0;
            }
        } else {
            cutHolds.increment();
            totalCutHold.add(held);
            if (held > longestCutHold) {
                longestCutHold = held;
            }
        }
    }

    void recordRefusal(Priority priority, GateSnapshot.Reason reason, long now) {
        Second last = second.get();
        long number = now / SECOND;
        if (number > last.number) {
            long total = refusals.count();
            second.compareAndSet(last, new Second(number, total, number == last.number + 1 ? total - last.before : 0));
        }
        onset.noteTrouble(now);
        refusals.record();
        refused.incrementAndGet(indexOf(priority, reason));
    }

    private static int indexOf(Priority priority, GateSnapshot.Reason reason) {
        return PRIORITIES.indexOf(priority) * REASONS.size() + REASONS.indexOf(reason);
    }

    /** The refusals in the last whole second. */
    private long shedRate(long now) {
        Second last = second.get();
        long age = now / SECOND - last.number;
        return age <= 0 ? last.previous : age == 1 ? refusals.count() - last.before : 0;
    }

    /** Puts the figures together. The baseline is zero if the gate's capacity knows none. */
    GateSnapshot snapshot(PermitGate gate, GateSnapshot.Kind kind, long baseline, double saturation, long now) {
        int waiting = gate.waiting();
        return new GateSnapshot(
                kind, gate.name(), gate.capacity(), gate.inUse(), waiting, gate.policy().isOverloaded(),
                Duration.ofNanos(baseline > 0 ? baseline : recentHold.nanos()),
                Duration.ofNanos(waiting == 0 ? 0 : Math.max(recentWait.nanos(), now - movedAt)),
                shedRate(now), refusals.count(), refusedBy(), withdrawn.get(),
                gate.granted() + evicted.get() + withdrawn.get(), totalWait.total(), holds.sum(), totalHold.total(),
                saturation);
    }

    private List<GateSnapshot.Refused> refusedBy() {
        List<GateSnapshot.Refused> counts = new ArrayList<>();
        for (Priority priority : PRIORITIES) {
            for (GateSnapshot.Reason reason : REASONS) {
                long count = refused.get(indexOf(priority, reason));
                if (count > 0) {
                    counts.add(new GateSnapshot.Refused(priority, reason, count));
                }
            }
        }
        return List.copyOf(counts);
    }

    /** The last second with a refusal: the count when it began, and the refusals in the second before it. */
    private record Second(long number, long before, long previous) {}
}
