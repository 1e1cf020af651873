package dev.coppice;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.waitForever;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.internal.EngineBuilder;
import dev.coppice.snapshot.Finding;
import dev.coppice.spi.Caller;
import dev.coppice.test.ManualClock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A root that is cut only while all that it has done can be undone. */
class AllOrNothingTest extends Contract {

    private final CompletableFuture<RootScope> root = new CompletableFuture<>();

    @Override
    protected void configure(EngineBuilder builder) {
        builder.addLimit("default", 1, null, null, false).limit("set", 1, 10, ofSeconds(1));
    }

    private <T> Task<T> request(Callable<T> body) {
        root.complete(runtime.rootScope(RootScope.REQUEST, "POST /orders").timeout(ofSeconds(2)).allOrNothing());
        return runtime.spawnRoot("server", () -> root.join().call(_ -> body.call()));
    }

    private void hold(String limit, ManualClock clock) {
        runtime.spawnRoot("holder", () -> runtime.limit(limit).call(this::startAndHold));
        clock.awaitIdle();
    }

    private static void commit() {
        Caller.current().beginEffect("a commit");
    }

    @AfterEach
    void letGo() {
        release.complete(null);
        eventually(() -> runtime.snapshot().tasks().live() == 0);
    }

    @Test
    void itIsCutAtAGateBeforeAnyEffect(ManualClock clock) {
        hold("default", clock);
        Task<String> task = request(() -> runtime.limit("default").call(() -> "done"));
        clock.advance(ofSeconds(2));
        assertThatThrownBy(task::join).isInstanceOf(DeadlineExceededException.class);
        assertThat(root.join().hasEffects()).isFalse();
    }

    @Test
    void afterAnEffectNeitherItsDeadlineNorItsClientNorADefaultBoundStopsIt(ManualClock clock) {
        hold("default", clock);
        Task<Duration> task = request(() -> {
            commit();
            return runtime.limit("default").call(() -> Tasks.remaining().orElseThrow());
        });
        clock.advance(ofSeconds(10));
        assertThat(root.join().abandon()).isFalse();
        release.complete(null);
        assertThat(task.join()).isEqualTo(ofSeconds(22));
    }

    @Test
    void aClientThatHasLeftStopsItAfterTheOverrun(ManualClock clock) {
        RootScope call = runtime.rootScope(RootScope.RPC, "shop/Order").afterEffect("an earlier message");
        assertThat(call.abandon()).as("before it runs").isFalse();
        Task<Object> task = runtime.spawnRoot("server", () -> call.call(_ -> {
            Tasks.sleep(HOUR);
            return "done";
        }));
        clock.awaitIdle();
        assertThat(call.abandon()).isFalse();
        clock.advance(ofSeconds(29));
        assertThat(task.isDone()).isFalse();
        clock.advance(ofSeconds(1));
        assertThatThrownBy(task::join).isInstanceOf(TaskAbortedException.class);
    }

    @Test
    void aClientThatHasLeftWhileItRanStopsItAtItsNextGate(ManualClock clock) {
        hold("default", clock);
        Task<String> task = request(() -> {
            assertThat(root.join().abandon()).isFalse();
            return runtime.limit("default").call(() -> "done");
        });
        clock.advance(ofSeconds(1));
        assertThatThrownBy(task::join).isInstanceOf(TaskAbortedException.class);
    }

    @Test
    void aBoundThatWasSetStillRefusesIt(ManualClock clock) {
        hold("set", clock);
        Task<String> task = request(() -> {
            commit();
            return runtime.limit("set").call(() -> "done");
        });
        clock.advance(ofSeconds(1));
        assertThatThrownBy(task::join).isInstanceOf(OverloadedException.class);
        assertThat(root.join().hasEffects()).isTrue();
    }

