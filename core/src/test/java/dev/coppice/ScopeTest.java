package dev.coppice;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.eventuallyCollected;
import static dev.coppice.Support.spinUntil;
import static dev.coppice.Support.waitForever;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.test.ManualClock;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ScopeTest extends Contract {

    @Test
    void childrenRunOnVirtualThreadsAndTheBodyOnTheCaller() {
        Thread caller = Thread.currentThread();
        runtime.runScope("s", scope -> {
            assertThat(Thread.currentThread()).isSameAs(caller);
            assertThat(scope.spawn("a", Thread::currentThread).join().isVirtual()).isTrue();
            assertThat(scope.spawnBlocking("b", Thread::currentThread).join().getName()).startsWith("coppice-blocking");
        });
        assertThat(runtime.snapshot().scheduler().type()).isEqualTo(type);
    }

    @Test
    void scopeEndsOnlyAfterUnjoinedChildren() {
        AtomicInteger ran = new AtomicInteger();
        runtime.runScope("s", scope -> {
            for (int i = 0; i < 10_000; i++) {
                scope.spawn("a", ran::incrementAndGet);
            }
        });
        assertThat(ran).hasValue(10_000);
    }

    @Test
    void childFailureEndsABodyThatWaitsOnAnEmptyQueue() {
        Throwable thrown = catchThrowable(() -> runtime.scope("s", scope -> {
            scope.spawn("a", () -> Support.fail(boom));
            return waitForever();
        }));
        assertThat(thrown).isSameAs(boom);
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void checkedFailureIsWrappedForAChildAndNotForTheBody() {
        IOException checked = new IOException("disk");
        Callable<String> failing = () -> {
            throw checked;
        };
        assertThatThrownBy(() -> runtime.scope("s", scope -> scope.spawn("a", failing).join()))
                .isInstanceOf(TaskFailedException.class).hasMessageContaining("s > a").cause().isSameAs(checked);
        assertThatThrownBy(() -> runtime.scope("s", _ -> failing.call())).isSameAs(checked);
    }

    @Test
    void whatACancelledSiblingThrowsIsSuppressed() {
        assertThatThrownBy(() -> runtime.runScope("s", scope -> {
            scope.spawn("sibling", this::startAndBlock);
            started.await();
            throw boom;
        })).isSameAs(boom);
        assertThat(boom.getSuppressed()).singleElement().isInstanceOf(InterruptedException.class);
    }

    @Test
    void cancellingAChildIsNoFailure() throws Exception {
        runtime.runScope("s", scope -> {
            Task<Object> task = scope.spawn("a", this::startAndBlock);
            started.await();
            assertThat(task.cancel()).isTrue();
            assertThatThrownBy(task::join).isInstanceOf(TaskAbortedException.class);
            assertThat(task.state()).isEqualTo(Task.State.CANCELLED);
        });
    }

    @Test
    void cancelRacingCompletionGivesExactlyOneOutcome() {
        Set<Task.State> seen = EnumSet.noneOf(Task.State.class);
        runtime.runScope("s", scope -> {
            for (int i = 0; i < 20_000 || seen.size() < 2; i++) {
                Task<Integer> task = scope.spawn("a", () -> 1);
                for (int spin = ThreadLocalRandom.current().nextInt(200); spin > 0; spin--) {
                    Thread.onSpinWait();
                }
                boolean cancelled = task.cancel();
                assertThat(task.joinOr(0)).isEqualTo(cancelled ? 0 : 1);
                seen.add(task.state());
            }
        });
        assertThat(seen).containsExactlyInAnyOrder(Task.State.SUCCEEDED, Task.State.CANCELLED);
    }

    @Test
    void optionalChildThatFailsOrTimesOutGivesTheFallback() {
        List<String> answers = runtime.scope("s", scope -> List.of(
                scope.task("fails").optional().spawn(() -> Support.<String>fail(boom)).joinOr("a"),
                scope.task("slow").optional().timeout(ofMillis(1)).spawn(() -> "" + waitForever()).joinOr("b")));
        assertThat(answers).containsExactly("a", "b");
        assertThat(runtime.snapshot().tasks().unjoinedFailures()).isZero();
    }

    @Test
    void failureThatNobodyJoinsIsCounted() {
        runtime.runScope("s", scope -> scope.task("a").optional().spawn(() -> Support.fail(boom)));
        runtime.spawnRoot("b", () -> Support.fail(boom));
        eventually(() -> runtime.snapshot().tasks().unjoinedFailures() == 2);
    }

    @Test
    void taskSpawnedIntoACancelledScopeNeverStarts() {
        AtomicBoolean ran = new AtomicBoolean();
        assertThatThrownBy(() -> runtime.runScope("s", scope -> {
            scope.spawn("a", () -> Support.fail(boom));
            spinUntil(Tasks::isCancelled);
            scope.spawn("late", () -> ran.set(true));
            scope.spawnBlocking("late", () -> ran.set(true));
        })).isSameAs(boom);
        assertThat(ran).isFalse();
    }

    @Test
    void spawningIntoAClosedScopeIsAClearError() {
        Scope closed = runtime.scope("s", scope -> scope);
        assertThatThrownBy(() -> closed.spawn("late", () -> 1))
                .isInstanceOf(IllegalStateException.class).hasMessageContaining("the scope s has ended");
        assertThat(runtime.snapshot().tasks().live()).isZero();
    }

    @Test
    void finishedTaskHoldsOnToNothingAndItsScopeLetsGoOfIt() {
        runtime.runScope("s", HOUR, scope -> {
            List<WeakReference<Object>> captured = new ArrayList<>();
            Task<Integer> kept = spawnCapturing(scope, captured);
            kept.join();
            eventuallyCollected(captured.getFirst());
            eventuallyCollected(new WeakReference<>(scope.task("b").timeout(HOUR).spawn(() -> 1)));
            assertThat(kept.join()).isEqualTo(1024);
        });
    }

    private static Task<Integer> spawnCapturing(Scope scope, List<WeakReference<Object>> captured) {
        byte[] buffer = new byte[1024];
        captured.add(new WeakReference<>(buffer));
        return scope.spawn("a", () -> buffer.length);
    }

    @Test
    void abandonedTaskLetsItsScopeGoAndKeepsItsThread() throws Exception {
        runtime.runScope("s", scope -> {
            Task<Boolean> task = scope.task("stuck").abandonOnCancel().spawnBlocking(this::startAndHold);
            started.await();
            task.cancel();
        });
        assertThat(runtime.snapshot().tasks().abandoned()).isOne();
        assertThat(runtime.snapshot().blocking().active()).isOne();
        release.complete(null);
        eventually(() -> runtime.snapshot().tasks().abandoned() == 0);
    }

    @Test
    void rootOutlivesItsSpawnerAndItsDeadline() {
        Task<Boolean> root = runtime.scope("s", HOUR,
                _ -> runtime.spawnRoot("r", () -> startAndHold() && Tasks.remaining().isEmpty()));
        release.complete(null);
        assertThat(root.join()).isTrue();
    }

    @Test
    void futureOfATaskCarriesItsOutcomeAndStopsItOnATimeout() throws Exception {
        assertThat(runtime.spawnRoot("a", () -> 1).toCompletableFuture().get()).isOne();
        assertThatThrownBy(runtime.spawnRoot("b", () -> Support.fail(boom)).toCompletableFuture()::get).hasCause(boom);
        Task<Object> task = runtime.spawnRoot("c", () -> waitForever());
        CompletableFuture<Object> future = task.toCompletableFuture().orTimeout(1, TimeUnit.MILLISECONDS);
        assertThatThrownBy(task::join).isInstanceOf(TaskAbortedException.class);
        assertThatThrownBy(future::get).hasCauseInstanceOf(TimeoutException.class);
    }

    @Test
    void taskSetYieldsEachOutcomeOnceAndCancelsTheRestWhenClosed() {
        runtime.runScope("s", scope -> {
            Task<Integer> rest;
            try (TaskSet<Integer> set = scope.taskSet()) {
                assertThat(set.next()).isEmpty();
                rest = set.spawn("slow", () -> waitForever());
                set.spawn("one", () -> 1);
                set.spawn("fails", () -> Support.fail(boom));
                assertThat(List.of(set.next().orElseThrow().joinOr(-1), set.next().orElseThrow().joinOr(-1)))
                        .containsExactlyInAnyOrder(1, -1);
                assertThat(set.next(Duration.ZERO)).isEmpty();
            }
            assertThatThrownBy(rest::join).isInstanceOf(TaskAbortedException.class);
        });
    }

    @Test
    void raceGivesTheFirstSuccessOrAllFailures() {
        assertThat(runtime.<String>race("r", List.of(Support::waitForever, () -> Support.fail(boom), () -> "won")))
                .isEqualTo("won");
        Callable<String> failing = () -> Support.fail(new ArithmeticException());
        assertThat(catchThrowable(() -> runtime.race("r", List.of(failing, failing))).getSuppressed()).hasSize(1);
    }

    @Test
    void hedgeStartsAfterItsDelayAndItsLoserIsNoFailure(ManualClock clock) {
        AtomicInteger attempts = new AtomicInteger();
        Task<String> hedged = runtime.spawnRoot("r", () -> runtime.<String>hedge(
                "h", ofSeconds(1), 3, () -> attempts.incrementAndGet() == 1 ? waitForever() : "second"));
        clock.advance(ofMillis(999));
        assertThat(attempts).hasValue(1);
        clock.advance(ofMillis(1));
        assertThat(hedged.join()).isEqualTo("second");
        assertThat(runtime.snapshot().tasks().failed()).isZero();
    }

    @Test
    void aChildThatSetsItsOwnUncaughtExceptionHandlerStaysInItsTree() {
        runtime.runScope("s", HOUR, scope -> {
            for (Thread.UncaughtExceptionHandler own : new Thread.UncaughtExceptionHandler[] {(_, _) -> {}, null}) {
                assertThat(scope.spawn("child", () -> {
                    Thread.currentThread().setUncaughtExceptionHandler(own);
                    return Tasks.remaining();
                }).join()).isPresent();
            }
        });
    }
}
