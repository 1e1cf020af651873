package dev.coppice;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.waitForever;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.internal.EngineBuilder;
import dev.coppice.internal.task.TaskNode;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Wait;
import dev.coppice.internal.tree.Node;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.ShutdownSequence;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What cancelled code may still do, and how it is made to stop. */
class GraceTest extends Contract {

    @Override
    protected void configure(EngineBuilder builder) {
        builder.grace(HOUR).interruptAgainAfter(Duration.ZERO);
    }

    private TaskRuntimeBuilder another() {
        return TaskRuntime.builder().scheduler(type).workers(2);
    }

    /** Runs {@code body} in a task that has just been cancelled, and returns its result. */
    private static <T> T cancelled(TaskRuntime on, Callable<T> body) {
        CompletableFuture<Task<?>> self = new CompletableFuture<>();
        CompletableFuture<T> result = new CompletableFuture<>();
        self.complete(on.spawnRoot("t", () -> {
            try {
                self.join().cancel();
                result.complete(body.call());
            } catch (Throwable failure) {
                result.completeExceptionally(failure);
            }
        }));
        eventually(self.join()::isDone);
        return result.join();
    }

    private static boolean flag() {
        return Thread.currentThread().isInterrupted();
    }

    @Test
    void eachWayOfNoticingLeavesTheFlagClearForCleanup() {
        List<Action<Exception>> ways = List.of(
                Tasks::checkpoint, Tasks::isCancelled, () -> Tasks.sleep(HOUR), () -> waitForever(),
                () -> runtime.runScope("inner", _ -> {}), () -> Tasks.onCancel(() -> {}, () -> {}));
        for (Action<Exception> way : ways) {
            assertThat(cancelled(runtime, () -> {
                boolean before = flag();
                catchThrowable(way::run);
                boolean after = flag();
                Tasks.shield(HOUR, () -> {});
                catchThrowable(Tasks::checkpoint);
                return List.of(before, after, flag());
            })).containsExactly(false, false, false);
        }
    }

    @Test
    void aChildsFailureLeavesItsJoinersFlagClear() {
        AtomicBoolean flag = new AtomicBoolean(true);
        assertThatThrownBy(() -> runtime.runScope("s", scope -> {
            try {
                scope.spawn("child", () -> Support.<Integer>fail(boom)).join();
            } finally {
                flag.set(flag());
            }
        })).isSameAs(boom);
        assertThat(flag).isFalse();
    }

    @Test
    void afterTheGraceALoopOnTheFlagEndsThoughItOpensNewScopes() {
        try (TaskRuntime brief = another().grace(ofMillis(20)).interruptAgainAfter(Duration.ZERO).build()) {
            assertThat(cancelled(brief, () -> {
                do {
                    catchThrowable(() -> brief.runScope("again", _ -> Tasks.checkpoint()));
                } while (!Thread.interrupted());
                catchThrowable(Tasks::checkpoint);
                return flag();
            })).isTrue();
        }
    }

    @Test
    void cleanupThatMerelyOutlastsTheGraceKeepsAClearFlag() {
        try (TaskRuntime brief = another().grace(Duration.ZERO).build()) {
            assertThat(cancelled(brief, () -> {
                catchThrowable(Tasks::checkpoint);
                catchThrowable(Tasks::checkpoint);
                return flag();
            })).isFalse();
        }
    }

    @Test
    void codeThatSwallowsItsInterruptsGetsMore() {
        try (TaskRuntime insistent = another().interruptAgainAfter(ofMillis(20)).build()) {
            assertThat(cancelled(insistent, () -> Stream.generate(() -> catchThrowable(Support::waitForever)).limit(3)
                    .toList())).hasOnlyElementsOfType(InterruptedException.class);
        }
    }

    @Test
    void shutdownInterruptsAgainOnlyLateInItsCleanupPhase() throws Exception {
        TaskRuntime closing = another().interruptAgainAfter(ofMillis(10)).build();
        ShutdownSequence shutdown = Extensions.of(closing).shutdown();
        CompletableFuture<Long> leftAtTheSecond = new CompletableFuture<>();
        closing.spawnRoot("t", () -> {
            catchThrowable(this::startAndBlock);
            catchThrowable(Support::waitForever);
            leftAtTheSecond.complete(shutdown.remaining().toNanos());
        });
        started.await();
        shutdown.begin(ofSeconds(1), ofSeconds(1), Duration.ZERO);
        assertThat(leftAtTheSecond.get()).isLessThanOrEqualTo(ofMillis(100).toNanos());
        closing.close();
    }

    @Test
    void somebodyElsesInterruptSurvivesTheThrowAndTheScope() {
        assertThatThrownBy(() -> runtime.runScope("s", scope -> {
            catchThrowable(scope.spawn("child", () -> Support.<Integer>fail(boom))::join);
            Thread.currentThread().interrupt();
            Tasks.checkpoint();
        })).isSameAs(boom);
        assertThat(Thread.interrupted()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"child", "gate", "shield", "shield with a checkpoint"})
    void somebodyElsesInterruptSurvivesThoughOursWasConsumed(String during) {
        Thread owner = Thread.currentThread();
        assertThatThrownBy(() -> runtime.runScope("s", scope -> {
            scope.spawn("slow", () -> {
                catchThrowable(this::startAndBlock);
                if (during.equals("child")) {
                    eventually(() -> LockSupport.getBlocker(owner) instanceof Wait wait && wait.kind().equals("child"));
                    owner.interrupt();
                }
            });
            started.await();
            scope.spawn("failing", () -> Support.<Integer>fail(boom));
            catchThrowable(Support::waitForever);
            if (during.equals("gate")) {
                ThreadState.current().holdInterrupts();
                owner.interrupt();
                ThreadState.current().allowInterrupts();
            } else if (during.equals("shield")) {
                Tasks.shield(HOUR, owner::interrupt);
            } else if (during.equals("shield with a checkpoint")) {
                catchThrowable(() -> Tasks.shield(HOUR, () -> {
                    owner.interrupt();
                    Tasks.checkpoint();
                }));
            }
        })).isSameAs(boom);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void aTaskThatHasFailedByItselfIsNotChased() {
        try (TaskRuntime insistent = another().interruptAgainAfter(ofMillis(20)).build()) {
            CompletableFuture<Throwable> afterwards = new CompletableFuture<>();
            Semaphore chased = new Semaphore(0);
            insistent.spawnRoot("failed", () -> {
                ((TaskNode<?>) Node.current()).failObserved(boom);
                afterwards.complete(catchThrowable(chased::acquire));
            });
            cancelled(insistent, () -> Stream.generate(() -> catchThrowable(Support::waitForever)).limit(4).toList());
            chased.release();
            assertThat(afterwards.join()).isNull();
        }
    }

    @Test
    void anInterruptThatCodePutsBackStaysSetButDoesNotOutliveItsScope() {
        AtomicBoolean kept = new AtomicBoolean();
        assertThatThrownBy(() -> runtime.runScope("s", scope -> {
            scope.spawn("child", () -> Support.<Integer>fail(boom));
            catchThrowable(Support::waitForever);
            Tasks.shield(HOUR, () -> {});
            Thread.currentThread().interrupt();
            catchThrowable(Tasks::checkpoint);
            kept.set(flag());
        })).isSameAs(boom);
        assertThat(kept).isTrue();
        assertThat(Thread.interrupted()).isFalse();
    }
}
