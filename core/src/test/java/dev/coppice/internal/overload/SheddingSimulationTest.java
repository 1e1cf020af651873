package dev.coppice.internal.overload;

import static dev.coppice.internal.gate.Simulation.MS;
import static dev.coppice.internal.gate.Simulation.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Priority;
import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.PermitRequest;
import dev.coppice.internal.gate.Simulation;
import dev.coppice.internal.gate.TestRoots;
import dev.coppice.internal.gate.Waiter;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Drives real admission control and a real gate of 10 permits. Floods begin after 10 s, when the gate is no longer
 * cold.
 */
@ParameterizedClass
@MethodSource("dev.coppice.internal.gate.Simulation#seeds")
class SheddingSimulationTest {
    private static final GateLabel LABEL = new GateLabel(GateSnapshot.Kind.CONNECTIONS, "pool", "");

    private final Simulation world;
    private final Routes routes;
    private PermitGate gate;

    SheddingSimulationTest(int seed) {
        world = new Simulation(seed);
        routes = new Routes(new AutomaticGates(world.clock, 0, _ -> {}), () -> false);
        gate = SheddingPolicy.newGate(LABEL, new Capacity.Fixed(10), Integer.MAX_VALUE, world.clock);
        new Requests("first", 1).offer(10, 0, 1);
    }

