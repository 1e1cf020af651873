package dev.coppice.internal.overload;

import static dev.coppice.internal.gate.Simulation.MS;
import static dev.coppice.internal.gate.Simulation.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.internal.gate.Simulation;
import dev.coppice.internal.overload.SimulatedService.Requests;
import dev.coppice.internal.overload.SimulatedService.Servers;
import dev.coppice.internal.util.Nanos;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A route's automatic limit, before queues that it cannot see and before downstreams that are only slow. */
@ParameterizedClass
@MethodSource("dev.coppice.internal.gate.Simulation#seeds")
class AutomaticLimitSimulationTest {
    private final SimulatedService service;
    private final Simulation world;

    AutomaticLimitSimulationTest(int seed) {
        service = new SimulatedService(seed);
        world = service.world;
    }

    private double exponential(double mean) {
        return mean * world.random.nextExponential();
    }

    private double seconds() {
        return (double) world.now() / SECOND;
    }

    @ParameterizedTest
    @CsvSource({"1,10,4,false", "5,100,4,false", "10,200,4,false", "10,200,4,true", "200,100,4,true", "10,200,2,true",
        "5,100,10,false", "10,400,4,false"})
    void aFloodIsServedAtCapacityAndSoonForgotten(int count, int millis, int load, boolean keepsAbandoned) {
        Servers servers = service.new Servers(count, () -> millis);
        servers.keepsAbandoned = keepsAbandoned;
        double capacity = 1000.0 * count / millis;
        Requests flood = service.new Requests("flood", servers)
                .offer(capacity / 4, 0, 10).offer(load * capacity, 10, 30).offer(capacity / 2, 30, 45);
        world.run();
        assertThat(flood.results.goodput(13, 30, Math.max(1000, 2 * millis)) / capacity).isGreaterThan(0.85);
        assertThat(flood.results.lost(31, 45)).isZero();
        assertThat(service.routes.get("flood").limit.gate()).isNull();
    }

    @ParameterizedTest
    @CsvSource({"5,0.05,false", "5,0.2,false", "1,0.1,false", "10,0.1,true"})
    void aQueueIsFoundThoughSomeCallsJumpIt(int count, double barging, boolean varied) {
        Servers servers = service.new Servers(count, () -> varied ? exponential(100) : 20 * count);
        servers.barging = barging;
        double capacity = varied ? 100 : 50;
        Requests flood = service.new Requests("flood", servers).offer(capacity / 4, 0, 10).offer(4 * capacity, 10, 25);
        flood.timeout = Nanos.FOREVER;
        world.run();
        assertThat(flood.results.goodput(varied ? 14 : 13, 25, 1000) / capacity).isGreaterThan(0.85);
    }

    @ParameterizedTest
    @CsvSource({"2,4,13", "5,4,14", "0,4,14", "2,1.3,22", "5,1.3,22", "0,1.3,22"})
    void callsThatVaryAreServedWhateverTheDeadline(int timeout, double load, int from) {
        Requests flood = service.new Requests("flood", service.new Servers(10, () -> exponential(100)))
                .offer(50, 0, 10).offer(load * 100, 10, 60);
        flood.timeout = timeout == 0 ? Nanos.FOREVER : timeout * SECOND;
        world.run();
        assertThat(flood.results.goodput(from, 60, 1000)).isGreaterThan(85);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theCapacityFallsAndComesBack(boolean keepsAbandoned) {
        Servers servers = service.new Servers(10, () -> seconds() > 10 && seconds() < 60 ? 300 : 50);
        servers.keepsAbandoned = keepsAbandoned;
        Requests steady = service.new Requests("steady", servers).offer(100, 0, 80);
        world.run();
        assertThat(steady.results.goodput(16, 60, 1000) / (10 / 0.3)).isGreaterThan(0.85);
        assertThat(steady.results.lost(63, 80)).isZero();
    }

    @Test
    void twoRoutesShareOneHiddenQueue() {
        Servers servers = service.new Servers(10, () -> 100);
        List<Requests> both = Stream.of("one", "other")
                .map(name -> service.new Requests(name, servers).offer(20, 0, 10).offer(200, 10, 60)).toList();
        world.run();
        assertThat(both.stream().mapToDouble(each -> each.results.goodput(14, 60, 1000)).sum()).isGreaterThan(85);
        assertThat(both).allSatisfy(each -> assertThat(each.results.goodput(14, 60, 1000)).isGreaterThan(25));
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.01, 0.5, 1})
    void aBurstThatFitsItsDeadlineIsServed(double length) {
        Requests burst = service.new Requests("burst", service.new Servers(10, () -> 100))
                .offer(20, 0, 20).offer(300 / length, 10, 10 + length);
        burst.timeout = 5 * SECOND;
        world.run();
        assertThat(burst.results.lost(0, 20)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"50,1500,0,2", "500,1500,0,2", "100,1500,5,2", "100,1500,20,2", "100,3000,10,5", "100,8000,30,30"})
    void aDownstreamThatSlowsDownLosesNothing(int rate, int millis, int rampSeconds, int timeout) {
        Requests slow = service.new Requests("slow", service.taking(
                () -> 100 + (millis - 100) * Math.clamp((seconds() - 10) / (rampSeconds + 1e-9), 0, 1)))
                .offer(rate, 0, 60);
        slow.timeout = timeout * SECOND;
        world.run();
        assertThat(slow.results.lost(0, 60)).isZero();
    }

