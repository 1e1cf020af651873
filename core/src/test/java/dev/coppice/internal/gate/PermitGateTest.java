package dev.coppice.internal.gate;

import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Priority;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PermitGateTest {
    private static final GateLabel LABEL = new GateLabel(GateSnapshot.Kind.LIMIT, "gate", "");

    private final AtomicLong now = new AtomicLong();
    private final Timers clock = new SetClock(now);

    private static Counting join(PermitGate gate) {
        Counting waiter = new Counting();
        gate.join(waiter, Waiter.Mode.WAIT_IF_ROOM);
        return waiter;
    }

    @Test
    void everyWaitIsTimedHoweverItEnds() {
        PermitGate gate = new PermitGate(LABEL, 1, 3, clock);
        Permit held = gate.tryAcquire(PermitRequest.ANONYMOUS);
        Counting withdrawn = join(gate);
        Counting evicted = join(gate);
        Counting granted = join(gate);
        assertThat(join(gate).refusal()).isEqualTo(Waiter.Refusal.QUEUE_FULL);
        now.set(1);
        gate.withdraw(withdrawn);
        now.set(20);
        gate.evict(evicted, Waiter.Refusal.WAITED_TOO_LONG);
        now.set(300);
        held.release(Permit.Outcome.SUCCEEDED);

        assertThat(Stream.of(withdrawn, evicted, granted).map(Waiter::state))
                .containsExactly(Waiter.State.WITHDRAWN, Waiter.State.REFUSED, Waiter.State.GRANTED);
        assertThat(gate.snapshot()).isEqualTo(
                new GateSnapshot(LABEL.kind(), "gate", 1, 1, 0, false, ofNanos(300), Duration.ZERO, 0, 2,
                        List.of(new GateSnapshot.Refused(Priority.NORMAL, GateSnapshot.Reason.FULL, 1),
                                new GateSnapshot.Refused(Priority.NORMAL, GateSnapshot.Reason.TIMEOUT, 1)),
                        1, 4, ofNanos(321), 1, ofNanos(300)));
    }

    @Test
    void aPermitComesBackOnce() {
        PermitGate gate = new PermitGate(LABEL, 2, 0, clock);
        Permit first = gate.tryAcquire(PermitRequest.ANONYMOUS);
        gate.tryAcquire(PermitRequest.ANONYMOUS);
        first.release(Permit.Outcome.FAILED);
        first.release(Permit.Outcome.FAILED);
        assertThat(gate.inUse()).isOne();
    }

    @Test
    void aCapacityLearnsFromOutcomesAndItsGrowthServesWaiters() {
        List<String> seen = new ArrayList<>();
        PermitGate gate = new PermitGate(LABEL, new Capacity() {
            @Override
            public int permits() {
                return 1 + seen.size();
            }

            @Override
            public Capacity resized(int permits) {
                return this;
            }

            @Override
            public boolean adapts() {
                return true;
            }

            @Override
            public void observe(long at, long held, long latency, Permit.Outcome outcome, int inUse, int waiting) {
                seen.add(outcome + " at " + at + " after " + held);
            }
        }, 9, clock, (_, _) -> OverloadPolicy.NONE);
        now.set(5);
        Permit held = gate.tryAcquire(PermitRequest.ANONYMOUS);
        List<Counting> waiters = List.of(join(gate), join(gate), join(gate));
        now.set(12);
        held.release(Permit.Outcome.OVERLOADED);
        assertThat(seen).containsExactly("OVERLOADED at 12 after 7");
        assertThat(waiters).map(Waiter::state)
                .containsExactly(Waiter.State.GRANTED, Waiter.State.GRANTED, Waiter.State.WAITING);
    }

    @Test
    void everyHoldIsTimed() {
        PermitGate gate = new PermitGate(LABEL, 1, 0, clock);
        IntStream.range(0, 100_000).forEach(call -> hold(gate, call % 2 == 0 ? 100 : 1900));
        assertThat(gate.snapshot().holds()).isEqualTo(100_000);
        assertThat(gate.snapshot().totalHold()).isEqualTo(ofNanos(100_000_000));
    }

    private void hold(PermitGate gate, long nanos) {
        Permit permit = gate.tryAcquire(PermitRequest.ANONYMOUS);
        now.addAndGet(nanos);
        permit.release(Permit.Outcome.SUCCEEDED);
    }

    @Test
    void ofGrantWithdrawalAndEvictionExactlyOneWins() {
        Set<Waiter.State> winners = new HashSet<>();
        try (ExecutorService threads = Executors.newFixedThreadPool(3)) {
            for (int round = 0; round < 6000; round++) {
                PermitGate gate = new PermitGate(LABEL, 1, 1, clock);
                Permit held = gate.tryAcquire(PermitRequest.ANONYMOUS);
                Counting waiter = join(gate);
                AtomicInteger wins = new AtomicInteger();
                List<Runnable> rivals = new ArrayList<>(List.of(
                        () -> held.release(Permit.Outcome.SUCCEEDED),
                        () -> wins.addAndGet(gate.withdraw(waiter) ? 1 : 0),
                        () -> wins.addAndGet(gate.evict(waiter, Waiter.Refusal.QUEUE_FULL) ? 1 : 0)));
                Collections.rotate(rivals, round);
                rivals.stream().map(rival -> CompletableFuture.runAsync(rival, threads)).toList()
                        .forEach(CompletableFuture::join);
                assertThat(gate.inUse()).isEqualTo(waiter.permit() == null ? 0 : 1).isEqualTo(1 - wins.get());
                assertThat(List.of(waiter.woken.get(), gate.waiting())).containsExactly(1, 0);
                winners.add(waiter.state());
            }
        }
        assertThat(winners).containsOnly(Waiter.State.GRANTED, Waiter.State.REFUSED, Waiter.State.WITHDRAWN);
    }

    private static final class Counting extends Waiter {
        final AtomicInteger woken = new AtomicInteger();

        Counting() {
            super(PermitRequest.ANONYMOUS, Nanos.FOREVER);
        }

        @Override
        protected void wake() {
            woken.incrementAndGet();
        }
    }
}
