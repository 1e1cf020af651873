package dev.coppice.internal.watchdog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CarrierBacklogTest {
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    @ParameterizedTest
    @CsvSource({
        "3, 600, 100, which is 6 s of work",
        "2, 600, 100,", // A burst.
        "9, 600, 50000,", // A busy queue that moves.
        "9, 5, 1,"}) // A few long runs.
    void onlyALongQueueThatStaysSlowIsReported(int samples, int queued, int takenEach, String expected) {
        CarrierBacklog backlog = new CarrierBacklog();
        for (long sample = 1; sample <= samples; sample++) {
            backlog.sample(sample * SECOND, SECOND, queued, sample * takenEach);
        }
        assertThat(String.valueOf(backlog.evidence(samples * SECOND, SECOND))).contains(String.valueOf(expected));
        assertThat(backlog.evidence((samples + 1) * SECOND, SECOND)).isNull();
    }
}