    @Test
    void aFewCallsThatSlowDownAmongManyThatDoNotAreNoQueue() {
        Requests mixed = service.new Requests("mixed", service.taking(
                () -> world.random.nextDouble() < 0.7 ? 30 : 100 + 300 * Math.clamp(seconds() - 10, 0, 20)))
                .offer(200, 0, 40);
        mixed.timeout = Nanos.FOREVER;
        world.run();
        assertThat(mixed.results.lost(0, 40)).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"evenly", "two kinds", "in phases"})
    void latenciesThatVaryAHundredfoldLoseNothing(String spread) {
        DoubleSupplier millis = switch (spread) {
            case "evenly" -> () -> 15 * Math.pow(100, world.random.nextDouble());
            case "two kinds" -> () -> world.random.nextDouble() < 0.3 ? 17 : 1700;
            default -> () -> Math.min(1700, exponential(seconds() % 40 < 20 ? 50 : 600));
        };
        Requests varied = service.new Requests("varied", service.taking(millis))
                .offer(200, 0, 20).offer(20, 20, 60).offer(800, 60, 100);
        world.run();
        assertThat(varied.results.lost(0, 100)).isZero();
        assertThat(service.automatic.listed()).isEmpty();
    }

    @Test
    void aTrialEndsIfEarlierCallsLeaveItNoPermit() {
        Requests slowing = service.new Requests("slowing",
                service.taking(() -> 100 + 20_000 * Math.clamp((seconds() - 10) / 10, 0, 1))).offer(100, 0, 120);
        slowing.timeout = Nanos.FOREVER;
        world.run();
        assertThat(service.automatic.listed()).hasSize(1);
        assertThat(slowing.results.lost(0, 120)).isZero();
        assertThat(slowing.results.p99Millis(60, 120)).isLessThan(23_000);
    }

    @Test
    void theShortTimeoutOfSomeCallersSaysNothingOfTheOthers() {
        Requests patient = service.new Requests("shared", service.taking(() -> 200)).offer(400, 0, 30);
        patient.timeout = 30 * SECOND;
        service.new Requests("shared", service.taking(() -> 200)).offer(100, 0, 30).timeout = 100 * MS;
        world.run();
        assertThat(service.automatic.listed()).isEmpty();
        assertThat(patient.results.lost(0, 30)).isZero();
    }

    @Test
    void aLongPollIsNeverLimited() {
        Requests polls = service.new Requests("poll", service.taking(() -> Math.min(25_000, exponential(20_000))))
                .offer(10, 0, 30).offer(200, 30, 200);
        polls.timeout = 60 * SECOND;
        world.run();
        assertThat(polls.results.lost(0, 200)).isZero();
        assertThat(service.automatic.listed()).isEmpty();
    }

    @Test
    void aRouteOfMostlyCacheHitsIsNotLimitedForItsMisses() {
        Servers servers = service.new Servers(5, () -> 100);
        Requests misses = service.new Requests("product", servers).offer(200, 10, 30);
        Requests hits = service.new Requests("product", service.taking(() -> 1)).offer(600, 0, 30);
        world.run();
        assertThat(misses.results.lost(10, 30)).isPositive();
        assertThat(hits.results.lost(0, 30)).isZero();
    }

    @Test
    void aDownstreamThatHangsIsUsedInFullOnceItAnswers() {
        Requests steady = service.new Requests("steady",
                service.taking(() -> seconds() > 10 && seconds() < 30 ? 60_000 : 100)).offer(100, 0, 60);
        world.run();
        assertThat(steady.results.lost(33, 60)).isZero();
    }
}
