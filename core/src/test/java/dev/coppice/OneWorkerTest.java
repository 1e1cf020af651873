package dev.coppice;

import static dev.coppice.Support.eventually;
import static dev.coppice.Support.spinUntil;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OneWorkerTest {

    @Test
    void tasksOfOneRuntimeNeverRunInParallelAndSeveralRuntimesShareAJvm() {
        List<TaskRuntime> runtimes = Stream.generate(OneWorkerTest::oneWorker).limit(3).toList();
        List<Task<Integer>> counts = runtimes.stream().map(runtime -> runtime.spawnRoot("count", () -> {
            int[] unguarded = {0};
            runtime.runScope("s", scope -> IntStream.range(0, 100).forEach(_ -> scope.spawn("adder", () -> {
                for (int i = 0; i < 1000; i++) {
                    int seen = unguarded[0];
                    Thread.onSpinWait();
                    unguarded[0] = seen + 1;
                    Tasks.yieldNow();
                }
            })));
            return unguarded[0];
        })).toList();
        assertThat(counts).map(Task::join).containsOnly(100_000);
        runtimes.forEach(TaskRuntime::close);
    }

    @Test
    void stallGetsNoSpare() {
        try (TaskRuntime runtime = oneWorker()) {
            AtomicBoolean stop = new AtomicBoolean();
            runtime.spawnRoot("hog", () -> spinUntil(stop::get));
            Task<Boolean> behind = runtime.spawnRoot("behind", stop::get);
            eventually(() -> runtime.snapshot().stalls().stream().anyMatch(s -> s.duration().toMillis() > 100));
            assertThat(runtime.snapshot().scheduler().workers()).hasSize(1);
            stop.set(true);
            assertThat(behind.join()).isTrue();
        }
    }

    private static TaskRuntime oneWorker() {
        return TaskRuntime.builder().scheduler(SchedulerType.COPPICE).workers(1).stallThreshold(ofMillis(20)).build();
    }
}
