package dev.coppice.internal.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.internal.adaptive.AutomaticCapacity;
import dev.coppice.internal.adaptive.QueueDetector;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.gate.SetClock;
import dev.coppice.snapshot.GateSnapshot;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RouteTest {
    private final AutomaticGates gates = new AutomaticGates(new SetClock(new AtomicLong()), 0, _ -> {});
    private final AutomaticCapacity capacity = new AutomaticCapacity(new QueueDetector(0), () -> 0, 0);
    private final PermitGate host = gates.newGate(GateSnapshot.Kind.HOST, "host", capacity);
    private final Route route = new Routes(gates, () -> false).get("route");

    private void endWithoutComing(int from) {
        IntStream.range(from, from + 100).forEach(time -> route.learn(List.of(), List.of(), time, time + 1));
    }

    @Test
    void aRouteLearnsThatItNoLongerCallsAHostOnlyWhileThatIsLimited() {
        Route.Use use = route.arriveAt(SheddingPolicy.of(host), 0, 0);
        endWithoutComing(0);
        assertThat(use.isShedAtAdmission(false)).isTrue();

        capacity.begin(new QueueDetector.Trial(10, 1, 1, 1, 100), 100);
        host.adopt(() -> 0);
        endWithoutComing(100);
        assertThat(use.isShedAtAdmission(false)).isFalse();
    }
}
