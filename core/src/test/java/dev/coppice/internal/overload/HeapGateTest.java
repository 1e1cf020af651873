package dev.coppice.internal.overload;

import static dev.coppice.internal.gate.Simulation.MS;
import static dev.coppice.internal.gate.Simulation.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Priority;
import dev.coppice.internal.gate.SetClock;
import dev.coppice.internal.util.Nanos;
import dev.coppice.spi.Permit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeapGateTest {
    private final SetClock clock = new SetClock(new AtomicLong());
    private final Routes routes = new Routes(new AutomaticGates(clock, 0, _ -> {}), () -> false);
    private final HeapGate heap = new HeapGate(routes, 0.2, clock);
    private final Route piling = routes.get("piling");
    private final Deque<AutomaticLimit.Call> inFlight = new ArrayDeque<>();

    /** Offers that many more requests, and returns how many are in flight then. */
    private int offer(int requests) {
        for (int each = 0; each < requests && !heap.refuses(piling, Priority.NORMAL, clock.now()); each++) {
            inFlight.add(piling.limit.begin(null, Nanos.FOREVER, clock.now()));
        }
        return inFlight.size();
    }

    private void end(int requests) {
        for (int each = 0; each < requests; each++) {
            inFlight.remove().end(Permit.Outcome.IGNORED, false, clock.now());
        }
    }

    private void collect(double occupancy, long pause) {
        heap.noteCollection(occupancy, pause, clock.time().addAndGet(100 * MS));
    }

    @Test
    void aPileGetsPartOfTheFreeHeapAndOtherRoutesAreLeftAlone() {
        offer(40);
        collect(0.4, MS);
        assertThat(offer(1000)).isBetween(95, 96);
        assertThat(heap.refuses(routes.get("other"), Priority.NORMAL, clock.now())).isFalse();
        assertThat(heap.gate().snapshot().overloaded()).isTrue();
        assertThat(heap.gate().snapshot().refused()).isOne();
    }

    @Test
    void aHeapThatWasFullBeforeThePileRefusesNothing() {
        collect(0.9, MS);
        offer(200);
        collect(0.92, MS);
        assertThat(offer(1000)).isEqualTo(1200);
    }

    @Test
    void aThrashingCollectorShrinksThePileWhateverHasFilledTheHeap() {
        collect(0.9, MS);
        offer(200);
        collect(0.92, 600 * MS);
        end(100);
        assertThat(offer(1000)).isEqualTo(150);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.002})
    void whatStaysWhenTheRequestsHaveGoneIsNotHeldAgainstThem(double each) {
        offer(100);
        for (int collection = 0; collection < 20; collection++) {
            collect(0.7 + each * inFlight.size(), MS);
            end(inFlight.size());
            assertThat(offer(120)).isGreaterThan(30);
        }
        assertThat(inFlight).hasSizeGreaterThan(80);
    }

    @Test
    void theCapLapsesWithoutCollections() {
        offer(100);
        collect(0.8, MS);
        assertThat(offer(1)).isEqualTo(100);
        clock.time().addAndGet(6 * SECOND);
        assertThat(offer(1)).isEqualTo(101);
    }
}
