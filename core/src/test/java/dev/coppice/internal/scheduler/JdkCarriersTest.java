package dev.coppice.internal.scheduler;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.spinUntil;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

class JdkCarriersTest {
    /** More than the pool has queues for work from outside. */
    private static final int SUBMITTERS = 64;

    private final JdkCarriers carriers = new JdkCarriers();
    private final List<Thread> hogs = new ArrayList<>();
    private final AtomicInteger hogging = new AtomicInteger();
    private volatile boolean stop;

    /** Each round needs two new carriers beside all parked ones, of which the first leaves some for the second. */
    @RepeatedTest(2)
    void everySpareGoesToWorkThoughAllQueuesHoldABacklog() throws InterruptedException {
        int parallelism = carriers.parallelism();
        IntStream.range(0, parallelism).forEach(_ -> startHog());
        eventually(() -> hogging.get() == parallelism);
        for (int i = 0; i < SUBMITTERS; i++) {
            Thread.ofPlatform().start(this::queueABacklog).join();
        }
        queueABacklog();
        int spares = carriers.stats().size() - parallelism + 2;
        IntStream.range(0, spares).forEach(_ -> startHog());

        carriers.setSpares(spares);

        eventually(() -> hogging.get() == parallelism + spares);
        assertThat(carriers.parallelism()).isEqualTo(parallelism);
    }

    @Test
    void parallelismLeavesOutSparesWhileTheyComeAndGo() {
        int parallelism = carriers.parallelism();
        Thread watchdog = Thread.ofPlatform().start(() -> IntStream.range(0, 2_000)
                .forEach(round -> carriers.setSpares(round % 3)));
        Set<Integer> seen = new HashSet<>();
        do {
            seen.add(carriers.parallelism());
        } while (watchdog.isAlive());
        assertThat(seen).containsExactly(parallelism);
    }

    @AfterEach
    void leaveThePoolIdle() throws InterruptedException {
        stop = true;
        carriers.setSpares(0);
        for (Thread hog : hogs) {
            hog.join();
        }
        eventually(() -> !carriers.isBusy() && !carriers.hasWaitingWork());
    }

    private void startHog() {
        Thread hog = JdkCarriers.newThread(() -> {
            hogging.incrementAndGet();
            spinUntil(() -> stop);
        });
        hogs.add(hog);
        hog.start();
    }

    private void queueABacklog() {
        IntStream.range(0, 3).forEach(_ -> carriers.submit(() -> {}));
    }
}