    private long refused(GateSnapshot.Reason reason) {
        return gate.snapshot().refusals().stream().filter(each -> each.reason() == reason)
                .mapToLong(GateSnapshot.Refused::count).sum();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 100, 2000})
    void aFloodIsServedAtCapacityAndSoonForgotten(int holdMillis) {
        double capacity = 10_000.0 / holdMillis;
        double onset = 10 + Math.max(2, holdMillis / 200.0);
        double end = onset + Math.max(2, holdMillis / 10.0);
        Requests flood = new Requests("flood", holdMillis).offer(capacity / 2, 0, 10).offer(5 * capacity, 10, end)
                .offer(capacity / 2, end, 2 * end);
        world.run();
        assertThat(flood.results.goodput(onset, end) / capacity).isGreaterThan(0.95);
        assertThat(flood.results.p99Millis(onset, end) / holdMillis).isLessThan(3);
        assertThat(flood.results.lost(end + Math.max(1, holdMillis / 500.0), 2 * end)).isZero();
        assertThat(refused(GateSnapshot.Reason.DOOR)).isGreaterThan(5 * refused(GateSnapshot.Reason.QUEUE));
    }

    @Test
    void aRouteThatComesLateToTheGateIsStillShedAtAdmission() {
        Requests flood = new Requests("flood", 100).offer(1000, 10, 40);
        flood.lead = 500 * MS;
        world.run();
        assertThat(flood.results.goodput(13, 40)).isGreaterThan(90);
        assertThat(refused(GateSnapshot.Reason.DOOR)).isGreaterThan(10 * refused(GateSnapshot.Reason.QUEUE));
    }

    @Test
    void treesThatOnceNeverCameDoNotLetTooManyIn() {
        Requests stuck = new Requests("post", 100).offer(100, 1, 1.05);
        stuck.calls = 0;
        stuck.lead = 30 * SECOND;
        Requests posts = new Requests("post", 100).offer(50, 0, 40).offer(1000, 40, 60);
        posts.repeatable = false;
        posts.lead = 50 * MS;
        world.run();
        assertThat(posts.results.p99Millis(45, 60)).isLessThan(350);
    }

    @Test
    void whatCannotBeRepeatedIsShedOnlyAtAdmission() {
        Requests posts = new Requests("post", 100).offer(400, 10, 30);
        posts.repeatable = false;
        world.run();
        assertThat(refused(GateSnapshot.Reason.QUEUE)).isZero();
        assertThat(posts.results.goodput(14, 30)).isGreaterThan(95);
        assertThat(posts.results.p99Millis(14, 30)).isLessThan(300);
    }

    @Test
    void bystandersAreServedBesideAFlood() {
        Requests flood = new Requests("query", 100).offer(1000, 10, 60);
        Requests elsewhere = new Requests("elsewhere", 100).offer(100, 0, 60);
        elsewhere.calls = 0;
        Requests checkout = new Requests("checkout", 100).offer(20, 0, 60);
        checkout.priority = Priority.CRITICAL;
        Requests small = new Requests("query", 100).offer(15, 0, 60);
        small.tenant = () -> "small";
        Requests extra = new Requests("extra", 100).offer(20, 0, 60);
        extra.priority = Priority.SHEDDABLE;
        world.run();
        assertThat(elsewhere.results.lost(0, 60) + checkout.results.lost(0, 60)).isZero();
        assertThat(small.results.servedPart(10, 60)).isGreaterThan(0.99);
        assertThat(extra.results.servedPart(12, 59)).isLessThan(0.01);
        assertThat(Stream.of(flood, checkout, small).mapToDouble(each -> each.results.goodput(12, 60)).sum())
                .isGreaterThan(95);
    }

    @Test
    void aSlowRouteThatSeldomUsesTheGateDoesNotKeepItOverloaded() {
        Requests using = new Requests("post", 100).offer(15, 0, 60);
        Requests notUsing = new Requests("post", 100).offer(85, 0, 60);
        using.repeatable = false;
        notUsing.repeatable = false;
        notUsing.calls = 0;
        notUsing.lead = SECOND;
        new Requests("flood", 100).offer(500, 10, 20);
        world.run();
        assertThat(using.results.lost(21, 60) + notUsing.results.lost(21, 60)).isZero();
    }

    @Test
    void inventedTenantsGainNoLongerQueue() {
        Requests flood = new Requests("post", 100).offer(1000, 10, 30);
        flood.repeatable = false;
        flood.tenant = () -> "tenant " + world.random.nextLong();
        world.run();
        assertThat(flood.results.p99Millis(16, 30)).isLessThan(500);
    }

    @Test
    void healthyTrafficIsNotRefused() {
        List<Requests> all = List.of(
                new Requests("steady", 100).offer(75, 0, 600),
                new Requests("quick", 5).offer(400, 600, 900),
                new Requests("report", 2000).offer(2.5, 600, 900),
                new Requests("burst", 100).offer(1e5, 910, 910.001).offer(300, 920, 920.5));
        world.run();
        assertThat(all).allSatisfy(each -> assertThat(each.results.servedPart(0, 1000)).isGreaterThan(0.9995));
    }

    @Test
    void aColdStartIsNotOverload() {
        Requests requests = new Requests("query", 100).offer(75, 0, 30);
        for (int permit = 0; permit < 9; permit++) { // The other connections take two seconds to open.
            Permit opening = gate.tryAcquire(PermitRequest.ANONYMOUS);
            world.after(2 * SECOND, () -> opening.release(Permit.Outcome.IGNORED));
        }
        world.run();
        assertThat(requests.results.lost(0, 30)).isZero();
    }

    @Test
    void withoutAdmissionOverloadIsSeenAndNothingIsShed() {
        Requests flood = new Requests("flood", 100).offer(400, 10, 20);
        flood.admitted = false;
        AtomicBoolean seen = new AtomicBoolean();
        world.after(19 * SECOND, () -> seen.set(gate.policy().isOverloaded()));
        world.run();
        assertThat(seen).isTrue();
        assertThat(flood.results.lost(0, 20)).isZero();
        assertThat(gate.policy().isOverloaded()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void pagesOfEightCallsAreServedWhole(boolean admitted) {
        gate = SheddingPolicy.newGate(LABEL, new Capacity.Fixed(16), 200, world.clock);
        Requests pages = new Requests("page", 50).offer(200, 10, 40);
        pages.calls = 8;
        pages.maxWait = 250 * MS;
        pages.admitted = admitted;
        world.run();
        assertThat(pages.results.goodput(11, 40)).isGreaterThan(0.9 * 40);
    }

    /** Trees of one route, which make their calls at once and end at the first refusal. */
    private final class Requests {
        final Simulation.Results results = world.new Results();
        private final String route;
        private final double holdMillis;
        Priority priority = Priority.NORMAL;
        Supplier<String> tenant = () -> null;
        boolean admitted = true;
        boolean repeatable = true;
        int calls = 1;
        long lead;
        long maxWait = Nanos.FOREVER;

        Requests(String route, double holdMillis) {
            this.route = route;
            this.holdMillis = holdMillis;
        }

        Requests offer(double rate, double from, double until) {
            world.arrivals(rate, from, until, () -> new Tree().begin());
            return this;
        }

        private final class Tree {
            private final long began = world.now();
            private final Root root =
                    TestRoots.request(priority, tenant.get());
            private final List<Waiter> waiters = new ArrayList<>();
            private int served;
            private boolean failed;

            void begin() {
                if (admitted
                        && routes.admit(root, routes.get(route), repeatable, true, Nanos.FOREVER, began) != null) {
                    fail();
                } else if (calls == 0) {
                    world.after(lead, this::succeed);
                }
                for (int call = 0; call < calls && !failed; call++) {
                    world.after(lead, this::call);
                }
            }

            private void call() {
                if (!failed) {
                    PermitRequest request = TestRoots.ask(root, gate, Nanos.FOREVER);
                    waiters.add(world.ask(gate, request, maxWait, this::hold, this::fail));
                }
            }

            private void hold(Permit permit) {
                world.after(world.about(holdMillis), () -> {
                    permit.release(Permit.Outcome.SUCCEEDED);
                    if (++served == calls) {
                        succeed();
                    }
                });
            }

            private void succeed() {
                TestRoots.end(root, world.now());
                results.serve(began);
            }

            private void fail() {
                if (!failed) {
                    failed = true;
                    waiters.forEach(gate::withdraw);
                    TestRoots.end(root, world.now());
                    results.lose(began);
                }
            }
        }
    }
}
