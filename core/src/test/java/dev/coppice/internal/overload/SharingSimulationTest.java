package dev.coppice.internal.overload;

import static dev.coppice.internal.gate.Simulation.MS;
import static dev.coppice.internal.gate.Simulation.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.internal.adaptive.AdaptiveCapacity;
import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.Simulation;
import dev.coppice.internal.gate.TestRoots;
import dev.coppice.internal.overload.SimulatedService.Requests;
import dev.coppice.internal.overload.SimulatedService.Servers;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.util.Nanos;
import dev.coppice.spi.Permit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a gate of 10 permits serves when requests have deadlines, and differ in what they need of it. */
@ParameterizedClass
@MethodSource("dev.coppice.internal.gate.Simulation#seeds")
class SharingSimulationTest {
    private final SimulatedService service;
    private final Simulation world;

    SharingSimulationTest(int seed) {
        service = new SimulatedService(seed);
        world = service.world;
    }

    private PermitGate pool() {
        return service.gate(new Capacity.Fixed(10));
    }

    private Requests queries(String route, PermitGate pool, double millis) {
        return service.new Requests(route, service.under(pool, service.taking(() -> millis)));
    }

    @ParameterizedTest
    @CsvSource({"1250,false", "1250,true", "600,false", "600,true", "100,true"})
    void theDeadlineSizesTheQueue(int millis, boolean post) {
        double capacity = 10_000.0 / millis;
        Requests flood = queries("flood", pool(), millis).offer(capacity / 4, 0, 10).offer(4 * capacity, 10, 40)
                .offer(capacity / 4, 40, 50);
        flood.post = post;
        world.run();
        assertThat(flood.results.goodput(13, 40, Math.max(1000, 2 * millis)) / capacity).isGreaterThan(0.85);
        assertThat(flood.results.lost(41, 50)).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAdaptiveLimitShedsInTime(boolean post) {
        PermitGate limit = service.gate(new AdaptiveCapacity(1000, world.random.nextLong(60 * SECOND)));
        Requests flood = service.new Requests("flood", service.under(limit, service.new Servers(5, () -> 200)))
                .offer(5, 0, 10).offer(100, 10, 34);
        flood.post = post;
        world.run();
        assertThat(flood.results.goodput(13, 34, 1000) / 25).isGreaterThan(0.85);
    }

    @ParameterizedTest
    @CsvSource({"2,false", "5,false", "2,true", "5,true"})
    void aSmallTenantAndACriticalRouteAreServedAtAGateOfTwo(double rate, boolean hidden) {
        SimulatedService.Work work = hidden ? service.under(service.gate(
                new AdaptiveCapacity(1000, world.random.nextLong(60 * SECOND))), service.new Servers(2, () -> 100))
                : service.under(service.gate(new Capacity.Fixed(2)), service.taking(() -> 100));
        Requests flood = service.new Requests("page", work).offer(10, 0, 10).offer(60 - 2 * rate, 10, 300);
        Requests small = service.new Requests("page", work).offer(rate, 10, 300);
        Requests critical = service.new Requests("checkout", work).offer(rate, 10, 300);
        small.tenant = "small";
        critical.priority = Priority.CRITICAL;
        world.run();

        assertThat(Stream.of(flood, small, critical).mapToDouble(each -> each.results.goodput(15, 300, 1000)).sum())
                .isGreaterThan(19);
        assertThat(small.results.servedPart(15, 300)).isGreaterThan(0.95);
        assertThat(critical.results.servedPart(15, 300)).isGreaterThan(0.99);
    }

    @ParameterizedTest
    @ValueSource(ints = {600, 1000})
    void aQueueThatMaxWaitKeepsFromGrowingIsFoundOverloaded(int maxWaitMillis) {
        PermitGate limit = service.gate(new Capacity.Fixed(2));
        Requests flood = queries("flood", limit, 100).offer(10, 0, 10).offer(60, 10, 20);
        flood.timeout = 5 * SECOND;
        flood.maxWait = maxWaitMillis * SECOND / 1000;
        world.run();

        assertThat(flood.results.p99Millis(14, 20)).isLessThan(500);
    }

    @ParameterizedTest
    @CsvSource({"0.01,false", "0.01,true", "0.5,true", "1,false"})
    void aBurstThatFitsItsDeadlineIsServed(double length, boolean post) {
        Requests burst = queries("burst", pool(), 100).offer(40, 0, 20).offer(300 / length, 10, 10 + length);
        burst.timeout = 5 * SECOND;
        burst.post = post;
        world.run();
        assertThat(burst.results.lost(0, 20)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"0.1,false", "0.4,false", "0.9,false", "0.4,true"})
    void cacheHitsAreServedBesideAFlood(double hitRate, boolean post) {
        PermitGate pool = pool();
        Requests flood = queries("flood", pool, 100).offer(400, 10, 40);
        Requests misses = queries("product", pool, 100).offer(50 * (1 - hitRate), 0, 40);
        Requests hits = service.new Requests("product", service.taking(() -> 1)).offer(50 * hitRate, 0, 40);
        misses.post = post;
        hits.post = post;
        world.run();
        assertThat(hits.results.servedPart(0, 40)).isGreaterThan(0.99);
        assertThat(flood.results.goodput(13, 40) + misses.results.goodput(13, 40)).isGreaterThan(95);
    }

    @Test
    void requestsThatHaveAnEffectBeforeTheGateAreShedAtAdmission() {
        SimulatedService.Work query = service.under(pool(), service.taking(() -> 100));
        Requests posts = service.new Requests("order", (request, done) -> {
            request.beginWork();
            (world.random.nextBoolean() ? query : service.taking(() -> 1)).start(request, done);
        }).offer(50, 0, 10).offer(800, 10, 40);
        posts.post = true;
        world.run();
        assertThat(posts.refusedAfterAdmission).isZero();
        assertThat(posts.results.p99Millis(14, 40)).isLessThan(500);
    }

    @ParameterizedTest
    @CsvSource({"50,2,false", "300,2,false", "100,5,false", "100,5,true"})
    void slowQueriesCannotTakeThePoolFromQuickOnes(int rate, int timeout, boolean byTenant) {
        PermitGate pool = pool();
        Requests slow = queries("report", pool, 1000).offer(20, 10, 60);
        Requests quick = queries(byTenant ? "report" : "lookup", pool, 10).offer(rate, 0, 60);
        quick.tenant = byTenant ? "quick" : null;
        slow.timeout = timeout * SECOND;
        quick.timeout = timeout * SECOND;
        world.run();
        assertThat(quick.results.servedPart(0, 60)).isGreaterThan(0.99);
        assertThat(slow.results.goodput(15, 60)).isGreaterThan(0.8 * (10 - rate / 100.0));
    }

    @ParameterizedTest
    @CsvSource({"200,70,20,0.99", "1000,70,20,0.99", "1000,14,100,0.99", "200,70,100,0.99", "200,400,100,0.2"})
    void aBatchJobGivesWayAndMakesProgress(int jobMillis, int rate, int millis, double served) {
        PermitGate pool = pool();
        Simulation.Results job = world.new Results();
        for (int thread = 0; thread < 30; thread++) {
            Root root = TestRoots.root(RootScope.SCHEDULED, Priority.NORMAL, null, 0);
            world.after(10 * SECOND, () -> loop(pool, root, jobMillis, job));
        }
        Requests requests = queries("query", pool, millis).offer(14, 0, 10).offer(rate, 10, 40);
        world.run();
        assertThat(requests.results.servedPart(0, 40)).isGreaterThan(served);
        assertThat(job.goodput(12, 40) * jobMillis / 1000).as("permits that the job has").isGreaterThan(0.9);
    }

    private void loop(PermitGate pool, Root root, int millis, Simulation.Results job) {
        long began = world.now();
        world.ask(pool, TestRoots.ask(root, pool, Nanos.FOREVER), Nanos.FOREVER, permit ->
                world.after(world.about(millis), () -> {
                    permit.release(Permit.Outcome.SUCCEEDED);
                    job.serve(began);
                    if (world.now() < 40 * SECOND) {
                        loop(pool, root, millis, job);
                    }
                }), () -> fail("A job was refused."));
    }

    @Test
    void aRouteThatIsFirstUsedAfterThousandsOfOthersIsItsOwn() {
        Requests flood = queries("flood", pool(), 100).offer(20, 6, 10).offer(400, 10, 20);
        for (int number = 0; number < 10_000; number++) {
            String name = "route " + number;
            world.after(number * MS / 2, () -> service.routes.get(name));
        }
        Requests free = service.new Requests("free", service.taking(() -> 1)).offer(50, 14, 20);
        world.run();
        assertThat(free.results.lost(0, 20)).isZero();
        assertThat(flood.results.goodput(13, 20, 1000)).isGreaterThan(90);
        assertThat(service.routes.all()).hasSizeLessThanOrEqualTo(4096);
    }
}
