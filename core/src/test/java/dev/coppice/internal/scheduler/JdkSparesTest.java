package dev.coppice.internal.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Spares at the system's limit on threads. */
class JdkSparesTest {
    private static final int PARALLELISM = 2;

    @AutoClose("shutdownNow")
    private final ForkJoinPool pool = new ForkJoinPool(PARALLELISM, _ -> {
        throw new OutOfMemoryError("no carrier");
    }, null, true);
    private final List<Thread> wakers = new ArrayList<>();
    private boolean refuses;
    private final JdkSpares spares = new JdkSpares(pool, waker -> {
        if (refuses) {
            throw new OutOfMemoryError("no waker");
        }
        wakers.add(waker);
    });

    @Test
    void aFailedRequestLeavesTheEarlierGrantAndTheNextAskerWakesForItself() {
        spares.request("first", 1);
        refuses = true;
        assertThatThrownBy(() -> spares.request("first", 2)).hasMessage("no waker");
        assertThat(pool.getParallelism()).isEqualTo(PARALLELISM + 1);

        refuses = false;
        spares.request("second", 2);

        assertThat(wakers).hasSize(2);
        assertThat(pool.getParallelism()).isEqualTo(PARALLELISM + 2);
        assertThat(spares.regular()).isEqualTo(PARALLELISM);
    }

    @Test
    void aCarrierThatThePoolIsRefusedIsCountedOnce() throws InterruptedException {
        spares.request("first", 2);
        wakers.getFirst().start();
        wakers.getFirst().join();
        assertThat(spares.uncounted()).isOne();
    }
}
