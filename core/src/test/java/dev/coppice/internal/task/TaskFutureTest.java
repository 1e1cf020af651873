package dev.coppice.internal.task;

import static dev.coppice.Support.fail;
import static dev.coppice.Support.waitForever;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.internal.tree.Node;
import dev.coppice.test.CoppiceExtension;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(CoppiceExtension.class)
class TaskFutureTest {
    private static final int ROUNDS = 5_000;

    private final AtomicInteger arrivals = new AtomicInteger();

    @RepeatedTest(5)
    void aCancellationReachesTheTaskThatIsTiedToTheFutureAtThatMoment(TaskRuntime runtime) throws InterruptedException {
        List<Task<Object>> tasks = Stream.generate(() -> runtime.spawnRoot("job", () -> waitForever()))
                .limit(ROUNDS).toList();
        List<TaskFuture<Void>> futures = Stream.generate(TaskFuture<Void>::new).limit(ROUNDS).toList();

        Thread canceller = Thread.ofPlatform().start(() -> inStep(round -> futures.get(round).cancel(true)));
        inStep(round -> futures.get(round).stops((TaskNode<?>) tasks.get(round)));
        canceller.join();

        long missed = tasks.stream().filter(task -> !((Node) task).isCancelled()).count();
        tasks.forEach(Task::cancel);
        assertThat(missed).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {
        "complete", "completeExceptionally", "completeOnTimeout", "completeAsync", "failAsync", "obtrudeValue",
        "obtrudeException",
    })
    void everyWayToCompleteTheFutureCancelsTheTask(String way, TaskRuntime runtime) {
        Task<Object> task = runtime.spawnRoot("job", () -> waitForever());
        CompletableFuture<Object> future = task.toCompletableFuture();
        RuntimeException boom = new IllegalStateException("boom");
        switch (way) {
            case "complete" -> future.complete("other");
            case "completeExceptionally" -> future.completeExceptionally(boom);
            case "completeOnTimeout" -> future.completeOnTimeout("other", 1, TimeUnit.MILLISECONDS);
            case "completeAsync" -> future.completeAsync(() -> "other");
            case "failAsync" -> future.completeAsync(() -> fail(boom));
            case "obtrudeValue" -> future.obtrudeValue("other");
            default -> future.obtrudeException(boom);
        }
        Object outcome = future.exceptionally(failure -> failure == boom ? boom : failure.getCause()).join();

        boolean cancelled = ((Node) task).isCancelled();
        task.cancel();
        assertThat(cancelled).isTrue();
        assertThat(outcome).isIn("other", boom);
    }

    /** Begins each round together with the other thread, give or take a few instructions. */
    private void inStep(IntConsumer action) {
        for (int round = 0; round < ROUNDS; round++) {
            arrivals.incrementAndGet();
            for (int spins = 0; arrivals.get() < 2 * (round + 1); spins++) {
                if (spins > 10_000) {
                    Thread.yield();
                }
            }
            for (int lag = ThreadLocalRandom.current().nextInt(8); lag > 0; lag--) {
                Thread.onSpinWait();
            }
            action.accept(round);
        }
    }
}
