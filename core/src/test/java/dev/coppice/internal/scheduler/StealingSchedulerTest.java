package dev.coppice.internal.scheduler;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.spinUntil;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StealingSchedulerTest {

    private final Queue<String> order = new ConcurrentLinkedQueue<>();

    @Test
    void lastWokenRunsFirstButOnlyThreeTimesInARow() {
        try (StealingScheduler scheduler = new StealingScheduler(1, 0, "test")) {
            scheduler.newThread(() -> {
                scheduler.newThread(() -> order.add("older")).start();
                chain(scheduler, 1);
            }).start();
            eventually(() -> order.size() == 6);
        }
        assertThat(order).containsExactly("1", "2", "3", "older", "4", "5");
    }

    private void chain(StealingScheduler scheduler, int link) {
        scheduler.newThread(() -> {
            order.add(String.valueOf(link));
            if (link < 5) {
                chain(scheduler, link + 1);
            }
        }).start();
    }

    @Test
    void amongLongRunsWhatIsWokenWaitsItsTurnAndOutsideWorkStillGetsOne() {
        try (StealingScheduler scheduler = new StealingScheduler(1, 0, "test")) {
            scheduler.newThread(() -> {
                runUntilRunsAreLong();
                Stream.of("a", "b", "c", "d").forEach(name -> scheduler.newThread(() -> order.add(name)).start());
                while (!order.contains("outside")) {
                    runLong();
                    Thread.yield();
                }
            }).start();
            eventually(() -> order.size() == 4);
            scheduler.submit(() -> order.add("outside"));
            eventually(() -> order.size() == 5);
        }
        assertThat(order).containsExactly("a", "b", "c", "d", "outside");
    }

    @Test
    void amongLongRunsWhatIsWokenGoesBeforeOutsideWorkThatWaits() {
        try (StealingScheduler scheduler = new StealingScheduler(1, 0, "test")) {
            Thread warmUp = scheduler.newThread(StealingSchedulerTest::runUntilRunsAreLong);
            warmUp.start();
            eventually(() -> !warmUp.isAlive() && scheduler.idle.isAsleep(0));
            scheduler.newThread(() -> {
                runLong();
                scheduler.inject.add(() -> {
                    runLong();
                    scheduler.newThread(() -> order.add("woken")).start();
                });
                IntStream.range(0, 20).forEach(_ -> scheduler.inject.add(() -> {
                    runLong();
                    order.add("outside");
                }));
            }).start();
            eventually(() -> order.size() == 21);
        }
        assertThat(order).startsWith("woken");
    }

    @Test
    void aRingThatIsNeverEmptyAdmitsOutsideWorkInBatches() {
        try (StealingScheduler scheduler = new StealingScheduler(1, 0, "test")) {
            CompletableFuture<Integer> yields = new CompletableFuture<>();
            scheduler.newThread(() -> {
                runUntilRunsAreLong();
                IntStream.range(0, 1000).forEach(_ -> scheduler.inject.add(() -> {
                    runLong();
                    order.add("outside");
                }));
                int count = 0;
                for (; order.size() < 1000; count++) {
                    runLong();
                    Thread.yield();
                }
                yields.complete(count);
            }).start();
            assertThat(yields.join()).isLessThan(1000);
        }
    }

    private static void runUntilRunsAreLong() {
        while (!((Worker) JdkInternals.currentCarrier()).stats.hasLongRuns()) {
            runLong();
            Thread.yield();
        }
        runLong();
    }

    private static void runLong() {
        long start = System.nanoTime();
        spinUntil(() -> System.nanoTime() - start > 100_000);
    }

    @Test
    void theBacklogCountsWhatWaitsInEveryQueueAndWhatWasTaken() {
        try (StealingScheduler scheduler = new StealingScheduler(1, 0, "test")) {
            CountDownLatch looked = new CountDownLatch(1);
            scheduler.newThread(() -> {
                IntStream.range(0, 3).forEach(_ -> scheduler.newThread(() -> {}).start());
                order.add("holding");
                spinUntil(() -> looked.getCount() == 0);
            }).start();
            eventually(() -> !order.isEmpty());
            IntStream.range(0, 4).forEach(_ -> scheduler.newThread(() -> {}).start());
            Carriers.Backlog held = scheduler.backlog();
            looked.countDown();
            assertThat(held).isEqualTo(new Carriers.Backlog(7, 1));
            eventually(() -> scheduler.backlog().equals(new Carriers.Backlog(0, 8)));
        }
    }

    @Test
    void aPollerGoesAheadOfAFullRingAndCannotStarveOutsideWork() {
        try (StealingScheduler scheduler = new StealingScheduler(1, 0, "test")) {
            Runnable poller = new Runnable() {
                @Override
                public void run() {
                    if (!order.contains("poller")) {
                        order.add("poller");
                        scheduler.inject.add(() -> order.add("outside"));
                    }
                    if (!order.contains("outside")) {
                        scheduler.executePoller(this);
                    }
                }
            };
            scheduler.submit(() -> {
                IntStream.range(0, 250).forEach(_ -> scheduler.execute(() -> order.add("ring")));
                scheduler.executePoller(poller);
            });
            eventually(() -> order.size() == 252);
        }
        assertThat(List.copyOf(order).indexOf("poller")).isLessThan(128);
    }

    @Test
    void fullRingSpillsIntoTheInjectQueueAndLosesNothing() {
        try (StealingScheduler scheduler = new StealingScheduler(1, 0, "test")) {
            scheduler.newThread(() -> IntStream.range(0, 1000)
                    .forEach(i -> scheduler.newThread(() -> order.add("task " + i)).start())).start();
            eventually(() -> Set.copyOf(order).size() == 1000);
            assertThat(scheduler.stats().getFirst().counters().overflows()).isPositive();
        }
    }

    @Test
    void workThatWasWronglyTakenForShortStillStartsElsewhere() {
        try (StealingScheduler scheduler = new StealingScheduler(2, 0, "test")) {
            for (int round = 0; round < 50; round++) {
                CountDownLatch holding = new CountDownLatch(1);
                CountDownLatch others = new CountDownLatch(3);
                scheduler.newThread(() -> {
                    IntStream.range(0, 5000).forEach(_ -> Thread.yield()); // Makes the mean run short.
                    scheduler.newThread(others::countDown).start();
                    scheduler.newThread(others::countDown).start();
                    holding.countDown();
                    spinUntil(() -> others.getCount() == 0);
                }).start();
                eventually(() -> holding.getCount() == 0 && others.getCount() == 1);
                scheduler.newThread(others::countDown).start();
                eventually(() -> others.getCount() == 0);
            }
        }
    }

    @Test
    void workerInALongRunIsNotCountedOnForShortWork() {
        try (StealingScheduler scheduler = new StealingScheduler(2, 0, "test")) {
            CountDownLatch release = new CountDownLatch(1);
            CompletableFuture<Worker> held = new CompletableFuture<>();
            scheduler.newThread(() -> {
                while (!((Worker) JdkInternals.currentCarrier()).stats.isShortWork(1)) {
                    Thread.yield();
                }
                held.complete((Worker) JdkInternals.currentCarrier());
                spinUntil(() -> release.getCount() == 0);
            }).start();
            try {
                eventually(() -> held.isDone() && !held.join().stats.isShortWork(1));
            } finally {
                release.countDown();
            }
        }
    }

    @Test
    void idleWorkerStealsAndAllParkAfterwards() {
        try (StealingScheduler scheduler = new StealingScheduler(2, 0, "test")) {
            scheduler.newThread(() -> {
                IntStream.range(0, 100).forEach(_ -> scheduler.newThread(() -> order.add("task")).start());
                spinUntil(() -> order.size() == 100);
            }).start();
            eventually(() -> order.size() == 100 && scheduler.stats().stream()
                    .allMatch(worker -> worker.thread().getState() == Thread.State.WAITING));
            assertThat(scheduler.steals()).isGreaterThanOrEqualTo(100);
        }
    }
}
