package dev.coppice;

import static dev.coppice.Support.waitForever;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.tree.Node;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.LimitSnapshot;
import dev.coppice.test.ManualClock;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LimitTest extends Contract {

    @Override
    protected void configure(EngineBuilder builder) {
        builder.limit("one", 1, 3, ofSeconds(1)).limit("Five-Way", 5, 1000, HOUR).limit("tight", 3, 8, ofMillis(1));
    }

    private Task<Boolean> hold(Limit limit) {
        return runtime.spawnRoot("holder", () -> limit.call(this::startAndHold));
    }

    @Test
    void waitersAreServedInOrderAndOneThatIsCancelledTakesNothing(ManualClock clock) {
        Limit limit = runtime.limit("one");
        List<Integer> served = new CopyOnWriteArrayList<>();
        hold(limit);
        List<Task<Boolean>> waiters = IntStream.range(0, 3).mapToObj(i -> {
            clock.awaitIdle();
            return runtime.spawnRoot("waiter", () -> limit.call(() -> served.add(i)));
        }).toList();
        clock.awaitIdle();
        assertThatThrownBy(() -> runtime.runScope("stock", _ -> limit.run(() -> served.add(9))))
                .isInstanceOf(OverloadedException.class)
                .hasMessage("Limit 'one' is full (1 running, 3 waiting); refused stock. "
                        + "Raise coppice.limits.one.permits or max-waiters.");
        waiters.get(1).cancel();
        release.complete(null);
        clock.awaitIdle();
        assertThat(served).containsExactly(0, 2);
    }

    @Test
    void waitEndsAtMaxWaitOrAtTheDeadline(ManualClock clock) {
        Limit limit = runtime.limit("one");
        Task<Boolean> holder = hold(limit);
        clock.awaitIdle();
        Task<Integer> patient = runtime.spawnRoot("patient", () -> limit.call(() -> 1));
        Task<Integer> hurried = runtime.root("hurried").timeout(ofMillis(10)).spawn(() -> limit.call(() -> 1));
        clock.advance(ofSeconds(1));
        assertThatThrownBy(patient::join).isInstanceOf(OverloadedException.class).hasMessageContaining("max-wait");
        assertThatThrownBy(hurried::join).hasMessageContaining("waiting for limit 'one'");
        release.complete(null);
        holder.join();
    }

    @Test
    void shrinkingReturnsAtOnceAndGrowingServesWaiters(ManualClock clock) {
        Limit limit = runtime.limit("five_way");
        List<Task<Object>> calls = Stream.generate(
                () -> runtime.spawnRoot("call", () -> limit.call(() -> waitForever()))).limit(7).toList();
        clock.awaitIdle();
        limit.resize(6);
        assertThat(List.of(limit.inUse(), limit.waiting())).containsExactly(6, 1);
        limit.resize(1);
        assertThat(limit.inUse()).isEqualTo(6);
        Task<Integer> late = runtime.spawnRoot("late", () -> limit.call(limit::inUse));
        clock.awaitIdle();
        calls.forEach(Task::cancel);
        assertThat(late.join()).isOne();
    }

    @Test
    void childrenOfParentsThatHoldEveryPermitGetAClearError() {
        Limit limit = runtime.limit("five-way");
        CyclicBarrier together = new CyclicBarrier(5);
        List<Throwable> errors = runtime.map(limit, List.of(1, 2, 3, 4, 5), _ -> {
            together.await();
            Throwable error =
                    catchThrowable(() -> runtime.scope("s", s -> s.spawn("c", () -> limit.call(() -> 1)).join()));
            together.await();
            return error;
        });
        assertThat(errors).allSatisfy(error -> assertThat(error).hasMessageContaining("could deadlock"));
    }

    @Test
    void followUpOfAFinishedBatchItemMayWait(ManualClock clock) {
        Limit limit = runtime.limit("one");
        CancellationToken go = CancellationToken.create();
        runtime.runScope("s", scope -> {
            Task<Integer> followUp = runtime.map(limit, List.of(1), _ -> scope.spawn("follow-up", () -> {
                go.await();
                return limit.call(() -> 1);
            })).getFirst();
            hold(limit);
            clock.awaitIdle();
            go.cancel();
            clock.awaitIdle();
            release.complete(null);
            assertThat(followUp.join()).isOne();
        });
        clock.awaitIdle();
    }

    @Test
    void unknownNameListsTheKnownOnes() {
        assertThatThrownBy(() -> runtime.limit("two")).hasMessageContaining("[Five-Way, one, tight]");
    }

    @Test
    void millionAcquisitionsUnderChaosNeverExceedTheLimit() {
        Limit limit = runtime.limit("tight");
        AtomicInteger inside = new AtomicInteger();
        Map<Class<?>, LongAdder> outcomes = new ConcurrentHashMap<>();
        runtime.runScope("s", scope -> IntStream.range(0, 16).forEach(seed -> scope.spawn("caller", () -> {
            Random random = new Random(seed);
            for (int i = 0; i < 62_500; i++) {
                int dice = random.nextInt(1000);
                AtomicBoolean ran = new AtomicBoolean();
                Action<RuntimeException> call = () -> limit.run(() -> visit(inside, ran, dice));
                Throwable thrown = catchThrowable(switch (dice % 200) {
                    case 1 -> () -> runtime.runScope("timed", ofNanos(100_000), _ -> call.run());
                    case 2 -> () -> runtime.runScope("cancelled", inner -> {
                        Task<Void> task = inner.spawn("call", call);
                        Tasks.yieldNow();
                        task.cancel();
                        task.join();
                    });
                    default -> call::run;
                });
                assertThat(thrown instanceof OverloadedException && ran.get()).isFalse();
                outcomes.computeIfAbsent(thrown == null ? Void.class : thrown.getClass(), _ -> new LongAdder()).add(1);
            }
        })));
        assertThat(outcomes).containsOnlyKeys(Void.class, IllegalStateException.class, OverloadedException.class,
                DeadlineExceededException.class, TaskAbortedException.class);
        assertThat(limit.inUse() + limit.waiting()).isZero();
    }

    private static void visit(AtomicInteger inside, AtomicBoolean ran, int dice) {
        ran.set(true);
        try {
            assertThat(inside.incrementAndGet()).isLessThanOrEqualTo(3);
            if (dice == 0) {
                throw new IllegalStateException();
            }
            Tasks.sleep(ofNanos(dice < 3 ? 200_000 : 0));
        } finally {
            inside.decrementAndGet();
        }
    }

    @Test
    void mapKeepsTheOrderOfItsInput() {
        List<Integer> items = IntStream.range(0, 1000).boxed().toList();
        assertThat(runtime.<Integer, Integer>map(runtime.limit("five-way"), items, item -> item)).isEqualTo(items);
    }

    @Test
    void mapFailsAtOnceAndStartsNoMore() {
        Limit limit = runtime.limit("five-way");
        AtomicInteger begun = new AtomicInteger();
        assertThatThrownBy(() -> runtime.map(limit, IntStream.range(0, 1000).boxed().toList(), item -> {
            begun.incrementAndGet();
            return item == 1 ? Support.fail(boom) : waitForever();
        })).isSameAs(boom);
        assertThat(begun).hasValueBetween(1, 5);
        assertThat(runtime.snapshot().tasks().live()).isZero();
    }

    @Test
    void batchReadsLazilyAndLeavesPermitsForOthers(ManualClock clock) {
        Limit limit = runtime.limit("five-way");
        AtomicInteger read = new AtomicInteger();
        Iterable<Integer> endless = Stream.generate(read::incrementAndGet)::iterator;
        Task<Void> batch = runtime.spawnRoot("b",
                () -> runtime.batch(limit).maxConcurrency(2).forEach(endless, _ -> waitForever()));
        clock.awaitIdle();
        assertThat(limit.inUse()).isEqualTo(2);
        assertThat(read).hasValue(3);
        batch.cancel();
    }

    @Test
    void errorCallbackGetsFailuresAndRefusalsUnlessTheBatchWaits(ManualClock clock) {
        Batch batch = runtime.batch(runtime.limit("one"));
        assertThat(errorsOf(clock, batch)).containsExactly("2 OverloadedException", "1 IllegalStateException");
        assertThat(errorsOf(clock, batch.waitForPermits()))
                .containsExactly("1 IllegalStateException", "2 IllegalStateException");
    }

    private List<String> errorsOf(ManualClock clock, Batch batch) {
        List<String> errors = new CopyOnWriteArrayList<>();
        runtime.spawnRoot("b", () -> batch.forEach(List.of(1, 2), _ -> {
            Tasks.sleep(ofSeconds(2));
            throw boom;
        }, (item, error) -> errors.add(item + " " + error.getClass().getSimpleName())));
        clock.advance(HOUR);
        return errors;
    }

    @Test
    void theTotalWaitIsThatOfTheGate(ManualClock clock) {
        Limit limit = runtime.limit("one");
        Task<Boolean> holder = hold(limit);
        clock.awaitIdle();
        IntStream.range(0, 3).forEach(_ -> runtime.root("late").spawn(() -> catchThrowable(() -> limit.run(() -> {}))));
        clock.advance(ofSeconds(1));
        Task<Integer> served = runtime.spawnRoot("served", () -> limit.call(() -> 1));
        clock.advance(ofMillis(200));
        release.complete(null);
        assertThat(holder.join() && served.join() == 1).isTrue();
        LimitSnapshot seen = runtime.snapshot().limits().get("one");
        assertThat(seen.totalWait()).isEqualTo(ofMillis(3200));
        assertThat(runtime.snapshot().gates()).filteredOn(gate -> gate.name().equals("one")).singleElement()
                .returns(seen.totalWait(), GateSnapshot::totalWait).returns(5L, GateSnapshot::waits);
    }

    @Test
    void mapKeepsNothingOfAFinishedItemButItsResult() {
        AtomicReference<WeakReference<Object>> first = new AtomicReference<>();
        List<Integer> results = runtime.batch(runtime.limit("one")).waitForPermits().map(List.of(1, 2, 3), item -> {
            if (item == 1) {
                first.set(new WeakReference<>(Node.current()));
            } else if (item == 3) {
                Support.eventuallyCollected(first.get());
            }
            return item;
        });
        assertThat(results).containsExactly(1, 2, 3);
    }

    @Test
    void aWaitThatTheCallersDeadlineEndsIsCountedAndTimed(ManualClock clock) {
        Task<Boolean> holder = hold(runtime.limit("one"));
        clock.awaitIdle();
        Task<Integer> late =
                runtime.root("late").timeout(ofMillis(300)).spawn(() -> runtime.limit("one").call(() -> 1));
        clock.advance(ofMillis(500));
        release.complete(null);
        assertThat(holder.join() && late.joinOr(0) == 0).isTrue();
        assertThat(runtime.snapshot().gates()).contains(
                new GateSnapshot(GateSnapshot.Kind.LIMIT, "one", 1, 0, 0, false, ofMillis(500), Duration.ZERO, 0, 0,
                        List.of(), 1, 2, ofMillis(300), 1, ofMillis(500)));
    }
}
