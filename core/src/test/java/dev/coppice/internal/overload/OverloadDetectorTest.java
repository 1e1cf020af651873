package dev.coppice.internal.overload;

import static dev.coppice.internal.gate.Simulation.MS;
import static dev.coppice.internal.gate.Simulation.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.internal.gate.QueueFixture;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverloadDetectorTest extends QueueFixture {
    private final OverloadDetector detector = new OverloadDetector();

    /** A permit comes back every 10 ms. One request is known to have waited long for its thread, as on Jetty. */
    @ParameterizedTest
    @CsvSource({"0,true", "1,false"})
    void aQueueThatTheServersThreadsKeepLevelIsOverloadAndOneThatDrainsIsNot(int drainPerTurn, boolean overloaded) {
        assertThat(IntStream.range(0, 150).anyMatch(turn -> {
            join("request", tree());
            now.addAndGet(10 * MS);
            serveAll();
            int waiting = 190 - drainPerTurn * turn;
            return detector.judge(now.get(), gate, new OverloadDetector.Length(waiting, waiting, 10),
                    turn == 5 ? SECOND : 0, 2 * SECOND);
        })).isEqualTo(overloaded);
    }
}
