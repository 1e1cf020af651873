package dev.coppice;

import static dev.coppice.Support.fail;
import static dev.coppice.Support.waitForever;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.internal.EngineBuilder;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.RootProfile;
import dev.coppice.snapshot.TaskDump;
import dev.coppice.spi.Caller;
import dev.coppice.spi.ConnectionGate;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.Leaf;
import dev.coppice.spi.Permit;
import dev.coppice.spi.RuntimeListener;
import dev.coppice.test.ManualClock;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProfileTest extends Contract {

    @Override
    protected void configure(EngineBuilder builder) {
        builder.limit("one", 1, 100, HOUR).limit("narrow", 1, 0, HOUR).blockingPool(1, 10, WhenFull.REFUSE);
    }

    private static boolean call(String host, Duration time) {
        return Caller.current().call(new Call(host), () -> {
            Tasks.sleep(time);
            return true;
        });
    }

    private Task<Void> serve(String route, Duration timeout, CheckedConsumer<Scope, Exception> handler) {
        return runtime.spawnRoot("server", () -> {
            catchThrowable(() -> runtime.rootScope("request", route).timeout(timeout).run(handler));
        });
    }

    private RootProfile.Figures figures(String name) {
        return runtime.snapshot().profiles().stream().filter(profile -> profile.name().equals(name)).findAny()
                .orElseThrow().total();
    }

    private Finding finding(Finding.Type type) {
        return runtime.snapshot().findings().stream().filter(each -> each.type() == type).findAny().orElseThrow();
    }

    @Test
    void aTreesTimeIsSplitAmongItsGatesItsLeavesAndTheRest(ManualClock clock) {
        runtime.spawnRoot("holder", () -> runtime.limit("one").run(() -> Tasks.sleep(ofSeconds(1))));
        clock.awaitIdle();
        Task<Void> request = serve("page", HOUR, scope -> {
            runtime.limit("one").run(() -> Tasks.sleep(ofSeconds(2)));
            scope.spawn("quick", () -> call("price", ofSeconds(4)));
            scope.spawn("slow", () -> call("stock", ofSeconds(10)));
        });
        clock.advance(ofSeconds(13));
        request.join();

        RootProfile.Figures page = figures("page");
        assertThat(page.waits()).containsExactly(
                new RootProfile.Wait("http", "stock", ofSeconds(8), 0),
                new RootProfile.Wait("http", "price", ofSeconds(2), 0),
                new RootProfile.Wait("limit", "one", ofSeconds(1), 0));
        assertThat(List.of(page.rest(), page.time())).containsExactly(ofSeconds(2), ofSeconds(13));
        assertThat(page.p99()).isCloseTo(ofSeconds(13), ofMillis(1300));
    }

    @Test
    void aLeafInsideAnotherTakesItsTimeFromThat(ManualClock clock) {
        Task<Void> request = serve("page", HOUR, _ -> Caller.current().call(new Call("wrapper"), () -> {
            call("pool", ofSeconds(3));
            Tasks.sleep(ofSeconds(1));
            return true;
        }));
        clock.advance(ofSeconds(4));
        request.join();

        assertThat(figures("page").waits()).containsExactly(new RootProfile.Wait("http", "pool", ofSeconds(3), 0),
                new RootProfile.Wait("http", "wrapper", ofSeconds(1), 0));
    }

    @Test
    void aRootTasksTimeInAPoolsQueueIsAWait(ManualClock clock) {
        runtime.root("first").spawnBlocking(() -> Tasks.sleep(ofSeconds(3)));
        Task<Integer> second = runtime.root("second").spawnBlocking(() -> 1);
        clock.advance(ofSeconds(3));
        second.join();

        assertThat(figures("second").waits())
                .containsExactly(new RootProfile.Wait("pool", "blocking", ofSeconds(3), 0));
    }

    @Test
    void eachOutcomeIsCountedApart() {
        Limit narrow = runtime.limit("narrow");
        List<CheckedConsumer<Scope, Exception>> handlers = List.of(
                _ -> {},
                scope -> scope.task("extra").optional().spawn(() -> runtime.scope("in", Duration.ZERO, _ -> 1))
                        .joinOr(0),
                _ -> fail(boom),
                _ -> catchThrowable(() -> runtime.runScope("with a fallback", Duration.ZERO, _ -> {})),
                _ -> runtime.runScope("inner", Duration.ZERO, _ -> {}),
                _ -> Caller.current().root("request")
                        .noteAnswered(catchThrowable(() -> runtime.runScope("answered", Duration.ZERO, _ -> {}))),
                _ -> narrow.run(() -> narrow.run(() -> {})),
                _ -> Caller.current().root("request").cancel());
        handlers.forEach(handler -> serve("page", HOUR, handler).join());

        assertThat(figures("page")).extracting("succeeded", "failed", "timedOut", "refused", "cancelled")
                .containsExactly(3L, 1L, 2L, 1L, 1L);
    }

    @Test
    void namesAndWaitsAreBounded() {
        IntStream.range(0, 600).forEach(id -> runtime.rootScope("message", "order-" + id).run(_ -> {}));
        runtime.rootScope("request", "crawl")
                .run(_ -> IntStream.range(0, 100).forEach(host -> call("host-" + host, ofNanos(1))));

        assertThat(runtime.snapshot().profiles()).hasSize(502);
        assertThat(figures("other").succeeded()).isEqualTo(100);
        assertThat(figures("crawl").waits()).hasSizeLessThanOrEqualTo(17).anyMatch(wait -> wait.kind().equals("other"));
    }

    @Test
    void aRouteThatTimesOutIsAFindingThatSaysWhatItWaitedFor(ManualClock clock) throws InterruptedException {
        Task<Void> request = serve("page", ofSeconds(3), scope -> {
            call("price", ofSeconds(1));
            scope.spawn("stock", () -> Caller.current().call(new Call("stock"), this::startAndBlock));
        });
        clock.advance(ofSeconds(1));
        started.await();
        clock.advance(ofSeconds(2));
        request.join();

        assertThat(finding(Finding.Type.TIMEOUTS)).satisfies(found -> {
            assertThat(found.subject()).isEqualTo("page");
            assertThat(found.evidence()).isEqualTo("1 of the last 1 timed out, 1 waiting for http "
                    + "'stock'. They took 3 s on average: 2 s on http 'stock', 1 s on http 'price', 0 ms on the rest.");
            assertThat(found.remedy()).startsWith("Speed up http 'stock'.");
        });
        IntStream.range(0, 19).forEach(_ -> serve("page", HOUR, _ -> {}).join());
        assertThat(runtime.snapshot().findings()).extracting(Finding::type).doesNotContain(Finding.Type.TIMEOUTS);
    }

    @Test
    void deadlinesThatPassInAQueueNameTheGateAndItIsSizedByWholeHolds(ManualClock clock) {
        runtime.spawnRoot("holder", () -> runtime.limit("one").run(() -> Tasks.sleep(ofSeconds(2))));
        clock.awaitIdle();
        Task<Void> request = serve("page", ofSeconds(1), _ -> runtime.limit("one").run(() -> {}));
        Task<Void> cutShort = serve("late", ofMillis(2100), _ ->
                runtime.limit("one").run(() -> Caller.current().call(new Call("innocent"), () -> waitForever())));
        clock.advance(ofSeconds(3));
        request.join();
        cutShort.join();

        Finding found = finding(Finding.Type.DEADLINES_AT_GATE);
        assertThat(found.subject()).isEqualTo("one");
        assertThat(found.evidence()).startsWith("2 runs of late, page timed out waiting in its queue.");
        assertThat(found.remedy()).contains("hold a permit for 2 s");
    }

    @Test
    void aTreeIsFoundByItsPathAndCancelledByItsId() throws InterruptedException {
        Extensions extensions = Extensions.of(runtime);
        Task<Void> other = serve("page", HOUR, _ -> Tasks.sleep(HOUR));
        Task<Void> request = serve("page", HOUR, scope -> scope.spawn("stock", this::startAndBlock));
        started.await();

        TaskDump.Entry found = extensions.diagnostics().dumpTasks(" Page > stock ", 10).trees().getFirst();
        assertThat(found.path()).isEqualTo("server > page > stock");
        assertThat(extensions.diagnostics().cancelTree(found.id())).isEqualTo("server > page");
        request.join();
        assertThat(extensions.diagnostics().cancelTree(found.id())).isNull();
        assertThat(other.cancel()).isTrue();
    }

    @Test
    void aListenersErrorCostsNoPermitAndStrandsNoTask(ManualClock clock) {
        Extensions.of(runtime).addListener(new RuntimeListener() {
            @Override
            public void profileAdded(String kind, String name) {
                throw new NoClassDefFoundError("a listener's library");
            }

            @Override
            public void waited(String kind, String gate, Duration time) {
                profileAdded(kind, gate);
            }
        });
        Limit one = runtime.limit("one");
        List<Task<Void>> callers = Stream.of("first", "second")
                .map(name -> runtime.spawnRoot(name, () -> one.run(() -> Tasks.sleep(ofSeconds(1))))).toList();
        clock.advance(ofSeconds(2));

        callers.forEach(Task::join);
        assertThat(one.inUse()).isZero();
    }

    @Test
    void aWaitInAPoolThatIsOnlyWatchedCountsOnce(ManualClock clock) {
        ConnectionGate gate = Extensions.of(runtime).addConnectionGate("pool", false);
        Permit holder = gate.tryEnter(1);
        Task<Void> request = serve("page", HOUR, scope -> {
            scope.spawn("price", () -> call("price", ofSeconds(2)));
            ConnectionGate.Turn turn = gate.waitInThePool();
            call("pool", ofSeconds(2));
            turn.release(Permit.Outcome.IGNORED);
        });
        clock.advance(ofSeconds(2));
        request.join();
        holder.release(Permit.Outcome.IGNORED);

        assertThat(figures("page").waits()).extracting(RootProfile.Wait::time).containsOnly(ofSeconds(1));
    }

    @Test
    void aLeafThatAsksNotToBeTimedIsPartOfTheRest(ManualClock clock) {
        Task<Void> request = serve("page", HOUR, _ -> call("untimed", ofSeconds(1)));
        clock.advance(ofSeconds(1));
        request.join();

        assertThat(figures("page").rest()).isEqualTo(ofSeconds(1));
    }

    private record Call(String subject) implements Leaf {

        @Override
        public boolean isTimed() {
            return !subject.equals("untimed");
        }

        @Override
        public String kind() {
            return "http";
        }

        @Override
        public void cancel() {}
    }
}
