package dev.coppice.internal.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class HeartbeatsTest {
    private final Heartbeats heartbeats = new Heartbeats();

    @Test
    void aBeatCountsForTheCarrierOfItsThread() throws Exception {
        FutureTask<Set<String>> silent = new FutureTask<>(() -> {
            String carrier = Thread.currentThread().toString().split("@", -1)[1];
            heartbeats.listen(Set.of(new Thread(carrier), new Thread("another carrier")));
            heartbeats.hear(carrier, Long.MAX_VALUE);
            heartbeats.hear("another carrier", Long.MAX_VALUE);
            heartbeats.beat();
            return heartbeats.stop();
        });

        Thread.startVirtualThread(silent);

        assertThat(silent.get()).containsExactly("another carrier");
    }
}
