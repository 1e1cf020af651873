package dev.coppice;

import static dev.coppice.Support.eventually;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.internal.EngineBuilder;
import dev.coppice.test.ManualClock;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PoolTest extends Contract {

    @Override
    protected void configure(EngineBuilder builder) {
        builder.blockingPool(4, 8, WhenFull.REFUSE).computePool(1, 1, WhenFull.WAIT).maxLiveTasks(100);
    }

    @Test
    void allThreadsStartBeforeAnythingQueuesAndTheThirteenthJobIsRefused() {
        runtime.runScope("s", scope -> {
            for (int job = 1; job <= 12; job++) {
                scope.spawnBlocking("job", this::startAndHold);
                assertThat(runtime.snapshot().blocking().threads()).isEqualTo(Math.min(job, 4));
                assertThat(runtime.snapshot().blocking().queued()).isEqualTo(Math.max(0, job - 4));
            }
            assertThatThrownBy(() -> scope.spawnBlocking("job", () -> 1))
                    .isInstanceOf(OverloadedException.class).hasMessageContaining("coppice.blocking.max-threads");
            assertThat(scope.task("spare").optional().spawnBlocking(() -> 1).joinOr(0)).isZero();
            release.complete(null);
        });
        assertThat(runtime.snapshot().blocking().refused()).isEqualTo(2);
    }

    @Test
    void cancelledJobLeavesTheQueueAtOnceAndTheWaitingSubmitterMovesUp(ManualClock clock) {
        AtomicBoolean ran = new AtomicBoolean();
        runtime.root("running").spawnCompute(this::startAndHold);
        Task<Void> queued = runtime.root("queued").spawnCompute(() -> ran.set(true));
        Task<Task<Integer>> submitter = runtime.spawnRoot("submitter", () -> runtime.root("j").spawnCompute(() -> 1));
        clock.advance(ofSeconds(3));
        assertThat(submitter.isDone()).isFalse();
        queued.cancel();
        assertThat(queued.isDone()).isTrue();
        Task<Integer> job = submitter.join();
        release.complete(null);
        assertThat(job.join()).isOne();
        assertThat(ran).isFalse();
        eventually(() -> runtime.snapshot().compute().completed() == 2);
        assertThat(runtime.snapshot().compute().totalWait()).isEqualTo(ofSeconds(3));
        assertThat(runtime.snapshot().compute().totalRun()).isEqualTo(ofSeconds(3));
    }

    @Test
    void submitterWaitsForRoomOnlyUntilItsDeadline() {
        Task<Boolean> running = runtime.root("running").spawnCompute(this::startAndHold);
        Task<Integer> queued = runtime.root("queued").spawnCompute(() -> 1);
        assertThatThrownBy(() -> runtime.scope("s", ofMillis(5), s -> s.task("j").spawnCompute(() -> 1).join()))
                .isInstanceOf(DeadlineExceededException.class);
        release.complete(null);
        assertThat(running.join() && queued.join() == 1).isTrue();
    }

    @Test
    void jobSubmittedAsTheLastThreadGoesIdleIsNotLost() {
        runtime.runScope("s", scope -> IntStream.range(0, 20_000)
                .forEach(i -> assertThat(scope.task("j").spawnCompute(() -> i).join()).isEqualTo(i)));
    }

    @Test
    void jobCancelledOnItsWayToAThreadFreesThatThread() {
        try (TaskRuntime tiny = TaskRuntime.builder().scheduler(type).blockingPool(1, 0, WhenFull.REFUSE).build()) {
            for (int i = 0; i < 2000; i++) {
                Task<Integer> job = tiny.root("job").spawnBlocking(() -> 1);
                job.cancel();
                job.joinOr(0);
            }
            assertThat(tiny.snapshot().blocking().refused()).isZero();
        }
    }

    @Test
    void jobCanSpawnAndAFullPoolOfParentsDoesNotHang() {
        Callable<Integer> parent = () -> runtime.scope(
                "inner", inner -> inner.spawn("t", () -> 1).join() + inner.spawnBlocking("b", () -> 1).join());
        assertThat(runtime.root("alone").spawnBlocking(parent).join()).isEqualTo(2);
        CyclicBarrier together = new CyclicBarrier(4);
        runtime.runScope("s", scope -> IntStream.range(0, 4).forEach(_ -> scope.spawnBlocking("parent", () -> {
            together.await();
            assertThatThrownBy(parent::call).hasMessageContaining("could deadlock");
            together.await();
        })));
    }

    @Test
    void submitThatRacesShutdownAlwaysResolves() {
        for (int round = 0; round < 300; round++) {
            ExecutorService executor = runtime.newBlockingExecutor();
            Task<Future<Integer>> submit = runtime.spawnRoot("submitter", () -> executor.submit(() -> 1));
            LockSupport.parkNanos(round * 100L);
            executor.shutdownNow();
            Future<Integer> future = submit.joinOr(CompletableFuture.completedFuture(0));
            eventually(() -> future.isDone() && executor.isTerminated());
        }
    }

    @Test
    void executorKeepsTheContractOfInvokeAllInvokeAnyAndTimedGet() throws Exception {
        Callable<Integer> slow = Support::waitForever;
        Callable<Integer> failing = () -> Support.fail(boom);
        for (ExecutorService executor : List.of(runtime.newExecutor(), runtime.newBlockingExecutor())) {
            assertThat(executor.invokeAll(List.of(() -> 1, failing))).map(Future::state)
                    .containsExactly(Future.State.SUCCESS, Future.State.FAILED);
            assertThat(executor.invokeAll(List.of(slow), 1, TimeUnit.MILLISECONDS).getFirst()).isCancelled();
            assertThat(executor.invokeAny(List.of(slow, failing, () -> 3))).isEqualTo(3);
            assertThatThrownBy(() -> executor.invokeAny(List.of(failing))).hasCause(boom);
            assertThatThrownBy(() -> executor.invokeAny(List.of(slow), 1, TimeUnit.MILLISECONDS))
                    .isInstanceOf(TimeoutException.class);
            Future<Integer> future = executor.submit(slow);
            assertThatThrownBy(() -> future.get(1, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
            executor.shutdown();
            assertThatThrownBy(() -> executor.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
            assertThat(executor.isTerminated()).isFalse();
            future.cancel(true);
            assertThat(executor.awaitTermination(1, TimeUnit.HOURS)).isTrue();
        }
    }

    @Test
    void shutdownNowReturnsWhatNeverStartedAndInterruptsTheRest() throws Exception {
        try (ExecutorService executor = runtime.newComputeExecutor()) {
            executor.submit(this::startAndBlock);
            Runnable queued = () -> {};
            executor.execute(queued);
            started.await();
            assertThat(executor.shutdownNow()).containsExactly(queued);
        }
    }

    @Test
    void aQueuedJobCannotStartOnceItsFutureIsCancelledWithoutInterrupt() {
        AtomicBoolean ran = new AtomicBoolean();
        try (ExecutorService executor = runtime.newComputeExecutor()) {
            executor.submit(this::startAndHold);
            CompletableFuture<?> queued = (CompletableFuture<?>) executor.submit(() -> ran.set(true));
            CompletableFuture<Boolean> ranByTheNextJob = queued.handle((_, _) -> {
                release.complete(null);
                return runtime.root("next").spawnCompute(ran::get).join();
            });
            assertThat(queued.cancel(false)).isTrue();
            assertThat(ranByTheNextJob).isCompletedWithValue(false);
        }
    }

    @Test
    void rootsAreRefusedFirstSoThatAdmittedWorkCanFinish() {
        runtime.runScope("s", scope -> {
            IntStream.range(0, 90).forEach(_ -> scope.spawn("t", this::startAndHold));
            assertThatThrownBy(() -> runtime.spawnRoot("r", () -> 1)).hasMessageContaining("coppice.tasks.max-live");
            IntStream.range(0, 10).forEach(_ -> scope.spawn("t", this::startAndHold));
            assertThatThrownBy(() -> scope.spawn("t", () -> 1)).isInstanceOf(OverloadedException.class);
            release.complete(null);
        });
        assertThat(runtime.snapshot().tasks().refused()).isEqualTo(2);
    }

    @Test
    void aJobThatWouldWaitForRoomOnItsOwnPoolIsRefusedAndACancelledJobFreesItsSubmitter(ManualClock clock) {
        CompletableFuture<Throwable> refusal = new CompletableFuture<>();
        runtime.root("running").spawnCompute(() -> {
            runtime.root("queued").spawnCompute(() -> 1);
            refusal.complete(catchThrowable(() -> runtime.root("third").spawnCompute(() -> 1)));
            startAndHold();
        });
        assertThat(refusal.join()).hasMessageContaining("could deadlock");
        Task<Task<Integer>> submitter =
                runtime.spawnRoot("submitter", () -> runtime.root("j").timeout(ofSeconds(1)).spawnCompute(() -> 1));
        clock.advance(ofSeconds(1));
        assertThatThrownBy(submitter.join()::join).isInstanceOf(DeadlineExceededException.class);
        release.complete(null);
        eventually(() -> runtime.snapshot().tasks().live() == 0);
    }
}
