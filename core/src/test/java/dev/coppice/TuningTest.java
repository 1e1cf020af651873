package dev.coppice;

import static dev.coppice.Support.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.internal.Engine;
import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.pool.PoolSettings;
import dev.coppice.internal.pool.ThreadPool;
import dev.coppice.internal.task.TaskNode;
import dev.coppice.spi.ConnectionGate;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spi.Permit;
import dev.coppice.spi.Tunable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TuningTest extends Contract {

    @Override
    protected void configure(EngineBuilder builder) {
        builder.limit("one", 1, 1, HOUR).blockingPool(1, 1, WhenFull.REFUSE);
    }

    private void change(String prefix, Map<String, Object> changes) {
        Tunable tunable = Extensions.of(runtime).diagnostics().tunables().stream()
                .filter(each -> each.prefix().equals(prefix))
                .findAny().orElseThrow();
        Map<String, Object> values = new HashMap<>(tunable.values().get());
        values.putAll(changes);
        tunable.change().accept(values);
        assertThat(tunable.values().get()).isEqualTo(values);
    }

    @Test
    void aLimitServesItsWaitersAsItGrowsAndTakesItsOtherSettings() {
        Limit limit = runtime.limit("one");
        List<Task<Boolean>> callers = Stream.generate(() -> runtime.spawnRoot("caller", () ->
                limit.call(this::startAndHold))).limit(2).toList();
        try {
            eventually(() -> limit.waiting() == 1);
            change("coppice.limits.one", Map.of("permits", 2, "max-wait", ofMillis(1)));
            assertThat(limit.inUse()).isEqualTo(2);
            assertThatThrownBy(() -> limit.run(() -> {})).hasMessageContaining("no permit within 1 ms");
            change("coppice.limits.one", Map.of("max-waiters", 0));
            assertThatThrownBy(() -> limit.run(() -> {})).hasMessageContaining("is full");

            assertThatThrownBy(() -> change("coppice.limits.one", Map.of("adaptive", true, "permits", 100)))
                    .isInstanceOf(InvalidSettingException.class);
            assertThat(limit.permits()).isEqualTo(2);
            change("coppice.limits.one", Map.of("adaptive", true, "permits", 100, "max-waiters", 5));
            assertThat(limit.permits()).isEqualTo(16);
            change("coppice.limits.one", Map.of("adaptive", false));
            assertThat(limit.permits()).isEqualTo(100);
        } finally {
            release.complete(null);
        }
        callers.forEach(Task::join);
    }

    @Test
    void aPoolStartsItsQueuedJobsAsItGrowsAndCanBeMadeToWait() {
        Task<Boolean> first = runtime.root("first").spawnBlocking(this::startAndHold);
        Task<Integer> queued = runtime.root("queued").spawnBlocking(() -> 1);
        Task<Integer> patient;
        try {
            change("coppice.blocking", Map.of("max-threads", 2));
            assertThat(queued.join()).isOne();

            change("coppice.blocking", Map.of("max-threads", 1, "queue-capacity", 0));
            assertThatThrownBy(() -> runtime.root("surplus").spawnBlocking(() -> 1)).hasMessageContaining("is full");
            change("coppice.blocking", Map.of("when-full", WhenFull.WAIT));
            patient = runtime.spawnRoot("submitter", () -> runtime.root("patient").spawnBlocking(() -> 2).join());
            eventually(() -> runtime.snapshot().blocking().queued() == 1);
        } finally {
            release.complete(null);
        }
        assertThat(List.of(first.join(), patient.join())).containsExactly(true, 2);
    }

    @Test
    void theBoundOnTasksCanBeLowered() {
        change("coppice.tasks", Map.of("max-live", 1));

        assertThatThrownBy(() -> runtime.runScope("s", scope -> {
            scope.spawn("first", this::startAndBlock);
            scope.spawn("second", () -> 1);
        })).hasMessageContaining("(1 of 1)");
    }

    @Test
    void aConnectionGateThatIsOrderedAndThenNoLongerStillServesItsWaiter() {
        ConnectionGate gate = Extensions.of(runtime).addConnectionGate("pool", false);
        Permit first = gate.tryEnter(1);
        gate.setOrdered(true);
        Task<ConnectionGate.Turn> second = runtime.spawnRoot("borrower", () -> gate.enter(HOUR));
        eventually(() -> runtime.snapshot().gates().getLast().waiting() == 1);
        assertThat(second.isDone()).isFalse();

        gate.setOrdered(false);
        first.release(Permit.Outcome.SUCCEEDED);
        second.join().release(Permit.Outcome.IGNORED);

        assertThat(runtime.snapshot().gates().getLast()).extracting("inUse", "waiting").containsOnly(0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aConnectionGateHeedsPrioritiesOnlyIfItIsOrdered(boolean ordered) {
        ConnectionGate gate = Extensions.of(runtime).addConnectionGate("pool", ordered);
        Permit first = gate.tryEnter(1);
        List<Priority> arrivals = List.of(Priority.values()).reversed();
        List<Priority> served = new CopyOnWriteArrayList<>();
        List<Task<?>> clients = new ArrayList<>();
        for (Priority priority : arrivals) {
            RootScope borrower = runtime.rootScope("request", "borrower").priority(priority);
            clients.add(runtime.spawnRoot("client", () -> borrower.run(_ -> {
                Permit turn = gate.enter(HOUR);
                served.add(priority);
                turn.release(Permit.Outcome.SUCCEEDED);
            })));
            eventually(() -> runtime.snapshot().gates().getLast().waiting() == arrivals.indexOf(priority) + 1);
        }

        first.release(Permit.Outcome.SUCCEEDED);

        clients.forEach(Task::join);
        assertThat(served).isEqualTo(ordered ? arrivals.reversed() : arrivals);
    }

    @Test
    void aJobThatGotItsPermitAsThePoolShrankStillGetsAThread() {
        AtomicReference<ThreadPool> pool = new AtomicReference<>();
        // When its second thread starts, the third job has its permit and no thread yet.
        pool.set(new ThreadPool(PoolSettings.blocking(1, 10, WhenFull.REFUSE, true),
                Engine.of(runtime).context().timers(), thread -> {
                    if (thread.getName().endsWith("-1")) {
                        pool.get().configure(1, 10, WhenFull.REFUSE);
                    }
                    thread.start();
                }));
        CountDownLatch running = new CountDownLatch(3);
        List<TaskNode<Boolean>> jobs = Stream.generate(() -> Engine.of(runtime).root("job").spawnOn(pool.get(), () -> {
            running.countDown();
            return running.await(1, TimeUnit.HOURS);
        })).limit(3).toList();

        pool.get().configure(3, 10, WhenFull.REFUSE);

        assertThat(jobs).allMatch(Task::join);
        pool.get().close();
    }
}
