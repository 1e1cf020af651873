package dev.coppice.benchmarks;

import dev.coppice.SchedulerType;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.WhenFull;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.StructuredTaskScope;

/** One way to run tasks, written as its own users would write it. Each joins every task and checks its outcome. */
interface Contender extends AutoCloseable {
    static Contender named(String name) {
        return switch (name) {
            case "coppice" -> new Coppice(SchedulerType.COPPICE);
            case "jdk" -> new Coppice(SchedulerType.JDK);
            case "StructuredTaskScope" -> new Structured();
            default -> new Unstructured();
        };
    }

    /** Runs {@code count} tasks, each with its index, and adds up their results. */
    long fanOut(int count, IndexedWork work) throws Exception;

    /** Runs tasks that each start the next, and waits for the last. */
    void chain(int length) throws Exception;

    default void yieldNow() {
        Thread.yield();
    }

    default void sleep(Duration duration) throws InterruptedException {
        Thread.sleep(duration);
    }

    @Override
    default void close() {}

    /** A task's work. */
    interface IndexedWork {
        long run(int index) throws Exception;
    }

    /** With the default settings, and so with its counters and its watchdog. */
    final class Coppice implements Contender {
        static final int PERMITS = 8;
        static final int THREADS = 4;
        static final int QUEUE = 1000;

        final TaskRuntime runtime;

        Coppice(SchedulerType type) {
            runtime = TaskRuntime.builder().scheduler(type).limit("limit", PERMITS)
                    .blockingPool(THREADS, QUEUE, WhenFull.REFUSE).build();
        }

        @Override
        public long fanOut(int count, IndexedWork work) {
            return runtime.scope("fan-out", scope -> {
                List<Task<Long>> tasks = new ArrayList<>(count);
                for (int i = 0; i < count; i++) {
                    int index = i;
                    tasks.add(scope.spawn("task", () -> work.run(index)));
                }
                long sum = 0;
                for (Task<Long> task : tasks) {
                    sum += task.join();
                }
                return sum;
            });
        }

        @Override
        public void chain(int length) {
            runtime.runScope("chain", scope -> extend(scope, length));
        }

        private static void extend(dev.coppice.Scope scope, int left) {
            if (left > 0) {
                scope.spawn("link", () -> extend(scope, left - 1));
            }
        }

        @Override
        public void yieldNow() {
            Tasks.yieldNow();
        }

        @Override
        public void sleep(Duration duration) {
            Tasks.sleep(duration);
        }

        @Override
        public void close() {
            runtime.close();
        }
    }

    /** {@link StructuredTaskScope}, in which only the owner may fork, so that a chain has to nest. */
    final class Structured implements Contender {
        @Override
        public long fanOut(int count, IndexedWork work) throws InterruptedException {
            try (var scope = StructuredTaskScope.<Long>open()) {
                List<StructuredTaskScope.Subtask<Long>> tasks = new ArrayList<>(count);
                for (int i = 0; i < count; i++) {
                    int index = i;
                    tasks.add(scope.fork(() -> work.run(index)));
                }
                scope.join();
                long sum = 0;
                for (StructuredTaskScope.Subtask<Long> task : tasks) {
                    sum += task.get();
                }
                return sum;
            }
        }

        @Override
        public void chain(int length) throws InterruptedException {
            if (length > 0) {
                fanOut(1, _ -> {
                    chain(length - 1);
                    return 0;
                });
            }
        }
    }

    /** One long-lived virtual-thread executor. */
    final class Unstructured implements Contender {
        private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();

        @Override
        public long fanOut(int count, IndexedWork work) throws InterruptedException, ExecutionException {
            List<Future<Long>> tasks = new ArrayList<>(count);
            for (int i = 0; i < count; i++) {
                int index = i;
                tasks.add(executor.submit(() -> work.run(index)));
            }
            long sum = 0;
            for (Future<Long> task : tasks) {
                sum += task.get();
            }
            return sum;
        }

        @Override
        public void chain(int length) throws InterruptedException {
            CountDownLatch done = new CountDownLatch(1);
            extend(done, length);
            done.await();
        }

        private void extend(CountDownLatch done, int left) {
            if (left > 0) {
                executor.execute(() -> extend(done, left - 1));
            } else {
                done.countDown();
            }
        }

        @Override
        public void close() {
            executor.close();
        }
    }
}
