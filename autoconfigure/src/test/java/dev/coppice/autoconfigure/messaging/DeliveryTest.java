package dev.coppice.autoconfigure.messaging;

import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.DeadlineExceededException;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Extensions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A listener that acknowledges by itself, after its deadline has passed and before that has stopped anything. */
class DeliveryTest {
    @AutoClose
    private final TaskRuntime runtime = TaskRuntime.builder().build();
    private final Delivery delivery =
            new Deliveries(runtime, "orders", ofMillis(200), false, () -> {}).redeliverable(true);
    private final List<String> events = new ArrayList<>();

    private static void awaitCancellation() {
        while (Caller.current().pendingCancellation() == null) {
            Thread.yield();
        }
    }

    private void acknowledgeLate() {
        awaitCancellation();
        delivery.acknowledge(() -> events.add("acknowledged"));
    }

    @Test
    void itsAcknowledgmentWaitsUntilItHasSucceeded() {
        delivery.run(() -> {
            acknowledgeLate();
            events.add("returned");
        });
        assertThat(events).containsExactly("returned", "acknowledged");
    }

    @Test
    void anAcknowledgmentAfterTheCutStaysIgnoredThoughAnErrorHandlerReturns() {
        delivery.run(() -> {
            acknowledgeLate();
            assertThat(Tasks.isCancelled()).isTrue();
            Delivery.giveToHandler();
        });
        assertThat(events).isEmpty();
    }

    @Test
    void aJobThatShutdownCutsAfterTheDeadlineHasPassedHandsTheMessageBack() {
        assertThatThrownBy(() -> delivery.run(() -> {
            var job = runtime.spawnRoot("job", () -> waitForever()).toCompletableFuture();
            acknowledgeLate();
            Thread.ofPlatform().start(() -> Extensions.of(runtime).shutdown().begin(ofHours(1), ofHours(1), ZERO));
            job.exceptionally(_ -> null).join();
        })).isInstanceOf(HandedBackException.class);
        assertThat(events).isEmpty();
    }

    @Test
    void aJobThatShutdownCutsHandsTheMessageBackAlsoIfTheConsumerIsATask() {
        var outcome = new CompletableFuture<Throwable>();
        Delivery inATask = new Deliveries(runtime, "orders", ZERO, false, () -> {}).redeliverable(true);
        runtime.spawnRoot("consumer", () -> outcome.complete(catchThrowable(() -> inATask.run(() -> {
            var job = runtime.spawnRoot("job", () -> waitForever()).toCompletableFuture();
            Thread.ofPlatform().start(() -> Extensions.of(runtime).shutdown().begin(ofHours(1), ofHours(1), ZERO));
            job.exceptionally(_ -> null).join();
            awaitCancellation();
        }))));
        assertThat(outcome.join()).isInstanceOf(HandedBackException.class);
    }

    @Test
    void itsAcknowledgmentIsDroppedIfItIsCutAfterwards() {
        assertThatThrownBy(() -> delivery.run(() -> {
            acknowledgeLate();
            Tasks.checkpoint();
        })).isInstanceOf(DeadlineExceededException.class);
        assertThat(events).isEmpty();
    }
}
