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
import java.util.IntSummaryStatistics;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An adaptive limit before a model whose answers differ in length, and whose load shows only in the first byte. */
class StreamedCallsSimulationTest {

    private static final int CAPACITY = 100;

    @ParameterizedTest
    @MethodSource("dev.coppice.internal.gate.Simulation#seeds")
    void itSettlesNearTheCapacityThatTheFirstByteShows(int seed) {
        Simulation world = new Simulation(seed);
        PermitGate gate = SheddingPolicy.newGate(new GateLabel(GateSnapshot.Kind.LIMIT, "model", ""),
                new AdaptiveCapacity(1000, 0), 100, world.clock);
        IntSummaryStatistics streams = new IntSummaryStatistics();
        world.arrivals(300, 0, 600, () -> world.ask(gate, PermitRequest.ANONYMOUS, SECOND, permit -> {
            if (world.now() > 120 * SECOND) {
                streams.accept(gate.inUse());
            }
            world.after(world.about(100) * Math.max(1, (double) gate.inUse() / CAPACITY), () -> {
                permit.noteFirstByte();
                world.after(world.random.nextDouble(200, 3000) * MS, () -> permit.release(Permit.Outcome.SUCCEEDED));
            });
        }, () -> {}));
        world.run();

        assertThat(streams.getAverage()).isBetween(0.8 * CAPACITY, 2.0 * CAPACITY);
        assertThat(gate.snapshot().baseline().toMillis()).isBetween(90L, 150L);
    }
}