    @Test
    void aJobThatItStartsIsAnEffectAndIsNotRefusedEither(ManualClock clock) {
        hold("default", clock);
        Task<String> task = request(
                () -> runtime.spawnRoot("job", () -> runtime.limit("default").call(() -> "done")).join());
        clock.advance(ofSeconds(10));
        release.complete(null);
        assertThat(task.join()).isEqualTo("done");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theGatesOfAJobCountForItOnlyIfItWaitsForTheJob(boolean waits, ManualClock clock) {
        hold("default", clock);
        Task<Object> task = request(() -> {
            Task<String> job = runtime.spawnRoot("job", () -> {
                Tasks.sleep(ofSeconds(1));
                return runtime.limit("default").call(() -> "done");
            });
            if (waits) {
                return job.toCompletableFuture().get();
            }
            Tasks.sleep(ofSeconds(2));
            return "left";
        });
        clock.advance(ofSeconds(7));
        release.complete(null);
        task.join();
        eventually(() -> runtime.snapshot().profiles().stream().anyMatch(each -> each.name().equals("POST /orders")
                && each.total().waits().stream().anyMatch(wait -> "default".equals(wait.subject())) == waits));
    }

    @ParameterizedTest
    @CsvSource({"40, false", "60, true"})
    void timeOutsideGatesAndCoveredCallsMayHideAnEffect(int millis, boolean hides, ManualClock clock) {
        hold("default", clock);
        Task<Boolean> task = request(() -> runtime.scope("page", scope -> scope.spawn("child", () -> {
            Tasks.sleep(ofMillis(millis));
            return runtime.limit("default").call(() -> true);
        }).join()));
        clock.advance(ofSeconds(3));
        release.complete(null);
        assertThat(task.joinOr(false)).isEqualTo(hides);
    }

    @Test
    void aDeadlineThatFallsJustAfterItHasLeftAGateWaitsToSee(ManualClock clock) {
        runtime.spawnRoot("holder", () -> runtime.limit("default").run(() -> Tasks.sleep(ofMillis(1990))));
        clock.awaitIdle();
        Task<String> task = request(() -> {
            runtime.limit("default").run(() -> {});
            Tasks.sleep(ofSeconds(1)); // A vendor's own client.
            return "paid";
        });
        clock.advance(ofSeconds(3));
        assertThat(task.join()).isEqualTo("paid");
    }

    @Test
    void codeThatSwallowsTheCutAndGoesOnToAnEffectRunsToItsEnd(ManualClock clock) {
        hold("default", clock);
        Task<String> task = request(() -> {
            assertThat(catchThrowable(() -> runtime.limit("default").run(() -> {})))
                    .isInstanceOf(TaskCancelledException.class);
            commit();
            Tasks.sleep(ofSeconds(5));
            return runtime.scope("rest", scope -> scope.spawn("second step", () -> "whole").join());
        });
        clock.advance(ofSeconds(8));
        assertThat(task.join()).isEqualTo("whole");
    }

    @Test
    void itsOpenScopesThenSpawnTimeOutAndFailAsIfItHadNeverBeenCut(ManualClock clock) {
        hold("default", clock);
        List<Object> seen = new CopyOnWriteArrayList<>();
        Task<Object> task = request(() -> {
            seen.add(catchThrowable(() -> runtime.runScope("own", ofSeconds(4), scope -> {
                catchThrowable(() -> runtime.limit("default").run(() -> {}));
                commit();
                seen.add(scope.spawn("second step", () -> "whole").join());
                Tasks.sleep(HOUR);
            })).getClass());
            throw boom;
        });
        clock.advance(ofSeconds(4));
        assertThatThrownBy(task::join).isSameAs(boom);
        assertThat(seen).containsExactly("whole", DeadlineExceededException.class);
    }

    @Test
    void aLaterTimeoutOfAChildIsNotMistakenForTheCut(ManualClock clock) {
        hold("default", clock);
        Task<Void> task = request(() -> {
            catchThrowable(() -> runtime.limit("default").run(() -> {}));
            commit();
            runtime.runScope("rest", scope -> {
                scope.spawn("sibling", () -> Tasks.sleep(HOUR));
                scope.task("slow").timeout(ofSeconds(1)).spawn(() -> waitForever());
            });
            return null;
        });
        clock.advance(ofSeconds(3));
        assertThatThrownBy(task::join).hasMessageStartingWith("server > POST /orders > rest > slow ran past");
    }

    @Test
    void aTimeoutOrACancelBetweenTheCutAndTheEffectIsNotLost(ManualClock clock) {
        hold("default", clock);
        CompletableFuture<Throwable> ofTheScope = new CompletableFuture<>();
        Task<Void> task = request(() -> {
            ofTheScope.complete(catchThrowable(() -> runtime.runScope("own", ofMillis(2010), _ -> {
                catchThrowable(() -> runtime.limit("default").run(() -> {}));
                Tasks.shield(HOUR, () -> Tasks.sleep(ofMillis(20)));
                Caller.current().noteEffect("a commit");
                Tasks.sleep(HOUR);
            })));
            Tasks.sleep(HOUR);
            return null;
        });
        clock.advance(ofSeconds(3));
        assertThat(ofTheScope.getNow(null)).isInstanceOf(DeadlineExceededException.class);
        assertThat(root.join().cancel()).isTrue();
        assertThatThrownBy(task::join).isInstanceOf(TaskAbortedException.class);
    }

    @Test
    void anEffectInItsCleanupLeavesItATimeout(ManualClock clock) {
        hold("default", clock);
        Task<String> task = request(() -> {
            try {
                return runtime.limit("default").call(() -> "done");
            } finally {
                commit();
            }
        });
        clock.advance(ofSeconds(2));
        assertThatThrownBy(task::join).isInstanceOf(DeadlineExceededException.class);
        assertThat(runtime.snapshot().findings()).noneMatch(each -> each.type() == Finding.Type.CUT_AFTER_EFFECT);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itIsNotCutWhileATaskIsInAShieldOrALoader(boolean shield, ManualClock clock) {
        hold("default", clock);
        Body<String, RuntimeException> order = () -> runtime.limit("default").call(() -> {
            commit();
            return "whole";
        });
        Task<String> task = request(() -> runtime.scope("page", scope -> scope.spawn("child", () -> shield
                ? Tasks.shield(HOUR, order) : new ConcurrentHashMap<>(Map.of("", "")).computeIfAbsent(
                        "key", _ -> order.call())).join()));
        clock.advance(ofSeconds(3));
        release.complete(null);
        assertThat(task.join()).isEqualTo("whole");
    }

    @Test
    void aScopeOfItsOwnIsStillCut(ManualClock clock) {
        Task<Throwable> task = request(() -> {
            commit();
            return catchThrowable(() -> runtime.scope("own", ofSeconds(3), _ -> waitForever()));
        });
        clock.advance(ofSeconds(3));
        assertThat(task.join()).isInstanceOf(DeadlineExceededException.class).hasMessageContaining("own");
    }

    @Test
    void theOverrunEndsItAndThatIsAFinding(ManualClock clock) {
        Task<Object> task = request(() -> {
            commit();
            return waitForever();
        });
        clock.advance(ofSeconds(31));
        assertThat(task.isDone()).isFalse();
        clock.advance(ofSeconds(1));
        assertThatThrownBy(task::join).isInstanceOf(DeadlineExceededException.class);
        assertThat(runtime.snapshot().findings()).filteredOn(each -> each.type() == Finding.Type.CUT_AFTER_EFFECT)
                .singleElement().satisfies(finding -> {
                    assertThat(finding.subject()).isEqualTo("POST /orders");
                    assertThat(finding.evidence()).contains("a commit");
                });
    }
}
