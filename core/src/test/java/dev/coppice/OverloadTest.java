package dev.coppice;

import static dev.coppice.Support.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.internal.EngineBuilder;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Caller;
import dev.coppice.test.ManualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shedding and adaptive limits, through the API. The policies themselves are tested in simulations. */
class OverloadTest extends Contract {
    private static final int CROWD = 30;

    private Task<?> holder;

    @Override
    protected void configure(EngineBuilder builder) {
        builder.limit("one", 1, 1000, HOUR).adaptiveLimit("found").adaptiveLimit("capped", 1, 1000, HOUR)
                .computePool(1, 1000, WhenFull.REFUSE).overloadSignal(thrown -> thrown == boom);
    }

    /** It hands its permit on before it ends, so the crowd can be through first. */
    @AfterEach
    void awaitTheHolder() {
        if (holder != null && release.isDone()) {
            holder.join();
        }
    }

    private Task<Boolean> request(String route, boolean repeatable, Callable<Boolean> work) {
        return runtime.spawnRoot("client", () -> {
            RootScope root = runtime.rootScope(RootScope.REQUEST, route);
            try {
                return root.call(_ -> {
                    root.admit(route, repeatable);
                    return work.call();
                });
            } catch (OverloadedException shed) {
                return false;
            }
        });
    }

    private boolean query() {
        return runtime.limit("one").call(() -> true);
    }

    private GateSnapshot gate(String name) {
        return runtime.snapshot().gates().stream().filter(gate -> gate.name().equals(name)).findFirst().orElseThrow();
    }

    /** Lines a crowd up behind whatever holds the gate, and lets it stand until one more arrival shows that. */
    private List<Task<Boolean>> fillTheQueue(ManualClock clock, Supplier<Task<Boolean>> member) {
        clock.awaitIdle();
        List<Task<Boolean>> crowd = new ArrayList<>(Stream.generate(member).limit(CROWD).toList());
        clock.advance(ofSeconds(6));
        crowd.add(member.get());
        clock.awaitIdle();
        return crowd;
    }

    private long served(List<Task<Boolean>> crowd) {
        release.complete(null);
        return crowd.stream().filter(Task::join).count();
    }

    @Test
    void aStandingLineIsCutAndItsRoutesAreShedAtTheDoor(ManualClock clock) {
        holder = runtime.spawnRoot("holder", () -> runtime.limit("one").call(this::startAndHold));
        List<Task<Boolean>> crowd = fillTheQueue(clock, () -> request("query", true, this::query));

        RootScope root = runtime.rootScope("message", "late");
        assertThatThrownBy(() -> root.run(_ -> root.admit("query", true))).isInstanceOf(OverloadedException.class)
                .hasMessageStartingWith("Limit 'one' is overloaded (1 running, 5 waiting); refused query.");
        assertThat(request("other", true, () -> true).join()).isTrue();
        assertThat(gate("one").refusals()).containsExactly(
                new GateSnapshot.Refused(Priority.NORMAL, GateSnapshot.Reason.DOOR, 1),
                new GateSnapshot.Refused(Priority.NORMAL, GateSnapshot.Reason.QUEUE, CROWD + 1 - 5));
        assertThat(runtime.snapshot().findings()).anyMatch(finding ->
                finding.type() == Finding.Type.OVERLOADED_GATE && finding.subject().equals("one"));
        clock.advance(ofSeconds(1));
        assertThat(gate("one").shedRate()).isEqualTo(CROWD + 2 - 5);
        assertThat(served(crowd)).isEqualTo(5);
    }

    @Test
    void aPoolShedsLikeALimit(ManualClock clock) throws InterruptedException {
        runtime.root("holder").spawnCompute(() -> Tasks.shield(HOUR, () -> {
            started.countDown();
            return runtime.shutdownToken().await(ofSeconds(7));
        }));
        started.await();
        List<Task<Boolean>> crowd = fillTheQueue(clock, () -> request("render", true,
                () -> runtime.scope("render", scope -> scope.task("job").spawnCompute(() -> true).join())));
        eventually(() -> crowd.stream().filter(Task::isDone).count() == CROWD + 1 - 5);
        clock.advance(ofSeconds(1));
        assertThat(served(crowd)).isEqualTo(5);
    }

