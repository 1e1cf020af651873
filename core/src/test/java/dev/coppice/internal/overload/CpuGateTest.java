package dev.coppice.internal.overload;

import static dev.coppice.internal.gate.Simulation.MS;
import static dev.coppice.internal.gate.Simulation.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.internal.gate.SetClock;
import dev.coppice.internal.gate.TestRoots;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.util.Nanos;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CpuGateTest {
    private final AtomicLong cpuTime = new AtomicLong();
    private final CpuGate cpu = new CpuGate(2, new ColdStart(2, cpuTime::get, 0), new SetClock(new AtomicLong()));
    private final Routes routes = new Routes(new AutomaticGates(cpu.gate().clock(), 0, _ -> {}), () -> false);
    private final Route heavy = routes.get("heavy");
    private long now;
    private double ownPart = 0.9;

    private void look(int times, int running, int wanting, int blockedHolders) {
        for (int look = 0; look < times; look++) {
            now += 25 * MS;
            cpuTime.addAndGet((long) (2 * ownPart * 25 * MS));
            cpu.adjust(now, running, wanting, blockedHolders, false);
        }
    }

    private boolean gates(Route route) {
        Root tree = TestRoots.request(Priority.NORMAL, null);
        AdmissionTicket ticket = new AdmissionTicket(routes, tree, route, true, 0);
        tree.setTicket(ticket);
        cpu.pass(tree, "route", true);
        boolean gated = ticket.hasCpuPermit();
        TestRoots.end(tree, now);
        return gated;
    }

    @Test
    void onlyACrowdThatStaysIsContention() {
        for (int spike = 0; spike < 20; spike++) {
            look(4, 2, 100, 0);
            assertThat(cpu.isContended()).isFalse();
            look(4, 1, 1, 0);
        }
        look(20, 0, 100, 0);
        assertThat(cpu.isContended()).isTrue();
    }

    @Test
    void itGatesOnlyHeavyRoutesAndOnlyWhileTreesCrowdTheProcessors() {
        heavy.setHeavy(true);
        look(10, 0, 100, 0);
        assertThat(gates(heavy)).as("a crowd of somebody else's").isFalse();
        look(10, 2, 100, 0);
        assertThat(List.of(gates(heavy), gates(new Route(null)))).containsExactly(true, false);
        look(41, 1, 1, 0);
        assertThat(gates(heavy)).isFalse();
        assertThat(cpu.gate().inUse()).isZero();
    }

    @Test
    void aColdStartOnABusyMachineIsNoOverloadUntilItHasLastedTooLong() {
        heavy.setHeavy(true);
        ownPart = 0.3;
        look(40 * 29, 2, 100, 0);
        assertThat(List.of(gates(heavy), cpu.isStarved())).containsExactly(false, true);
        look(40 * 2, 2, 100, 0);
        assertThat(List.of(gates(heavy), cpu.isStarved())).containsExactly(true, false);
    }

    @Test
    void aFloodOfAColdProcessThatWasIdleIsGatedAtOnce() {
        heavy.setHeavy(true);
        ownPart = 0;
        look(200, 0, 0, 0);
        assertThat(cpu.isStarved()).isFalse();
        ownPart = 0.9;
        look(3, 2, 100, 0);
        assertThat(gates(heavy)).isTrue();
    }

    @Test
    void aHolderThatIsBlockedIsWorthAnotherPermit() {
        look(20, 2, 100, 30);
        assertThat(cpu.gate().capacity()).isEqualTo(4 + 30);
    }

    @Test
    void aRouteIsHeavyByItsCostAndItsPartOfTheProcessors() {
        Route frequent = routes.get("frequent");
        Route rare = routes.get("rare");
        RouteCosts costs = new RouteCosts();
        for (int look = 0; look < 80; look++) {
            heavy.limit.begin(null, Nanos.FOREVER, 0);
            IntStream.range(0, 100).forEach(_ -> frequent.limit.begin(null, Nanos.FOREVER, 0));
            costs.add(25 * MS, look == 70 ? List.of(heavy, rare) : List.of(heavy, frequent), 25 * MS);
        }
        assertThat(Stream.of(heavy, frequent, rare).map(Route::isHeavy)).containsExactly(true, false, false);
        costs.add(60 * SECOND, List.of(), 0);
        assertThat(heavy.isHeavy()).isFalse();
    }

    @Test
    void arrivalsAreShedOnceEvenTheLuckiestHasBeenLateForAWhile() {
        ArrivalDelay arrivals = new ArrivalDelay();
        Root prompt = TestRoots.root(RootScope.REQUEST, Priority.NORMAL, null, MS);
        Root late = TestRoots.root(RootScope.REQUEST, Priority.NORMAL, null, SECOND);
        arrivals.sheds(prompt, 0);
        assertThat(List.of(arrivals.sheds(late, 6 * SECOND), arrivals.sheds(late, 9 * SECOND)))
                .as("two pauses").containsOnly(false);
        assertThat(IntStream.range(200, 300).filter(tenths -> arrivals.sheds(late, tenths * 100 * MS)).boxed().toList())
                .startsWith(220).hasSize(80);
        assertThat(arrivals.sheds(
                TestRoots.root(RootScope.REQUEST, Priority.CRITICAL, null, SECOND), 30 * SECOND))
                .isFalse();
        assertThat(arrivals.sheds(prompt, 30 * SECOND)).isFalse();
    }
}
