package dev.coppice.benchmarks;

import dev.coppice.Action;
import dev.coppice.SchedulerType;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What does not fit JMH: memory for each task, the time to cancel a tree, and CPU when idle or lightly loaded. */
public final class Costs {
    private static final int MILLION = 1_000_000;
    private static final Duration SPELL = Duration.ofSeconds(5);

    private Costs() {}

    public static void main(String[] args) throws Exception {
        idle();
        for (String contender : List.of("executor", "coppice", "jdk")) {
            lightLoad(contender);
        }
        try (TaskRuntime runtime = TaskRuntime.builder().scheduler(SchedulerType.COPPICE).maxLiveTasks(2 * MILLION)
                .build()) {
            for (int round = 0; round < 30; round++) { // The size of a stack depends on how far it is compiled.
                cancel(runtime, 20_000);
                bareThreads(20_000);
            }
            long bare = bareThreads(MILLION);
            long ours = cancel(runtime, MILLION).bytesEach;
            System.out.printf("A parked task: %d bytes, %d beyond a parked virtual thread%n", ours, ours - bare);
            for (int tasks = 10_000; tasks <= MILLION; tasks *= 10) {
                int size = tasks;
                long median = Stream.generate(() -> cancel(runtime, size).nanosEach).limit(3).sorted().toList().get(1);
                System.out.printf("Cancelling %,d tasks: %,d ns each%n", tasks, median);
            }
        }
    }

    private static void idle() throws Exception {
        long without = cpuDuring(() -> Thread.sleep(SPELL.multipliedBy(2)));
        try (Contender coppice = Contender.named("coppice")) {
            coppice.fanOut(8, index -> index);
            Thread.sleep(SPELL);
            long with = cpuDuring(() -> Thread.sleep(SPELL.multipliedBy(2)));
            System.out.printf("An idle JVM: %.2f%% of a core with a runtime, %.2f%% without%n",
                    50.0 * with / SPELL.toNanos(), 50.0 * without / SPELL.toNanos());
        }
    }

    /** A request fans out to 8 tasks, and the next one comes 2 ms later. */
    private static void lightLoad(String name) throws Exception {
        int requests = 4000;
        try (Contender contender = Contender.named(name)) {
            for (int request = 0; request < 200_000; request++) {
                contender.fanOut(8, index -> index);
            }
            Action<Exception> load = () -> {
                for (int request = 0; request < requests; request++) {
                    contender.fanOut(8, index -> index);
                    Thread.sleep(2);
                }
            };
            load.run();
            System.out.printf("Light load on %s: %d µs of CPU a request%n", name, cpuDuring(load) / requests / 1000);
        }
    }

    private static Tree cancel(TaskRuntime runtime, int tasks) {
        long before = heapInUse();
        CountDownLatch parked = new CountDownLatch(tasks);
        Action<InterruptedException> body = () -> park(parked);
        Task<@Nullable Void> root = runtime.spawnRoot("root", () -> runtime.runScope("tree", scope -> {
            for (int task = 0; task < tasks; task++) {
                scope.spawn("task", body);
            }
        }));
        runtime.root("wait").spawnBlocking(() -> parked.await()).join();
        long bytes = heapInUse() - before;
        long start = System.nanoTime();
        root.cancel();
        root.joinOr(null);
        return new Tree(bytes / tasks, (System.nanoTime() - start) / tasks);
    }

    private static long bareThreads(int count) throws InterruptedException {
        Thread[] threads = new Thread[count];
        long before = heapInUse();
        CountDownLatch parked = new CountDownLatch(count);
        Runnable body = () -> park(parked);
        Arrays.setAll(threads, _ -> Thread.startVirtualThread(body));
        parked.await();
        long bytes = heapInUse() - before;
        for (Thread thread : threads) {
            thread.interrupt();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return bytes / count;
    }

    /** Waits where a cancellation may interrupt. A bare {@code LockSupport.park()} would be left alone. */
    private static void park(CountDownLatch parked) {
        parked.countDown();
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private static long heapInUse() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    private static long cpuDuring(Action<Exception> spell) throws Exception {
        Duration before = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
        spell.run();
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().minus(before).toNanos();
    }

    private record Tree(long bytesEach, long nanosEach) {}
}
