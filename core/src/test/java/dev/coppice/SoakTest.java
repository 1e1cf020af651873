package dev.coppice;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.internal.util.Log;
import dev.coppice.snapshot.RuntimeSnapshot;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random trees and stalls for as long as {@code -Dsoak} says, shared between 1, 2 and 8 workers. */
@EnabledIfSystemProperty(named = "soak", matches = ".+")
class SoakTest {

    private static final int LANES = 16;
    private static final long HEAP_SLACK = 2 << 20;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 8})
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void nothingHangsOrLeaks(int workers) {
        Log.use((_, _, _) -> {});
        Duration share = Duration.parse("PT" + System.getProperty("soak")).dividedBy(3);
        try (TaskRuntime runtime = TaskRuntime.builder().scheduler(SchedulerType.COPPICE).workers(workers)
                .limit(RandomTree.LIMIT, 3, 4, ofMillis(2)).blockingPool(3, 4, WhenFull.REFUSE).build()) {
            AtomicLong seeds = new AtomicLong();
            grow(runtime, seeds, share.dividedBy(20));
            long baseline = heapInUse();
            grow(runtime, seeds, share.minus(share.dividedBy(20)));
            long heap = heapInUse();
            RuntimeSnapshot end = runtime.snapshot();
            System.out.printf("%d workers: %d trees, %s, %d stalls, heap from %d to %d KB%n",
                    workers, seeds.get(), end.tasks(), end.scheduler().stalls(), baseline >> 10, heap >> 10);
            assertThat(end.tasks().live() + end.scheduler().timers() + runtime.limit(RandomTree.LIMIT).inUse())
                    .isZero();
            assertThat(heap).isLessThan(baseline + HEAP_SLACK);
        }
    }

    private static void grow(TaskRuntime runtime, AtomicLong seeds, Duration time) {
        long end = System.nanoTime() + time.toNanos();
        Runnable lane = () -> {
            while (System.nanoTime() < end) {
                new RandomTree(runtime, seeds.getAndIncrement(), true).growAndCheck();
            }
        };
        // Inside a task, a tree is a subtree. On any other thread it is a root, as a request is.
        List<CompletableFuture<Void>> lanes = IntStream.range(0, LANES).mapToObj(index -> index % 2 == 0
                ? runtime.spawnRoot("lane", lane::run).toCompletableFuture()
                : CompletableFuture.runAsync(lane, Thread::startVirtualThread)).toList();
        assertThat(CompletableFuture.allOf(lanes.toArray(CompletableFuture[]::new)))
                .succeedsWithin(time.plusMinutes(1));
    }

    private static long heapInUse() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
