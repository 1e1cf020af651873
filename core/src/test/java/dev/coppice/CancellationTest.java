package dev.coppice;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.spinUntil;
import static dev.coppice.Support.waitForever;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.internal.EngineBuilder;
import dev.coppice.test.ManualClock;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CancellationTest extends Contract {

    @Override
    protected void configure(EngineBuilder builder) {
        builder.maxLiveTasks(200_000);
    }

    @Test
    void chainOfAHundredThousandTasksIsCancelledWithoutAStackOverflow() throws Exception {
        Task<Object> root = runtime.spawnRoot("chain", () -> nest(100_000));
        started.await();
        root.cancel();
        assertThatThrownBy(root::join).isInstanceOf(TaskAbortedException.class);
        assertThat(runtime.snapshot().tasks().cancelled()).isEqualTo(100_001);
    }

    private Object nest(int depth) throws InterruptedException {
        return depth == 0
                ? startAndBlock()
                : runtime.scope("s", scope -> scope.spawn("t", () -> nest(depth - 1)).join());
    }

    @Test
    void markStaysAfterItIsSwallowed() throws Exception {
        List<Throwable> thrown = new CopyOnWriteArrayList<>();
        cancelOnceStarted(() -> {
            catchThrowable(this::startAndBlock);
            thrown.add(catchThrowable(Tasks::checkpoint));
            thrown.add(catchThrowable(() -> Tasks.sleep(HOUR)));
        });
        assertThat(thrown).hasSize(2).hasOnlyElementsOfType(TaskCancelledException.class);
    }

    @Test
    void shieldRunsToItsEndAndTheInterruptFollows() throws Exception {
        List<Boolean> flags = new CopyOnWriteArrayList<>();
        Task<Void> task = runtime.spawnRoot("t", () -> {
            Tasks.shield(HOUR, () -> {
                started.countDown();
                release.get();
                flags.add(Tasks.isCancelled());
            });
            flags.add(catchThrowable(Support::waitForever) instanceof InterruptedException);
        });
        started.await();
        task.cancel();
        release.complete(null);
        task.joinOr(null);
        assertThat(flags).containsExactly(false, true);
    }

    @Test
    void shieldHasADeadlineOfItsOwn() {
        assertThatThrownBy(() -> runtime.scope("s", _ -> Tasks.shield(ofMillis(1), () -> waitForever())))
                .isInstanceOf(DeadlineExceededException.class).hasMessageContaining("s > shield");
    }

    @Test
    void failureInShieldedCleanupIsAFailure() throws Exception {
        Task<Void> task = cancelOnceStarted(() -> {
            try {
                startAndBlock();
            } finally {
                Tasks.shield(HOUR, () -> Support.fail(boom));
            }
        });
        assertThatThrownBy(task::join).isSameAs(boom);
    }

    @Test
    void shieldsFailureSurvivesALaterOneThatIsCaught() throws Exception {
        Task<Void> task = cancelOnceStarted(() -> {
            catchThrowable(this::startAndBlock);
            try {
                Tasks.shield(HOUR, () -> Support.fail(boom));
            } finally {
                catchThrowable(() -> Tasks.shield(HOUR, () -> Support.fail(new ArithmeticException())));
            }
        });
        assertThatThrownBy(task::join).isSameAs(boom);
    }

    @Test
    void scopeWhoseChildJoinsACancelledCousinDoesNotPassForASuccess(ManualClock clock) {
        AtomicInteger succeeded = new AtomicInteger();
        for (int round = 0; round < 300; round++) {
            Task<Void> root = runtime.spawnRoot("root", () -> runtime.runScope("outer", outer -> {
                Task<Void> cousin = outer.spawn("cousin", () -> Tasks.sleep(HOUR));
                outer.spawn("parent", () -> {
                    runtime.runScope("inner", inner -> inner.spawn("joiner", cousin::join));
                    succeeded.incrementAndGet();
                });
                IntStream.range(0, 20).forEach(_ -> outer.spawn("filler", () -> Tasks.sleep(HOUR)));
            }));
            clock.awaitIdle();
            root.cancel();
            root.joinOr(null);
        }
        assertThat(succeeded).hasValue(0);
    }

    @Test
    void futuresCallbacksHoldUpNeitherAJoinerNorTheCancellation() throws Exception {
        Task<Boolean> task = runtime.spawnRoot("t", this::startAndHold);
        Task<Boolean> joiner = runtime.spawnRoot("joiner", task::join);
        CompletableFuture<Boolean> callback = task.toCompletableFuture().thenApply(_ -> joiner.join());
        release.complete(null);
        assertThat(callback.get()).isTrue();

        Task<Object> slow = runtime.spawnRoot("slow", this::startAndBlock);
        CompletableFuture<Object> future = slow.toCompletableFuture();
        CompletableFuture<Object> fallback = future.exceptionally(_ -> slow.joinOr("stopped"));
        future.completeExceptionally(boom);
        assertThat(fallback.get()).isEqualTo("stopped");
    }

    @Test
    void errorAfterCancellationIsStillAFailure() throws Exception {
        Task<Void> task = cancelOnceStarted(() -> {
            catchThrowable(this::startAndBlock);
            throw new LinkageError();
        });
        assertThatThrownBy(task::join).isInstanceOf(LinkageError.class);
    }

    @Test
    void interruptNeverOutlivesItsScope() {
        Set<Boolean> timedOut = new HashSet<>();
        runtime.runScope("outer", _ -> {
            for (int i = 0; i < 3000 || timedOut.size() < 2; i++) {
                long end = System.nanoTime() + ThreadLocalRandom.current().nextInt(400_000);
                runtime.runScope("inner", HOUR, outer -> timedOut.add(catchThrowable(() ->
                        runtime.runScope("racer", ofNanos(50_000), _ -> {
                            spinUntil(() -> System.nanoTime() > end);
                            Tasks.checkpoint();
                        })) != null));
                assertThat(Tasks.isCancelled()).isFalse();
            }
        });
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void somebodyElsesInterruptCancelsTheScopeAndIsRestored() {
        Thread caller = Thread.currentThread();
        Throwable thrown = catchThrowable(() -> runtime.scope("s", scope -> scope.spawn("a", () -> {
            caller.interrupt();
            return waitForever();
        }).join()));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(((TaskCancelledException) thrown).cancelCause()).isEqualTo(CancelCause.INTERRUPTED);
    }

    @Test
    void hookClosesASocketThatAnInterruptCannot() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Task<Socket> task = runtime.root("accept").spawnBlocking(() -> Tasks.onCancel(server::close, () -> {
                started.countDown();
                return server.accept();
            }));
            started.await();
            task.cancel();
            assertThatThrownBy(task::join).isInstanceOf(TaskAbortedException.class);
        }
    }

    @Test
    void stuckHookHoldsItsOwnBlockAndDelaysNoOther(ManualClock clock) {
        AtomicInteger fired = new AtomicInteger();
        Task<Object> stuck = runtime.root("stuck").timeout(HOUR)
                .spawn(() -> Tasks.onCancel(release::join, () -> waitForever()));
        Task<Object> other = runtime.root("other").timeout(HOUR).spawn(() -> {
            Tasks.onCancel(() -> fired.addAndGet(100), () -> {});
            return Tasks.onCancel(fired::incrementAndGet, () -> waitForever());
        });
        clock.advance(HOUR);
        assertThat(other.isDone()).isTrue();
        assertThat(fired).hasValue(1);
        assertThat(stuck.isDone()).isFalse();
        release.complete(null);
        assertThatThrownBy(stuck::join).isInstanceOf(DeadlineExceededException.class);
    }

    @Test
    void tokenWakesWaitersOnItAndItsChildrenButNotItsParent(ManualClock clock) {
        CancellationToken parent = CancellationToken.create();
        CancellationToken token = parent.child();
        CancellationToken child = token.child();
        List<Task<Boolean>> waiters = Stream.of(parent, token, child)
                .map(each -> runtime.spawnRoot("w", () -> each.await(HOUR))).toList();
        child.onCancel(started::countDown);
        child.onCancel(() -> release.complete(null)).close();
        clock.awaitIdle();
        token.cancel();
        clock.advance(HOUR);
        assertThat(waiters).map(Task::join).containsExactly(false, true, true);
        assertThat(token.child().isCancelled()).isTrue();
        assertThat(started.getCount()).isZero();
        assertThat(release).isNotDone();
    }

    private Task<Void> cancelOnceStarted(Action<Exception> body) throws InterruptedException {
        Task<Void> task = runtime.spawnRoot("t", body);
        started.await();
        task.cancel();
        eventually(task::isDone);
        return task;
    }
}