    @Test
    void workThatMustFinishStaysInLine(ManualClock clock) {
        holder = runtime.spawnRoot("holder", () -> runtime.limit("one").call(this::startAndHold));
        clock.awaitIdle();
        List<Task<Boolean>> kept = List.of(
                request("post", false, this::query),
                request("shield", true, () -> Tasks.shield(HOUR, this::query)),
                request("write", true, () -> {
                    Caller.current().spareFromShedding();
                    return query();
                }),
                runtime.spawnRoot("job", this::query));
        List<Task<Boolean>> crowd = fillTheQueue(clock, () -> request("query", true, this::query));
        assertThat(served(crowd)).isEqualTo(2);
        assertThat(served(kept)).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAllOrNothingRootIsRefusedAsTooLateOnlyIfItHasNoOtherWork(boolean hasAChild, ManualClock clock) {
        Limit one = runtime.limit("one");
        for (int lesson = 0; lesson < 2; lesson++) {
            Task<Boolean> taught = request("order", false, () -> one.call(() -> {
                Tasks.sleep(ofSeconds(3));
                return true;
            }));
            clock.advance(ofSeconds(3));
            taught.join();
        }
        holder = runtime.spawnRoot("holder", () -> one.call(this::startAndHold));
        clock.awaitIdle();
        RootScope root = runtime.rootScope(RootScope.REQUEST, "order").allOrNothing().timeout(ofSeconds(2));
        CompletableFuture<Void> paid = new CompletableFuture<>();
        Task<Throwable> order = runtime.spawnRoot("client", () -> catchThrowable(() -> root.run(scope -> {
            root.admit("order", false);
            if (hasAChild) {
                scope.spawn("payment", paid::join);
            }
            query();
            paid.complete(null);
        })));
        clock.awaitIdle();
        assertThat(gate("one").waiting()).isEqualTo(hasAChild ? 1 : 0);
        release.complete(null);
        assertThat(order.join() instanceof OverloadedException).isEqualTo(!hasAChild);
    }

    @Test
    void requestsThatNobodyAdmitsAreOnlyReported(ManualClock clock) {
        holder = runtime.spawnRoot("holder", () -> runtime.limit("one").call(this::startAndHold));
        List<Task<Boolean>> crowd = fillTheQueue(clock, () -> runtime.spawnRoot("client",
                () -> runtime.rootScope(RootScope.REQUEST, "query").call(_ -> query())));
        assertThat(runtime.snapshot().findings()).anyMatch(finding -> finding.type() == Finding.Type.OVERLOADED_GATE
                && finding.remedy().startsWith("Set coppice.web.shedding.enabled=true"));
        assertThat(served(crowd)).isEqualTo(CROWD + 1);
    }

    @Test
    void anAdaptiveLimitShedsFromItsOwnQueue(ManualClock clock) {
        Limit capped = runtime.limit("capped");
        holder = runtime.spawnRoot("holder", () -> capped.call(this::startAndHold));
        List<String> properties = new CopyOnWriteArrayList<>();
        List<Task<Boolean>> crowd = fillTheQueue(clock, () -> runtime.spawnRoot("caller", () -> {
            try {
                return capped.call(() -> true);
            } catch (OverloadedException shed) {
                properties.add(shed.property());
                return false;
            }
        }));
        assertThat(runtime.snapshot().findings()).anyMatch(finding -> finding.type() == Finding.Type.OVERLOADED_GATE
                && finding.remedy().startsWith("Excess requests are being refused."));
        assertThat(served(crowd)).isEqualTo(5);
        assertThat(properties).containsOnly("coppice.limits.capped.adaptive");
    }

    @Test
    void messagesAreNeverShedAndTheirBacklogIsNoOverload(ManualClock clock) {
        Limit capped = runtime.limit("capped");
        holder = runtime.spawnRoot("holder", () -> capped.call(this::startAndHold));
        List<Task<Boolean>> messages = fillTheQueue(clock, () -> runtime.spawnRoot("consumer",
                () -> runtime.rootScope(RootScope.MESSAGE, "orders").call(_ -> capped.call(() -> true))));
        assertThat(gate("capped").overloaded()).isFalse();
        List<Task<Boolean>> requests = fillTheQueue(clock, () -> request("page", true, () -> capped.call(() -> true)));
        assertThat(served(requests)).isLessThan(CROWD);
        assertThat(served(messages)).isEqualTo(CROWD + 1);
    }

    @Test
    void anAdaptiveLimitDoesNotAskForPermitsWhenAWaitRunsOut(ManualClock clock) {
        Limit capped = runtime.limit("capped");
        holder = runtime.spawnRoot("holder", () -> capped.call(this::startAndHold));
        clock.awaitIdle();
        Task<Throwable> caller = runtime.spawnRoot("caller", () -> catchThrowable(() -> capped.run(() -> {})));
        clock.advance(HOUR);
        assertThat(caller.join())
                .hasMessageEndingWith("Raise coppice.limits.capped.max-wait or give what it calls more capacity.");
        release.complete(null);
    }

    @Test
    void theWaitForAThreadComesOffTheDeadline(ManualClock clock) {
        RootScope root = runtime.rootScope("message", "late").timeout(ofSeconds(5)).queuedFor(ofSeconds(2));
        assertThat(root.<Optional<Duration>, RuntimeException>call(_ -> Tasks.remaining())).contains(ofSeconds(3));
        assertThatThrownBy(() -> root.admit("route", true)).isInstanceOf(IllegalStateException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void fiveOverloadSignalsCutAnAdaptiveLimitAndOtherFailuresDoNot(boolean inABatch, ManualClock stopped) {
        Limit found = runtime.limit("found");
        Function<RuntimeException, Throwable> fail = failure -> catchThrowable(() -> {
            Action<RuntimeException> call = () -> {
                throw failure;
            };
            if (inABatch) {
                runtime.forEach(found, List.of(1), _ -> call.run());
            } else {
                found.run(call);
            }
        });
        for (int call = 0; call < 10; call++) {
            assertThat(fail.apply(new IllegalStateException("not found"))).hasMessage("not found");
        }
        for (int call = 0; call < 4; call++) {
            fail.apply(boom);
        }
        assertThat(found.permits()).isEqualTo(16);
        assertThat(fail.apply(new IllegalStateException(boom))).hasCause(boom);
        assertThat(found.permits()).isOne();
    }

    @Test
    void onlyTheServicesOwnDeadlineMakesACutCallASample(ManualClock clock) {
        Function<RootScope, Task<Throwable>> cut = root -> runtime.spawnRoot("caller",
                () -> catchThrowable(() -> root.run(_ -> runtime.limit("found").run(() -> Tasks.sleep(HOUR)))));
        for (int call = 0; call < 10; call++) {
            RootScope given = runtime.rootScope("message", "given up");
            cut.apply(given);
            cut.apply(runtime.rootScope("message", "hurried").clientTimeout(ofSeconds(1)));
            clock.advance(ofSeconds(1));
            given.cancel();
            clock.awaitIdle();
        }
        assertThat(gate("found").baseline()).isZero();
        for (int call = 0; call < 10; call++) {
            cut.apply(runtime.rootScope("message", "slow").timeout(ofSeconds(2)));
            clock.advance(ofSeconds(2));
        }
        assertThat(gate("found").baseline()).isEqualTo(ofSeconds(2));
    }

    @Test
    void aBatchsOwnCapLeavesNothingBehindOnItsRoute() {
        for (int call = 0; call < 3; call++) {
            request("batch", true, () -> runtime.batch(runtime.limit("one")).maxConcurrency(2)
                    .map(List.of(1), _ -> true).getFirst()).join();
        }
        assertThat(runtime).extracting("admission.running.routes.routes.values", InstanceOfAssertFactories.MAP)
                .extractingByKey("batch").extracting("uses", InstanceOfAssertFactories.LIST).hasSize(1);
    }

    @Test
    void resizingAnAdaptiveLimitSetsItsCeiling() {
        Limit found = runtime.limit("found");
        found.resize(500);
        assertThat(found.permits()).isEqualTo(16);
        found.resize(3);
        assertThat(found.permits()).isEqualTo(3);
    }
}
