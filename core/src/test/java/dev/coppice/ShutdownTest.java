package dev.coppice;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.waitForever;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.ShutdownSequence;
import dev.coppice.test.ManualClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class ShutdownTest extends Contract {

    @Test
    void idleRuntimeEndsWithoutSpendingItsBudgetAndLeavesNoThread() {
        runtime.runScope("s", HOUR, scope -> scope.spawnBlocking("b", () -> Tasks.sleep(ofMillis(1))));
        ShutdownReport report = runtime.shutdown(HOUR);
        assertThat(report.isClean()).isTrue();
        assertThat(runtime.shutdown(HOUR)).isSameAs(report);
        assertThatThrownBy(() -> runtime.spawnRoot("late", () -> 1)).isInstanceOf(OverloadedException.class);
        eventually(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("coppice-")));
    }

    @Test
    void workInFlightMayStillSpawnRootsDuringTheDrain() {
        Task<Task<Integer>> task = runtime.spawnRoot("listener", () -> {
            runtime.shutdownToken().await();
            return runtime.spawnRoot("follow-up", () -> 1);
        });
        ShutdownReport report = runtime.shutdown(HOUR);
        assertThat(task.join().join()).isOne();
        assertThat(report.finished()).isEqualTo(2);
    }

    @Test
    void whatOutlastsTheDrainIsCancelledAndWhatIgnoresThatIsReported() throws Exception {
        Task<Object> polite = runtime.spawnRoot("polite", () -> waitForever());
        Task<Boolean> stubborn = runtime.spawnRoot("stubborn", this::startAndHold);
        started.await();
        ShutdownReport report = runtime.shutdown(ofSeconds(1));
        release.complete(null);
        assertThat(report.cancelled()).isEqualTo(2);
        assertThat(report.stuck()).filteredOn(stuck -> stuck.path().equals("stubborn")).singleElement()
                .satisfies(stuck -> assertThat(stuck.stack().toString()).contains("stubbornly"));
        assertThatThrownBy(polite::join).hasMessageContaining("shutting down");
        assertThatThrownBy(stubborn::join).isInstanceOf(TaskAbortedException.class);
    }

    @Test
    void aSparedRootAndItsJobsGoOnAfterTheDrainAndMayStartThen() throws Exception {
        RootScope ordinary = runtime.rootScope(RootScope.MESSAGE, "ordinary");
        Task<Object> cancelled = runtime.spawnRoot("consumer", () -> ordinary.call(_ -> waitForever()));
        FutureTask<String> consumer = new FutureTask<>(() -> spared("first").call(_ -> {
            Task<Boolean> earlier = runtime.spawnRoot("earlier job", this::startAndHold);
            eventually(cancelled::isDone);
            FutureTask<String> next = new FutureTask<>(() -> spared("second").call(_ -> "second"));
            Thread.ofPlatform().start(next);
            Task<String> later = runtime.spawnRoot("later job", () -> next.get());
            release.complete(null);
            earlier.join();
            return later.join();
        }));
        Thread.ofPlatform().start(consumer);
        started.await();

        ShutdownSequence shutdown = Extensions.of(runtime).shutdown();
        shutdown.begin(HOUR, HOUR, Duration.ZERO);
        ShutdownReport report = shutdown.finish();
        assertThat(consumer.get()).isEqualTo("second");
        assertThat(List.of(report.finished(), report.cancelled())).containsExactly(4L, 1L);
    }

    private RootScope spared(String name) {
        RootScope root = runtime.rootScope(RootScope.MESSAGE, name);
        assertThat(root.spareAtShutdown()).isTrue();
        return root;
    }

    @Test
    void aRootThatShutdownHasCancelledCannotBeSpared() throws Exception {
        RootScope root = runtime.rootScope(RootScope.MESSAGE, "late");
        Thread consumer = Thread.ofPlatform().start(new FutureTask<>(() -> root.call(_ -> {
            started.countDown();
            return waitForever();
        })));
        started.await();
        Extensions.of(runtime).shutdown().begin(HOUR, HOUR, Duration.ZERO);
        consumer.join();
        assertThat(root.spareAtShutdown()).isFalse();
    }

    @Test
    void callbackOfTheShutdownTokenFindsTheRuntimeOpen() {
        runtime.shutdownToken().onCancel(() -> {
            Tasks.sleep(ofMillis(20));
            runtime.runScope("flush", _ -> started.countDown());
        });
        runtime.shutdown(HOUR);
        assertThat(started.getCount()).isZero();
    }

    @Test
    void taskCannotShutDownItsOwnRuntime() {
        assertThatThrownBy(runtime.spawnRoot("t", runtime::close)::join).hasMessageContaining("wait for itself");
    }

    @Test
    void servicesAreAskedToFinishLastStartedFirst() {
        List<String> finished = new CopyOnWriteArrayList<>();
        for (String name : List.of("first", "second", "third")) {
            runtime.supervise(name, token -> {
                CompletableFuture<Void> poll = new CompletableFuture<>();
                token.onCancel(() -> poll.complete(null));
                poll.get();
                finished.add(name);
            });
        }
        assertThat(runtime.shutdown(HOUR).isClean()).isTrue();
        assertThat(finished).containsExactly("third", "second", "first");
    }

    @Test
    void serviceIsRestartedWithCappedBackOffUntilItsBudgetIsSpent(ManualClock clock) {
        List<Long> starts = new CopyOnWriteArrayList<>();
        Task<Void> service = runtime.supervise("s", new RestartPolicy(ofSeconds(1), ofSeconds(4), 5, HOUR), _ -> {
            starts.add(clock.elapsed().toMillis());
            throw boom;
        });
        clock.advance(ofMinutes(1));
        assertThatThrownBy(service::join).isSameAs(boom);
        assertThat(starts).hasSize(6);
        List<Long> backOffs = List.of(1000L, 2000L, 4000L, 4000L, 4000L);
        for (int i = 0; i < 5; i++) {
            assertThat(starts.get(i + 1) - starts.get(i)).isBetween(backOffs.get(i) / 2, backOffs.get(i));
        }
        assertThat(runtime.snapshot().findings()).map(Finding::type).contains(Finding.Type.SERVICE_OUT_OF_RESTARTS);
    }

    @Test
    void aRootThatComesAfterTheDrainIsInTheReport() throws Exception {
        runtime.spawnRoot("t", () -> {
            catchThrowable(this::startAndBlock);
            catchThrowable(() -> runtime.spawnRoot("late", () -> 1));
        });
        started.await();
        Extensions.of(runtime).shutdown().begin(HOUR, HOUR, Duration.ZERO);
        assertThat(runtime.shutdown(HOUR).cancelled()).as("the late root, and the one that started it").isEqualTo(2);
    }

    @Test
    void workOutsideTheTreesIsCutShortOnceNewRootsAreRefused() {
        ShutdownSequence shutdown = Extensions.of(runtime).shutdown();
        CompletableFuture<Runnable> ended = new CompletableFuture<>();
        List<Throwable> seen = new CopyOnWriteArrayList<>();
        shutdown.expect("ended in time", () -> seen.add(boom)).run();
        ended.complete(shutdown.expect("stream", () -> {
            seen.add(catchThrowable(() -> runtime.spawnRoot("late", () -> 1)));
            ended.join().run();
        }));
        shutdown.begin(HOUR, HOUR, Duration.ZERO);
        assertThat(shutdown.finish().stuck()).isEmpty();
        assertThat(seen).singleElement().isInstanceOf(OverloadedException.class);
    }

    @Test
    void workOutsideTheTreesThatNeverEndsIsInTheReport() {
        Extensions.of(runtime).shutdown().expect("listener");
        assertThat(runtime.shutdown(ofMillis(20)).stuck()).map(ShutdownReport.Stuck::path).containsExactly("listener");
    }
}
