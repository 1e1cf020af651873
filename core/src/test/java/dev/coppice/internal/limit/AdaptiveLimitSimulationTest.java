package dev.coppice.internal.limit;

import static dev.coppice.internal.gate.Simulation.MS;
import static dev.coppice.internal.gate.Simulation.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.internal.adaptive.AdaptiveCapacity;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.PermitRequest;
import dev.coppice.internal.gate.Simulation;
import dev.coppice.internal.overload.SheddingPolicy;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.Permit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives real gates, which are told nothing, against a downstream with so many servers and a hidden queue. */
@ParameterizedClass
@MethodSource("dev.coppice.internal.gate.Simulation#seeds")
@Tag("slow")
class AdaptiveLimitSimulationTest {
    private final Simulation world;
    private final Downstream downstream = new Downstream();

    AdaptiveLimitSimulationTest(int seed) {
        world = new Simulation(seed);
    }

    private static void assertHolds(Replica replica, double from, double until, double capacity, double unloadedP99) {
        assertThat(replica.results.goodput(from, until) / capacity).as("part of capacity").isGreaterThan(0.9);
        assertThat(replica.results.p99Millis(from, until) / unloadedP99).as("p99 over unloaded").isLessThan(6);
    }

    @Test
    void anHourOfOverloadBringsNoDrift() {
        downstream.become(10, () -> world.about(100));
        Replica replica = new Replica().offer(250, 0, 3600);
        world.run();
        for (int minute = 0; minute < 60; minute += 5) {
            assertHolds(replica, 60 * minute + 5, 60 * minute + 300, 100, 110);
        }
        assertThat(replica.gate.snapshot().baseline().toMillis()).isBetween(90L, 115L);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 20, 200})
    void aStartUnderOverload(int servers) {
        downstream.become(servers, () -> world.about(100));
        Replica replica = new Replica().offer(40 * servers, 0, 30);
        world.run();
        assertHolds(replica, 5, 15, 10 * servers, 110);
        assertHolds(replica, 15, 30, 10 * servers, 110);
    }

    @Test
    void capacityFallsAndComesBack() {
        downstream.become(50, () -> world.about(100));
        world.after(21 * SECOND, () -> downstream.become(20, () -> world.about(100)));
        world.after(42 * SECOND, () -> downstream.become(50, () -> world.about(100)));
        Replica replica = new Replica().offer(1000, 0, 60);
        world.run();
        assertHolds(replica, 26, 42, 200, 110);
        assertHolds(replica, 47, 60, 500, 110);
    }

    @ParameterizedTest
    @CsvSource({"120, 300", "60, 200", "160, 400", "20, 300"})
    void theDownstreamBecomesSlower(int servers, int millis) {
        downstream.become(20, () -> world.about(100));
        double change = 20 + world.random.nextDouble(5);
        world.after(change * SECOND, () -> downstream.become(servers, () -> world.about(millis)));
        Replica replica = new Replica().offer(800, 0, 60);
        world.run();
        assertHolds(replica, change + 5, change + 15, 1000.0 * servers / millis, 1.1 * millis);
        assertHolds(replica, change + 15, 60, 1000.0 * servers / millis, 1.1 * millis);
    }

    @Test
    void cacheHitsAmongSlowMisses() {
        downstream.become(20, () -> world.about(world.random.nextDouble() < 0.8 ? 1 : 200));
        Replica replica = new Replica().offer(1500, 0, 120);
        world.run();
        assertHolds(replica, 5, 30, 20 / 0.0408, 218);
        assertHolds(replica, 30, 120, 20 / 0.0408, 218);
    }

    @Test
    void aHeavyTail() {
        // Log-normal: the median is 20 ms, the mean 41 ms and the p99 326 ms.
        downstream.become(20, () -> 20 * MS * Math.exp(1.2 * world.random.nextGaussian()));
        Replica replica = new Replica().offer(1500, 0, 120);
        world.run();
        assertHolds(replica, 5, 30, 20 / 0.0411, 326);
        assertHolds(replica, 30, 120, 20 / 0.0411, 326);
    }

    @Test
    void twoCallsASecondAreAllServed() {
        downstream.become(10, () -> 300 * MS * world.random.nextExponential());
        Replica replica = new Replica().offer(2, 0, 3600);
        world.run();
        assertThat(replica.results.lost(0, 3600)).isZero();
        assertThat(replica.gate.snapshot().totalWait()).isZero();
    }

    @Test
    void aDownstreamThatRefusesWhatItHasNoServerFor() {
        downstream.become(30, () -> world.about(100));
        downstream.accepts = () -> downstream.busy < downstream.servers;
        Replica replica = new Replica().offer(900, 0, 60);
        world.run();
        assertHolds(replica, 5, 60, 300, 110);
        assertThat(downstream.refused).as("calls that it had to refuse").isLessThan(300 * 60 / 20);
    }

    @Test
    void aDownstreamThatRefusesAboveARate() {
        downstream.become(1000, () -> world.about(100));
        double[] tokensAndTime = {30, 0};
        downstream.accepts = () -> {
            double tokens = Math.min(30, tokensAndTime[0] + 300 * (world.now() - tokensAndTime[1]) / SECOND);
            tokensAndTime[0] = tokens >= 1 ? tokens - 1 : tokens;
            tokensAndTime[1] = world.now();
            return tokens >= 1;
        };
        Replica replica = new Replica().offer(900, 0, 60);
        world.run();
        assertHolds(replica, 5, 60, 300, 110);
        assertThat(downstream.refused).as("calls that it had to refuse").isLessThan(300 * 60 / 10);
    }

    @Test
    void longIdlenessAndThenABurst() {
        downstream.become(100, () -> world.about(100));
        Replica replica = new Replica().offer(20, 0, 10).offer(80_000, 3600, 3600.01).offer(3000, 7200, 7230);
        world.run();
        assertThat(replica.results.lost(0, 7200)).isZero();
        assertHolds(replica, 7205, 7230, 1000, 110);
    }

    @Test
    void nothingIsRefusedWhileTheDownstreamHasRoom() {
        downstream.become(100, () -> 100 * MS * world.random.nextExponential());
        Replica replica = new Replica().offer(100, 0, 30).offer(750, 30, 120);
        world.run();
        assertThat(replica.results.lost(0, 120)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"100, 75", "300, 75", "1000, 24"})
    void aHealthyStartAboveTheFirstPermitsLosesNothing(int millis, int callsInFlight) {
        downstream.become(1000, () -> millis * MS * world.random.nextExponential());
        Replica replica = new Replica().offer(1000.0 * callsInFlight / millis, 0, 60);
        world.run();
        assertThat(replica.results.lost(0, 60)).isZero();
    }

    @Test
    void twentyReplicasShareADownstreamEvenWithALatecomer() {
        downstream.become(200, () -> world.about(100));
        List<Replica> replicas = IntStream.range(0, 20)
                .mapToObj(number -> new Replica().offer(250, number == 0 ? 31 : number * 0.05, 120)).toList();
        world.run();
        for (int[] span : new int[][] {{6, 31}, {36, 60}, {60, 120}}) {
            List<Replica> running = replicas.subList(span[0] < 31 ? 1 : 0, 20);
            assertThat(running.stream().mapToDouble(each -> each.results.goodput(span[0], span[1])).sum())
                    .as("goodput from %d s", span[0]).isGreaterThan(0.9 * 2000);
            for (Replica each : running) {
                assertThat(each.results.goodput(span[0], span[1])).as("share from %d s", span[0]).isGreaterThan(50);
                assertThat(each.results.p99Millis(span[0], span[1])).as("p99 from %d s", span[0]).isLessThan(660);
            }
        }
    }

    @Test
    void aDownstreamThatOnlyTimesOutIsNotSentMore() {
        downstream.become(1000, () -> world.about(100));
        world.after(10 * SECOND, () -> {
            downstream.become(1000, () -> SECOND);
            downstream.answer = Permit.Outcome.FAILED;
        });
        Replica replica = new Replica().offer(300, 0, 120);
        world.run();
        assertThat(replica.gate.capacity()).as("of the 300 that its callers would take").isLessThan(100);
    }

    @Test
    void strayRefusalsDoNotCutTheLimit() {
        downstream.become(100, () -> world.about(100));
        downstream.accepts = () -> world.random.nextDouble() > 0.05;
        Replica replica = new Replica().offer(2, 0, 60).offer(500, 60, 120);
        world.run();
        assertThat(replica.results.lost(0, 120)).isEqualTo(downstream.refused);
    }

    @Test
    void callsThatHangDoNotStopALimitInADip() {
        downstream.become(10, () -> world.about(100));
        Replica replica = new Replica().offer(250, 0, 20);
        for (int call = 0; call < 3; call++) {
            replica.gate.tryAcquire(PermitRequest.ANONYMOUS);
        }
        world.run();
        assertThat(replica.results.goodput(10, 20)).isGreaterThan(70);
    }

    private final class Replica {
        final Simulation.Results results = world.new Results();
        /** Its wall clock is up to 10 ms off. */
        final PermitGate gate = SheddingPolicy.newGate(new GateLabel(GateSnapshot.Kind.LIMIT, "downstream", ""),
                new AdaptiveCapacity(1000, world.random.nextLong(10 * MS)), 1000, world.clock);

        Replica offer(double rate, double from, double until) {
            world.arrivals(rate, from, until, () -> {
                long began = world.now();
                world.ask(gate, PermitRequest.ANONYMOUS, 5 * SECOND, permit -> downstream.call(outcome -> {
                    permit.release(outcome);
                    if (outcome == Permit.Outcome.SUCCEEDED) {
                        results.serve(began);
                    } else {
                        results.lose(began);
                    }
                }), () -> results.lose(began));
            });
            return this;
        }
    }

    private final class Downstream {
        private final Deque<Consumer<Permit.Outcome>> queue = new ArrayDeque<>();
        private DoubleSupplier serviceTime;
        BooleanSupplier accepts = () -> true;
        Permit.Outcome answer = Permit.Outcome.SUCCEEDED;
        int servers;
        int busy;
        int refused;

        void become(int newServers, DoubleSupplier newServiceTime) {
            servers = newServers;
            serviceTime = newServiceTime;
            serve();
        }

        void call(Consumer<Permit.Outcome> caller) {
            if (accepts.getAsBoolean()) {
                queue.add(caller);
                serve();
            } else {
                refused++;
                world.after(MS, () -> caller.accept(Permit.Outcome.OVERLOADED));
            }
        }

        private void serve() {
            while (busy < servers && !queue.isEmpty()) {
                Consumer<Permit.Outcome> caller = queue.poll();
                busy++;
                world.after(serviceTime.getAsDouble(), () -> {
                    busy--;
                    serve();
                    caller.accept(answer);
                });
            }
        }
    }
}
