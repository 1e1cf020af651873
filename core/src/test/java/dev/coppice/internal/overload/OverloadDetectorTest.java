package dev.coppice.internal.overload;

import static dev.coppice.internal.gate.Simulation.MS;
import static dev.coppice.internal.gate.Simulation.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.internal.gate.QueueFixture;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OverloadDetectorTest extends QueueFixture {
    private final OverloadDetector detector = new OverloadDetector();

    /** A permit comes back every 10 ms, for 2.2 s. */
    private boolean findsOverload(IntUnaryOperator waiting, IntToLongFunction queuedFor) {
        return IntStream.range(0, 220).anyMatch(turn -> {
            join("request", tree());
            now.addAndGet(10 * MS);
            serveAll();
            int length = waiting.applyAsInt(turn);
            return detector.judge(now.get(), gate, new OverloadDetector.Length(length, length, 10),
                    queuedFor.applyAsLong(turn), 30 * SECOND);
        });
    }

    /** Jetty's virtual threads show that wait for a few requests only. */
    @Test
    void aQueueThatHasAllOfTheServersThreadsIsOverload() {
        assertThat(findsOverload(_ -> 190, turn -> turn == 5 ? SECOND : 0)).isTrue();
    }

    @Test
    void unlessTheWaitForAThreadIsSeenToFall() {
        assertThat(findsOverload(_ -> 190, turn -> Math.max(0, 800 - 4 * turn) * MS)).isFalse();
    }

    @Test
    void aLongBurstThatHasJustBegunToDrainIsNoOverload() {
        assertThat(findsOverload(turn -> turn < 160 ? 100 + 5 * turn : 900 - (turn - 160) * 6 / 10, _ -> 0)).isFalse();
    }
}
